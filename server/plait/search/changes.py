"""Which documents to look at, and when. A commit pays only for adding its id to a set."""

import time

from plait.search.sources import EVERYTHING
from plait_sync.database import Pool

QUIET_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
SWEEP_SECONDS = 30
# A sweep reads a row for every document, so on a large site they come less often.
_PAUSE_PER_SWEEPING_SECOND, _LONGEST_PAUSE_SECONDS = 100, 300
# The more that is being written at once, and the longer a text takes to read, the longer the pause must be.
_QUIET_PER_DOCUMENT = 0.02
_QUIET_PER_READING_SECOND = 10


class Changes:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.heard: set[str] = set()
        self._changing: dict[str, tuple[float, float]] = {}
        """When each first and last changed, since it was last due."""
        self._slow: dict[str, float] = {}
        self._next_sweep = 0.0
        self._writes: int | None = None

    def sweep_now(self) -> None:
        self._next_sweep, self._writes = 0, None

    def swept(self, seconds: float) -> None:
        self._next_sweep += min(seconds * _PAUSE_PER_SWEEPING_SECOND, _LONGEST_PAUSE_SECONDS)

    def took(self, doc: str, seconds: float) -> None:
        if (pause := seconds * _QUIET_PER_READING_SECOND) > QUIET_SECONDS:
            self._slow[doc] = pause
        else:
            self._slow.pop(doc, None)

    async def due(self) -> set[str]:
        """Prefixes of ids. A message moves its chat's head, which tokens do not, so only they and typing wait."""
        now, due = time.monotonic(), set[str]()
        for doc in self.heard:
            kind, _, id = doc.partition(":")
            if kind == "chat":
                due.add(f"page:{id}:")
            elif kind == "project":
                due.add(doc)
            elif kind in ("page", "file"):
                self._changing[doc] = self._changing.get(doc, (now,))[0], now
        self.heard.clear()
        quiet = QUIET_SECONDS + _QUIET_PER_DOCUMENT * len(self._changing)
        for doc, (first, last) in list(self._changing.items()):
            if now - last >= quiet + self._slow.get(doc, 0) or now - first >= LONGEST_WAIT_SECONDS:
                due.add(doc)
                del self._changing[doc]
        return set(EVERYTHING) if now >= self._next_sweep and await self._has_anything_changed() else due

    async def _has_anything_changed(self) -> bool:
        """A sweep finds commits whose news was lost. An idle site needs none."""
        self._next_sweep, before = time.monotonic() + SWEEP_SECONDS, self._writes
        self._writes = await self._pool.fetchval(
            "SELECT n_tup_upd + n_tup_del FROM pg_stat_user_tables WHERE relid = 'documents'::regclass"
        )
        return bool(self._writes != before)
