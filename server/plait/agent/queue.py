"""Takes jobs from PgQueuer. Its loop wakes thirty times a second, so it runs only while there are jobs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import NoReturn, TypeVar

from pgqueuer.db import AsyncpgPoolDriver
from pgqueuer.qm import QueueManager
from pgqueuer.queries import Queries
from pgqueuer.types import QueueExecutionMode

from plait.node import running
from plait_sync import bus
from plait_sync.database import UNAVAILABLE
from plait_sync.engine import Engine

_DUE_SOON = "SELECT FROM pgqueuer WHERE status = 'queued' AND execute_after < now() + interval '2 seconds'"

T = TypeVar("T")


async def insist(call: Callable[..., Awaitable[T]], *args: object) -> T:
    while True:
        with suppress(*UNAVAILABLE):
            return await call(*args)
        await asyncio.sleep(0.25)


class _PatientDriver(AsyncpgPoolDriver):
    """Waits out a restart of PostgreSQL, which would otherwise end PgQueuer's loop."""

    listener: Callable[[str], None] | None = None

    async def fetch(self, query: str, *args: object) -> list[dict[str, object]]:
        return await insist(super().fetch, query, *args)

    async def execute(self, query: str, *args: object) -> str:
        return await insist(super().execute, query, *args)

    async def notify(self, channel: str, payload: str) -> None:
        await insist(super().notify, channel, payload)

    async def add_listener(self, channel: str, callback: Callable[[str], None]) -> None:
        self.listener = callback

    async def __aexit__(self, *_: object) -> None:
        self.listener = None


class _Queries(Queries):
    async def queued_work(self, entrypoints: object) -> int:
        """A job for next week is no reason to stay awake."""
        return len(await self.driver.fetch(f"{_DUE_SOON} LIMIT 1"))


class _Loop(QueueManager):
    async def verify_structure(self) -> None:
        """The migrations have seen to it."""


class Queue:
    def __init__(self, engine: Engine, takeover_seconds: float, most_jobs: int) -> None:
        self._engine, self._takeover, self._most_jobs = engine, takeover_seconds, most_jobs
        self._driver = _PatientDriver(engine.pool)
        self._loop = _Loop(_Queries(self._driver))
        self._has_jobs = asyncio.Event()
        self._is_closed = False
        self.entrypoint = self._loop.entrypoint

    async def run(self) -> None:
        """Returns after `close`, once the running jobs have ended."""
        takeover = timedelta(seconds=self._takeover)
        listening = bus.listen(self._engine.database_url, self._loop.channel, self._hear, self._wake)
        async with running(listening, self._look_out()):
            while await self._has_jobs.wait() and not self._is_closed:
                self._has_jobs.clear()
                self._loop.shutdown.clear()
                await self._loop.run(
                    mode=QueueExecutionMode.drain,
                    dequeue_timeout=takeover / 4,
                    heartbeat_timeout=takeover,
                    max_concurrent_tasks=self._most_jobs,
                    log_aggregation_interval=timedelta(0),
                )

    def close(self) -> None:
        self._is_closed = True
        self._loop.shutdown.set()
        self._wake()

    def _wake(self, _: object = None) -> None:
        self._has_jobs.set()

    def _hear(self, notice: str) -> None:
        if '"insert"' in notice:
            self._wake()
        if self._driver.listener:
            self._driver.listener(notice)

    async def _look_out(self) -> NoReturn:
        """For jobs that come with no notice: those put off until now, and those whose worker has fallen silent."""
        silent = f"status = 'picked' AND heartbeat < now() - make_interval(secs => {self._takeover})"
        while True:
            await self._engine.lookout.until(f"{_DUE_SOON} UNION ALL SELECT FROM pgqueuer WHERE {silent}")
            self._wake()
