"""Background work on documents, done in batches, that a database outage only delays."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

import structlog

from plait_sync.database import UNAVAILABLE

logger = structlog.get_logger()


class Chores:
    def __init__(self, work: Callable[[Iterable[str]], Awaitable[None]]) -> None:
        self._work = work
        self._due: set[str] = set()
        self._wake = asyncio.Event()

    def add(self, *docs: str) -> None:
        self._due.update(docs)
        self._wake.set()

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            docs, self._due = self._due, set()
            try:
                await self._work(docs)
            except UNAVAILABLE:
                await asyncio.sleep(0.5)
                self.add(*docs)
            except Exception:
                logger.exception("Background work on documents failed")
