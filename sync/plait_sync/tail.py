"""Streams text onto the end of a root text, under a fence, with no replica in memory."""

import asyncio

from plait_sync.committer import Committer
from plait_sync.log import Entry, Head
from plait_sync.updates import append_update, utf16_length


class Fenced(Exception):
    """The work was stopped or taken over, so this writer may write no more."""


class Tail:
    """The fence makes this the only writer under `client`, so it can go on from the committed clock."""

    def __init__(
        self, committer: Committer, *, doc: str, root: str, client: int, clock: int, guard: str, fence: int
    ) -> None:
        self._committer = committer
        self._doc, self._root, self._client, self._clock = doc, root, client, clock
        self._guard, self._fence = guard, fence
        self._gathered: list[str] = []
        self._entry: Entry | None = None
        self._fenced = False
        self._idle = asyncio.Event()
        self._idle.set()

    def begin_with(self, update: bytes) -> None:
        """Commits another update to the document, at once and ahead of any text."""
        self._entry = Entry(self._doc, update, self._guard, self._fence)
        self._idle.clear()
        self._committer.add(self)

    def write(self, text: str) -> None:
        if self._fenced:
            raise Fenced
        if text:
            self._gathered.append(text)
            if self._idle.is_set():
                self._idle.clear()
                self._committer.add_unhurried(self)

    async def flush(self) -> None:
        if self._gathered and self._entry is None:
            self._committer.add(self)
        await self._idle.wait()
        if self._fenced:
            raise Fenced

    def next_entry(self) -> Entry:
        if self._entry is None:
            text, self._gathered = "".join(self._gathered), []
            update = append_update(self._root, self._client, self._clock, text)
            self._clock += utf16_length(text)
            self._entry = Entry(self._doc, update, self._guard, self._fence)
        return self._entry

    def committed(self, head: Head) -> int:
        update, self._entry = self.next_entry().update, None
        if self._gathered:
            self._committer.add_unhurried(self)
        else:
            self._idle.set()
        return self._committer.hub.committed(self._doc, head, update)

    def refused(self) -> None:
        self._fenced = True
        self._idle.set()
