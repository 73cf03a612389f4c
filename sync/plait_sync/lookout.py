"""One query asks, for every background loop, whether it has work. Each query costs an idle server two wake-ups."""

import asyncio
from contextlib import suppress
from typing import NoReturn

from plait_sync.database import UNAVAILABLE, Pool

ROUND_SECONDS = 0.5


class Lookout:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._waiting: dict[asyncio.Event, str] = {}
        self._pause = ROUND_SECONDS

    async def until(self, query: str, at_least_every: float = ROUND_SECONDS) -> None:
        """Returns after the next round in which a query finds a row. It takes no arguments and no locks."""
        self._pause = min(self._pause, at_least_every)
        self._waiting[found := asyncio.Event()] = query
        try:
            await found.wait()
        finally:
            del self._waiting[found]

    async def run(self) -> NoReturn:
        while True:
            await asyncio.sleep(self._pause)
            # In one order, the statement stays the same and is planned once.
            asked = sorted(self._waiting.items(), key=lambda item: item[1])
            with suppress(*UNAVAILABLE):
                questions = ", ".join(f"EXISTS ({query})" for _, query in asked)
                (answers,) = await self._pool.fetch(f"SELECT {questions}")
                for (found, _), has_rows in zip(asked, answers, strict=True):
                    if has_rows:
                        found.set()
