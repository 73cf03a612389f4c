"""A running call's output on its way to the card: masked first, then capped."""

from plait.secrets.masking import Mask
from plait_sync.tail import Tail

MAX_OUTPUT_BYTES = 50 * 2**10


class Output:
    def __init__(self, tail: Tail, mask: Mask) -> None:
        self._tail, self._mask = tail, mask
        self._room, self._held = MAX_OUTPUT_BYTES, ""

    def write(self, text: str) -> None:
        if self._room >= 0:
            shown, self._held = self._mask.split(self._held + text)
            self._show(shown)

    async def end(self) -> None:
        if self._room >= 0:
            self._show(self._mask(self._held))
        await self._tail.flush()

    def _show(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._tail.write(
            data[: self._room].decode(errors="ignore") + ("\n…" if len(data) > self._room else "")
        )
        self._room -= len(data)
