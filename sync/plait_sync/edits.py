"""Devices' edits to one document, between the gate and the commit."""

import asyncio

from msgspec import Struct

from plait_sync import updates
from plait_sync.committer import Committer
from plait_sync.gate import Admitted, Missing, Outline
from plait_sync.hub import INLINE_BYTES
from plait_sync.log import Entry, Head
from plait_sync.map_gate import MapOutline
from plait_sync.problems import unavailable
from plait_sync.room import Reader, Room

MAX_HELD_BYTES = 64 * 2**20
# Merging is quadratic in the number of updates.
_MAX_MERGED = 256
_OVERHEAD_BYTES = 200


class _Edit(Struct, gc=False):
    update: bytes
    author: Reader
    seq: int
    size: int
    resync_from: bytes = b""


def submit(committer: Committer, room: Room, author: Reader, seq: int, update: bytes, writable: bool) -> bool:
    """Queues an edit, if the gate can judge it at once. Otherwise use `submit_slowly`."""
    if room.outline is None or len(update) > INLINE_BYTES:
        return False
    _check_space(committer)
    _queue(committer, room, room.outline, author, seq, room.outline.admit(update, writable=writable))
    return True


async def submit_slowly(
    committer: Committer,
    room: Room,
    author: Reader,
    seq: int,
    update: bytes,
    writable: bool,
    maps: tuple[str, ...],
) -> None:
    """For a room's first edit, which builds its outline, and for large ones. The work is done in a thread.

    It must not be cancelled: the outline would count an edit that was never queued.
    """
    room.holders += 1
    try:
        async with room.gate:
            _check_space(committer)
            with room.witness() as missed:
                outline, room.outline = room.outline, None
                if outline is None:
                    state, outline = await committer.hub.state(room), MapOutline(maps) if maps else Outline()
                    await asyncio.to_thread(outline.absorb, state.update)
                try:
                    verdict = await asyncio.to_thread(outline.admit, update, writable=writable)
                finally:
                    for _, committed in missed:
                        outline.absorb(committed)
                    room.outline = outline
            _queue(committer, room, outline, author, seq, verdict)
    finally:
        committer.hub.release(room)


def _check_space(committer: Committer) -> None:
    if committer.held_bytes > MAX_HELD_BYTES:
        raise unavailable()


def _queue(
    committer: Committer,
    room: Room,
    outline: Outline | MapOutline,
    author: Reader,
    seq: int,
    verdict: Admitted | Missing,
) -> None:
    if isinstance(verdict, Missing):
        vector = outline.vector()
        edit = _Edit(b"", author, seq, len(vector) + _OVERHEAD_BYTES, vector)
    else:
        edit = _Edit(verdict.update, author, seq, len(verdict.update) + _OVERHEAD_BYTES)
    if room.edits is None and not edit.update:
        _answer(room, [edit])
    else:
        # An edit that stores nothing still queues: its answer vouches for edits that may not be committed yet.
        room.edits = room.edits or EditQueue(committer, room)
        room.edits.waiting.append(edit)
        committer.held_bytes += edit.size


def _answer(room: Room, edits: list[_Edit]) -> None:
    """One `saved` covers an author's earlier edits, so it follows any `resync` for them."""
    saved = {}
    for edit in edits:
        if edit.resync_from:
            edit.author.resync(room.doc, edit.seq, edit.resync_from)
        else:
            saved[edit.author] = edit.seq
    for author, seq in saved.items():
        author.saved(room.doc, seq)


class EditQueue:
    """Exists while edits wait, and keeps the room, whose outline already counts them."""

    __slots__ = ("_committer", "_entry", "_room", "_taken", "waiting")

    def __init__(self, committer: Committer, room: Room) -> None:
        self._committer = committer
        self._room = room
        self._entry: Entry | None = None
        self._taken = 0
        self.waiting: list[_Edit] = []
        room.holders += 1
        committer.add(self)

    def next_entry(self) -> Entry:
        if self._entry is None:
            edits, parts, authors = self.waiting[:_MAX_MERGED], [], set()
            for edit in edits:
                if edit.update:
                    parts.append(edit.update)
                    authors.add(edit.author.person.id)
            self._entry = Entry(self._room.doc, updates.merge(parts), self._room.doc, None, authors)
            self._taken = len(edits)
        return self._entry

    def committed(self, head: Head) -> int:
        room, count = self._room, self._taken
        readers = self._committer.hub.committed(room.doc, head, self.next_entry().update, room)
        while count < len(self.waiting) and not self.waiting[count].update:
            count += 1
        _answer(room, self._settle(count))
        return readers

    def refused(self) -> None:
        self._settle(len(self.waiting))
        self._room.outline = None
        self._committer.hub.refreshes.add(self._room.doc)

    def _settle(self, count: int) -> list[_Edit]:
        settled, self.waiting, self._entry = self.waiting[:count], self.waiting[count:], None
        for edit in settled:
            self._committer.held_bytes -= edit.size
        if self.waiting:
            self._committer.add(self)
        else:
            self._room.edits = None
            self._committer.hub.release(self._room)
        return settled
