"""Shows an edit in its file while the model writes it. It is only presence: the edit itself commits whole."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import UUID

import jiter
import msgspec

from plait.agent.claim import Claim
from plait.agent.tools import editing
from plait.agent.tools.tool import ToolError
from plait.chats.chat import AGENT, Chat
from plait.chats.shape import SelectionPart
from plait.crew import voices
from plait.files import lines, tree
from plait.models.conversation import CallDelta
from plait_sync import presence
from plait_sync.client_ids import fresh_client_id, new_doc
from plait_sync.database import UNAVAILABLE
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.text import SharedText
from plait_sync.updates import TEXT_ROOT, utf16_length

# Longer than presence takes to send a change on, or one piece would overwrite another on the way.
INTERVAL = 0.1
PIECE_CHARACTERS = 300

# By tool: the arguments that say where its text goes, and the one that holds the text.
_WRITERS = {"edit_file": (("path", "old"), "new"), "write_file": (("path",), "content")}

_Locate = Callable[[SharedText], tuple[int, int] | None]


class _Seat:
    """The agent's place in one file, for one edit."""

    def __init__(self, claim: Claim, file: UUID, cursor: dict[str, Any], writer: Person) -> None:
        self._writer = writer
        self._presence, self._doc, self._cursor = claim.node.engine.presence, tree.doc_of(file), cursor
        self._client, self._shown, self._renew_at = fresh_client_id(), 0, 0.0
        claim.previews.callback(self._presence.leave, self._doc, self)

    def show(self, written: str) -> None:
        """Pieces leave no gap, so a model that writes very fast runs ahead of its preview."""
        end = min(len(written), self._shown + PIECE_CHARACTERS)
        if end == self._shown and time.monotonic() < self._renew_at:
            return
        start = max(0, end - PIECE_CHARACTERS)
        preview = {"text": written[start:end], "offset": utf16_length(written[:start])}
        state = msgspec.json.encode({"cursor": self._cursor, "preview": preview}).decode()
        self._presence.announce(self._doc, self, self._writer, self._client, state)
        self._shown, self._renew_at = end, time.monotonic() + presence.LIFETIME / 3


class _Draft:
    """A call's arguments, or a passage's new text, as far as they are written."""

    def __init__(self, tool: str = "") -> None:
        self.tool = tool
        self.pieces: list[str] = []
        self.is_placed = False
        self.seat: _Seat | None = None


class Preview:
    """Taking in a token only stores it. A loop beside the stream does the rest."""

    def __init__(self, claim: Claim, selection: SelectionPart | None, written: str) -> None:
        self._claim, self._selection = claim, selection
        self._passage = _Draft()
        self._passage.pieces.append(written)
        self._calls: dict[int, _Draft] = {}
        self._loop: asyncio.Task[None] | None = None
        self.awaits_commit = False
        """Whether what is shown stays after the step, until its calls run."""

    def text(self, text: str) -> None:
        if self._selection:
            self._passage.pieces.append(text)

    def arguments(self, delta: CallDelta) -> None:
        if delta.name in _WRITERS and not self._selection:
            self._calls.setdefault(delta.index, _Draft(delta.name)).pieces.append(delta.text)
            self._loop = self._loop or asyncio.create_task(self._run())

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if self._selection:
            self._loop = asyncio.create_task(self._run())
        try:
            yield
        finally:
            if not self.awaits_commit:
                self._claim.previews.close()
            if self._loop and not self._loop.cancel():
                self._loop.result()

    async def _run(self) -> None:
        while True:
            with suppress(*UNAVAILABLE):
                if self._selection:
                    await self._show_passage(self._selection)
                for draft in list(self._calls.values()):
                    await self._show_call(draft)
            await asyncio.sleep(INTERVAL)

    async def _show_passage(self, selection: SelectionPart) -> None:
        draft = self._passage
        if not draft.is_placed:
            await self._place(draft, selection.file, lambda text: text.locate(selection.spans))
        if draft.seat:
            draft.seat.show("".join(draft.pieces).lstrip())

    async def _show_call(self, draft: _Draft) -> None:
        where, field = _WRITERS[draft.tool]
        try:
            arguments = jiter.from_json("".join(draft.pieces).encode(), partial_mode="trailing-strings")
        except ValueError:
            return
        if not isinstance(arguments, dict) or not all(
            isinstance(arguments.get(name), str) for name in (*where, field)
        ):
            return
        # Only the last argument can be unfinished.
        if not draft.is_placed and next(reversed(arguments)) not in where:

            def locate(text: SharedText) -> tuple[int, int] | None:
                found = lines.find(str(text), arguments["old"]) if "old" in where else [(0, len(str(text)))]
                return found[0] if len(found) == 1 else None

            await self._place(draft, arguments["path"], locate)
        if draft.seat:
            draft.seat.show(arguments[field])

    async def _place(self, draft: _Draft, file: UUID | str, locate: _Locate) -> None:
        """An edit that is going to be refused shows nothing."""
        draft.is_placed, writer = True, AGENT
        with suppress(ToolError, Refusal):
            async with self._claim.node.engine.reading() as tx:
                if isinstance(file, str):
                    chat = await Chat.load(tx, self._claim.chat_id)
                    file, writer = (
                        (await editing.editable(chat, file)).id,
                        await voices.present_signature(chat),
                    )
                state = (await tx.open(tree.doc_of(file))).get_update()
            if cursor := await asyncio.to_thread(_cursor, state, locate):
                draft.seat = _Seat(self._claim, file, cursor, writer)


def _cursor(state: bytes, locate: _Locate) -> dict[str, Any] | None:
    """A range as Yjs relative positions. One with no item is the end of the text."""
    text = SharedText(new_doc(state))
    if (place := locate(text)) is None:
        return None
    start, end = place
    anchor: dict[str, Any]
    head: dict[str, Any]
    anchor = head = {"tname": TEXT_ROOT, "item": None, "assoc": 0}
    if start < end:
        [(client, clock, _)] = text.spans(start, start + 1)
        anchor = {"tname": TEXT_ROOT, "item": {"client": client, "clock": clock}, "assoc": 0}
        [(client, clock, length)] = text.spans(end - 1, end)
        head = {"tname": TEXT_ROOT, "item": {"client": client, "clock": clock + length - 1}, "assoc": -1}
    return {"anchor": anchor, "head": head}
