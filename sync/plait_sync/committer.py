"""Group commit: one round trip stores everything that is waiting, and only then is it relayed."""

import asyncio
import time
from typing import Protocol

import structlog

from plait_sync import crash, log, tallies
from plait_sync.beat import Beat
from plait_sync.bus import Bus
from plait_sync.database import UNAVAILABLE, Pool, new_pool
from plait_sync.hub import Hub
from plait_sync.intake import Intake
from plait_sync.log import Entry, Head

FULL_WINDOW, MAX_DELAY = 0.06, 0.095
"""An edit waits out a window and then a commit, so the window passes the first only as far as the second allows."""
# The next commit may take longer than the last, and its frames have yet to be received.
MARGIN = 1.3
BUSY_WINDOW = 0.02
WINDOW_PER_DELIVERY = 0.0005
LOCKED_PAUSE = 0.002
FAILURE_PAUSE = 0.25
MAX_BATCH_BYTES = 32 * 2**20

logger = structlog.get_logger()


class Source(Protocol):
    def next_entry(self) -> Entry:
        """What to commit. It stays the same until settled, since a failed commit may have gone in."""

    def committed(self, head: Head) -> int:
        """Relays and acknowledges the entry, and returns the number of readers."""

    def refused(self) -> None:
        """The document is gone, or the fence has moved."""


class Committer:
    def __init__(self, hub: Hub, bus: Bus) -> None:
        self.hub = hub
        self.held_bytes = 0
        """The size of the edits that wait, which the sockets keep bounded."""
        self.intake = Intake()
        self.beat = Beat(self._hurry)
        self._bus = bus
        self._waiting: dict[Source, None] = {}
        self._wake = asyncio.Event()

    def add(self, source: Source) -> None:
        self._waiting[source] = None
        self._wake.set()

    def add_unhurried(self, source: Source) -> None:
        """Goes with the next commit, but causes none before the next beat."""
        self._waiting[source] = None
        self.beat.expect()

    def _hurry(self) -> None:
        if self._waiting:
            self._wake.set()

    async def run(self, database_url: str) -> None:
        reserve = await new_pool(database_url, 1)
        try:
            await self._keep_committing(reserve)
        finally:
            reserve.terminate()

    async def _keep_committing(self, reserve: Pool) -> None:
        failing = False
        while True:
            began = time.monotonic()
            self.intake.read()
            if not self._wake.is_set():
                self.intake.close()
                await self._wake.wait()
                began = time.monotonic()
            self._wake.clear()
            batch = self._take()
            try:
                # Everyone's text must not queue for a connection behind a crowd of commands.
                window = await self._commit(
                    self.hub.pool if self.hub.pool.get_idle_size() else reserve, batch
                )
                if window > FULL_WINDOW:
                    await asyncio.sleep(0)  # in which the sockets are written
                    window = min(window, max(FULL_WINDOW, MAX_DELAY - MARGIN * (time.monotonic() - began)))
                failing = False
            except Exception as error:
                if not failing:
                    unexpected = not isinstance(error, UNAVAILABLE)
                    cause = type(error).__name__
                    logger.error("Cannot save edits; holding them", cause=cause, exc_info=unexpected)
                failing, window = True, FAILURE_PAUSE
                tallies.counts["failed_commits",] += 1
            for source in batch:
                self.add(source)
            if window >= BUSY_WINDOW:
                self.intake.open()
            else:
                self.intake.close()
            await asyncio.sleep(max(LOCKED_PAUSE if batch else 0, began + window - time.monotonic()))

    def _take(self) -> dict[Source, Entry]:
        sources, self._waiting = self._waiting, {}
        batch, size = {}, 0
        for source in sources:
            if size > MAX_BATCH_BYTES:
                self.add(source)
            else:
                batch[source] = entry = source.next_entry()
                size += len(entry.update)
        return batch

    async def _commit(self, pool: Pool, batch: dict[Source, Entry]) -> float:
        """Removes from `batch` what it settles, and returns the window that so many deliveries call for."""
        sources, began = list(batch), time.monotonic()
        crash.point("group.before_commit")
        heads = await log.append(pool, self._bus, list(batch.values()))
        crash.point("group.after_commit")
        tallies.timings["commit",].add(time.monotonic() - began)
        self._bus.committed(batch[sources[index]].doc for index in heads)
        deliveries = 0
        for index, head in heads.items():
            del batch[sources[index]]
            deliveries += 1 + sources[index].committed(head)
        tallies.counts["committed_updates",] += len(heads)
        tallies.counts["delivered_updates",] += deliveries - len(heads)
        if batch:
            found = await log.heads(pool, {id for e in batch.values() for id in (e.doc, e.guard)})
            for source, entry in list(batch.items()):
                guard = found.get(entry.guard)
                if entry.doc not in found or guard is None or entry.fence not in (None, guard.fence):
                    del batch[source]
                    source.refused()
        return deliveries * WINDOW_PER_DELIVERY
