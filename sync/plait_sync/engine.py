"""One node of the sync engine: its parts, and the loops that keep them running."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count

from plait_sync import crash
from plait_sync.bus import Bus, News, NotifyBus
from plait_sync.committer import Committer
from plait_sync.database import UNAVAILABLE, Pool, end_stalled
from plait_sync.hub import Hub
from plait_sync.lookout import Lookout
from plait_sync.presence import Presence
from plait_sync.transaction import ReplicaCache, Transaction

POLL_SECONDS = 0.25
# A node that holds more goes round them, so that polling takes a bounded share of its time.
POLLED_AT_ONCE = 5000


class Engine:
    def __init__(self, pool: Pool, database_url: str, bus: Bus | None = None) -> None:
        self.pool = pool
        self.database_url = database_url
        self.bus = bus or NotifyBus(pool, database_url)
        self._replicas = ReplicaCache()
        self.hub = Hub(pool)
        self.committer = Committer(self.hub, self.bus)
        self.presence = Presence(self.hub, self.bus)
        self.lookout = Lookout(pool)
        self.rights_version = 0
        self.rights_watchers: dict[str, set[Callable[[], asyncio.Task[None]]]] = {}
        """What to start when a person's rights change."""
        self._checking_rights = asyncio.Lock()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.committer.run(self.database_url))
            tasks.create_task(self.hub.refreshes.run())
            tasks.create_task(self.hub.compactor.run())
            tasks.create_task(self.presence.show())
            tasks.create_task(self.presence.publish())
            tasks.create_task(self.bus.run(self._hear))
            tasks.create_task(self._poll())
            tasks.create_task(self.lookout.run())
            tasks.create_task(self._follow_rights())
            tasks.create_task(end_stalled(self.pool, self.database_url))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        async with self.pool.acquire() as sql:
            tx, committed = Transaction(sql, self._replicas), False
            try:
                async with sql.transaction():
                    yield tx
                    await tx.write(self.bus)
                    crash.point("transaction.before_commit")
                committed = True
            finally:
                tx.finish(committed=committed)
            crash.point("transaction.after_commit")
            self.bus.committed([*tx.changes, *tx.deleted])
            # Relay after the commit: a reader must never see what a crash could take back.
            behind = [doc for doc in tx.changes if not self._relay(tx, doc)]
        with suppress(*UNAVAILABLE):
            await self.hub.refresh(behind + tx.deleted)
            if tx.rights_changed:
                await self._check_rights()

    def _relay(self, tx: Transaction, doc: str) -> bool:
        self.hub.committed(doc, tx.head(doc), tx.changes[doc])
        return doc not in self.hub.rooms or self.hub.rooms[doc].head == tx.head(doc)

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Transaction]:
        """Rows and documents as of one moment, with no locks."""
        async with self.pool.acquire() as sql, sql.transaction(isolation="repeatable_read", readonly=True):
            tx = Transaction(sql, None)
            try:
                yield tx
            finally:
                tx.finish(committed=False)

    def _hear(self, news: News) -> None:
        if news.peer:
            self.presence.heard(news.docs[0], news.peer)
        else:
            self.hub.refreshes.add(*news.docs)
            for doc in news.docs:
                self.hub.tell_followers(doc)

    async def _poll(self) -> None:
        """The log is the truth, so news that the bus loses is only late."""
        unpolled: list[str] = []
        was_listening = False
        for tick in count(1):
            await asyncio.sleep(POLL_SECONDS)
            if tick % 4 == 0:
                self.presence.expire()
            if self.bus.is_listening and not was_listening:
                self.hub.refreshes.add(*self.hub.rooms)
            elif tick % 4 == 0 or not self.bus.is_listening:
                unpolled = unpolled or list(self.hub.rooms)
                self.hub.refreshes.add(*unpolled[-POLLED_AT_ONCE:])
                del unpolled[-POLLED_AT_ONCE:]
            was_listening = self.bus.is_listening

    async def _follow_rights(self) -> None:
        while True:
            await self.lookout.until(f"SELECT FROM rights_changes WHERE version > {self.rights_version}")
            with suppress(*UNAVAILABLE):
                await self._check_rights()

    async def _check_rights(self) -> None:
        """Returns once every committed change is in force on this node's sockets."""
        async with self._checking_rights:
            changes = await self.pool.fetch(
                "SELECT person, version FROM rights_changes WHERE version > $1", self.rights_version
            )
            rechecks = []
            for person, version in changes:
                self.rights_version = max(self.rights_version, version)
                rechecks += [recheck() for recheck in self.rights_watchers.get(person, ())]
            if rechecks:
                await asyncio.wait(rechecks)
