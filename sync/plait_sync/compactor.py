"""Decides when a document's log is folded into its snapshot: as it grows, and once it goes quiet."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from plait_sync import log
from plait_sync.chores import Chores
from plait_sync.database import UNAVAILABLE, Pool

BUSY_ENTRIES, BUSY_BYTES = 512, 256 * 2**10
# A shorter log costs less to read than a snapshot does to write.
QUIET_ENTRIES, QUIET_BYTES = 32, 32 * 2**10
QUIET_SECONDS = 3


class Compactor:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._chores = Chores(self._compact)
        self._written: set[str] = set()

    def appended(self, doc: str, position: int, size: int) -> None:
        self._written.add(doc)
        if position % BUSY_ENTRIES == 0 or size > BUSY_BYTES:
            self._chores.add(doc)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._chores.run())
            tasks.create_task(self._find_quiet())

    async def _find_quiet(self) -> None:
        watched: set[str] = set()
        # The first look is at every document, since an earlier process may have left a long log.
        looked = False
        while True:
            await asyncio.sleep(QUIET_SECONDS)
            quiet, watched, self._written = watched - self._written, watched | self._written, set()
            if quiet or not looked:
                with suppress(*UNAVAILABLE):
                    among = quiet if looked else None
                    self._chores.add(*await log.longer_than(self._pool, QUIET_ENTRIES, QUIET_BYTES, among))
                    watched, looked = watched - quiet, True

    async def _compact(self, docs: Iterable[str]) -> None:
        for doc in docs:
            await log.compact(self._pool, doc)
