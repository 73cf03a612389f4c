"""The server's own writes: rows and documents change in one commit."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from cachetools import TTLCache
from pycrdt import Doc

from plait_sync import log
from plait_sync.bus import Bus
from plait_sync.client_ids import new_doc
from plait_sync.database import Sql
from plait_sync.log import Entry, Head
from plait_sync.problems import not_found
from plait_sync.updates import EMPTY_UPDATE

REPLICA_CACHE_BYTES, REPLICA_CACHE_SECONDS = 32 * 2**20, 300
_HANDOVER_SECONDS = 0.5


class Replica:
    def __init__(self, head: Head, updates: list[bytes]) -> None:
        self.head = head
        self.doc: Doc[Any] = new_doc(*updates)
        self.size = 20_000 + sum(map(len, updates))

    def catch_up(self, head: Head, updates: list[bytes]) -> None:
        self.head = head
        self.size += sum(map(len, updates))
        with self.doc.transaction():
            for update in updates:
                self.doc.apply_update(update)


class ReplicaCache(TTLCache[str, Replica]):
    def __init__(self) -> None:
        super().__init__(REPLICA_CACHE_BYTES, REPLICA_CACHE_SECONDS, getsizeof=lambda replica: replica.size)
        self.lent: dict[str, asyncio.Event] = {}
        """For each document in use, the end of the transaction that has it."""

    async def lend(self, doc: str, finished: asyncio.Event) -> Replica | None:
        """Call it with the document's lock, which can arrive before its last holder hears of its own commit."""
        if earlier := self.lent.get(doc):
            with suppress(TimeoutError):
                await asyncio.wait_for(earlier.wait(), _HANDOVER_SECONDS)
        self.lent[doc] = finished
        return self.pop(doc, None)

    def end_loans(self, finished: asyncio.Event) -> None:
        self.lent = {doc: event for doc, event in self.lent.items() if event is not finished}
        finished.set()


class Transaction:
    """Replicas leave the cache while in use, so one that holds an uncommitted change never returns to it."""

    def __init__(self, sql: Sql, cache: ReplicaCache | None) -> None:
        """Without a cache it only reads, and takes no locks."""
        self.sql = sql
        self.deleted: list[str] = []
        self.rights_changed: set[str] = set()
        self.changes: dict[str, bytes] = {}
        self.afterwards: list[Callable[[bool], None]] = []
        """Told whether the transaction is known to have committed."""
        self._cache = cache
        self._cached: tuple[str, ...] | None = None
        self._fences: dict[str, int] = {}
        self._replicas: dict[str, Replica] = {}
        self._editing = ExitStack()
        self._finished = asyncio.Event()

    async def open(self, doc: str, *, create: bool = False) -> Doc[Any]:
        """Locks a document and catches its replica up. Changes to it commit with the transaction."""
        if doc not in self._replicas:
            if create:
                await log.create(self.sql, [doc])
            self._replicas[doc] = replica = await self._current(doc)
            subscription = replica.doc.observe(lambda event: self._note(doc, event.update))
            self._editing.callback(replica.doc.unobserve, subscription)
            self._editing.enter_context(replica.doc.transaction())
        return self._replicas[doc].doc

    async def _current(self, doc: str) -> Replica:
        replica = None
        if self._cache is not None:
            head = await log.lock(self.sql, doc)
            if head is None:
                raise not_found()
            replica = await self._cache.lend(doc, self._finished)
            if replica and replica.head == head:
                return replica
        loaded = await log.load(self.sql, doc, replica.head if replica else None)
        if loaded is None:
            raise not_found()
        if replica is None or loaded.whole:
            return Replica(loaded.head, loaded.updates)
        replica.catch_up(loaded.head, loaded.updates)
        return replica

    def _note(self, doc: str, update: bytes) -> None:
        if update != EMPTY_UPDATE:
            self.changes[doc] = update

    def head(self, doc: str) -> Head:
        """An open document's head: as it was when opened or, after the commit, as committed."""
        return self._replicas[doc].head

    def advance_fence(self, doc: str) -> None:
        """Shuts out every writer that holds an open document's present fence."""
        replica = self._replicas[doc]
        old = replica.head
        replica.head = Head(old.epoch, old.position, old.tag, old.fence + 1)
        self._fences[doc] = replica.head.fence
        # Fences are watched through the log, so one moves with an append.
        self.changes.setdefault(doc, EMPTY_UPDATE)

    def cache_only(self, *docs: str) -> None:
        """For a bulk write: the other replicas would push the busy ones out of the cache."""
        self._cached = docs

    async def delete(self, docs: list[str]) -> None:
        await log.delete(self.sql, docs)
        self.deleted += docs

    async def write(self, bus: Bus) -> None:
        """The last step before the commit."""
        self._editing.close()
        for doc in self.deleted:
            self.changes.pop(doc, None)
            self._replicas.pop(doc, None)
        entries = [
            Entry(doc, update, doc, new_fence=self._fences.get(doc)) for doc, update in self.changes.items()
        ]
        if entries:
            heads = await log.append(self.sql, bus, entries)
            for index, entry in enumerate(entries):
                replica = self._replicas[entry.doc]
                replica.head = heads[index]
                replica.size += len(entry.update)
        if self.rights_changed:
            await self.sql.execute("LOCK rights_changes IN EXCLUSIVE MODE")
            await self.sql.execute(
                """INSERT INTO rights_changes
                SELECT unnest($1::text[]), (SELECT coalesce(max(version), 0) + 1 FROM rights_changes)
                ON CONFLICT (person) DO UPDATE SET version = excluded.version""",
                list(self.rights_changed),
            )

    def finish(self, *, committed: bool) -> None:
        self._editing.close()
        for doc, replica in self._replicas.items():
            is_wanted = self._cached is None or doc in self._cached
            if self._cache is not None and is_wanted and (committed or doc not in self.changes):
                with suppress(ValueError):  # larger than the whole cache
                    self._cache[doc] = replica
        if self._cache is not None:
            self._cache.end_loans(self._finished)
        for tell in self.afterwards:
            tell(committed)
