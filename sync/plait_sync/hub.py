"""Keeps this node's rooms level with the log, and their encoded states at hand."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from cachetools import TTLCache
from msgspec import Struct

from plait_sync import log
from plait_sync.chores import Chores
from plait_sync.compactor import Compactor
from plait_sync.database import Pool
from plait_sync.log import Head
from plait_sync.problems import Problem, not_found
from plait_sync.room import Room

STATE_CACHE_BYTES, STATE_CACHE_SECONDS = 64 * 2**20, 300
# Below this, handing work to a thread costs more than doing it.
INLINE_BYTES = 32 * 2**10

T = TypeVar("T")


async def in_thread_if_large(size: int, work: Callable[..., T], *arguments: object) -> T:
    return work(*arguments) if size < INLINE_BYTES else await asyncio.to_thread(work, *arguments)


def _relay_all(room: Room, head: Head, updates: list[bytes]) -> None:
    """Only the newest commit's tag is kept, so the cursor moves with the last update."""
    for update in updates[:-1]:
        room.relay(room.head, update)
    room.relay(head, updates[-1])


class State(Struct, frozen=True):
    head: Head
    update: bytes
    vector: bytes


class Hub:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.rooms: dict[str, Room] = {}
        self.refreshes = Chores(self.refresh)
        self.compactor = Compactor(pool)
        self.followers: list[Callable[[str], None]] = []
        """Told the id of each document that any node commits to. They must be quick, and may miss some."""
        self._states: TTLCache[str, State] = TTLCache(
            STATE_CACHE_BYTES, STATE_CACHE_SECONDS, getsizeof=lambda s: len(s.update) + 500
        )

    def hold(self, doc: str, head: Head) -> Room:
        """The document's room, which stays until each hold is released."""
        room = self.rooms.get(doc)
        if room is None:
            room = self.rooms[doc] = Room(doc, head)
            # A commit may have landed since the caller read the head.
            self.refreshes.add(doc)
        room.holders += 1
        return room

    def release(self, room: Room) -> None:
        room.holders -= 1
        if not room.holders and self.is_open(room):
            del self.rooms[room.doc]

    def is_open(self, room: Room) -> bool:
        return self.rooms.get(room.doc) is room

    @contextmanager
    def watching(self, doc: str, head: Head, watcher: Callable[[Head | None], None]) -> Iterator[None]:
        """Calls `watcher` with each new head, or with None when the document is gone."""
        room = self.hold(doc, head)
        room.watchers.append(watcher)
        try:
            if room.head.position > head.position:
                watcher(room.head)
            yield
        finally:
            room.watchers.remove(watcher)
            self.release(room)

    def tell_followers(self, doc: str) -> None:
        for follower in self.followers:
            follower(doc)

    def committed(self, doc: str, head: Head, update: bytes, admitted_in: Room | None = None) -> int:
        """Relays what this node has just committed, and returns the number of readers."""
        self.compactor.appended(doc, head.position, len(update))
        self.tell_followers(doc)
        room = self.rooms.get(doc)
        if room is None:
            return 0
        if head.position == room.head.position + 1 and head.epoch == room.head.epoch:
            return room.relay(head, update, admitted_here=admitted_in is room)
        self.refreshes.add(doc)
        return 0

    async def refresh(self, docs: Iterable[str]) -> None:
        rooms = [self.rooms[doc] for doc in docs if doc in self.rooms]
        if rooms:
            tails = await log.tails(self.pool, {room.doc: room.head for room in rooms})
            for room in rooms:
                head, updates = tails.get(room.doc, (None, []))
                if head and updates and head.position > room.head.position and not room.busy.locked():
                    # The room may have come some of the way meanwhile.
                    _relay_all(room, head, updates[room.head.position - head.position :])
                else:
                    await self.catch_up(room, head)

    async def catch_up(self, room: Room, head: Head | None) -> None:
        """Brings a room up to `head` at least, or closes it if its document is gone or rebuilt."""
        if head and head.epoch == room.head.epoch and head.position <= room.head.position:
            return
        async with room.busy:
            loaded = await log.load(self.pool, room.doc, room.head)
        if loaded is None:
            self._close(room, not_found().problem)
            return
        head, updates, _ = loaded
        if head.epoch != room.head.epoch:
            self._close(room, Problem("conflict", "The document was rebuilt. Open it again.", retry=True))
        elif head.position > room.head.position:
            _relay_all(room, head, updates)

    def _close(self, room: Room, problem: Problem) -> None:
        if self.is_open(room):
            del self.rooms[room.doc]
            self._states.pop(room.doc, None)
            room.close(problem)

    async def state(self, room: Room) -> State:
        """Collected state, at least as new as the room was when this was called."""
        wanted = room.head
        async with room.busy:
            known = self._states.get(room.doc)
            if known and known.head.epoch == wanted.epoch and known.head.position >= wanted.position:
                return known
            loaded = await log.load(self.pool, room.doc, known.head if known else None)
            if loaded is None:
                raise not_found()
            head, updates, whole = loaded
            if known and not whole:
                updates = [known.update, *updates]
            state = State(head, *await in_thread_if_large(sum(map(len, updates)), log.collect, updates))
            with suppress(ValueError):  # larger than the whole cache
                self._states[room.doc] = state
            return state
