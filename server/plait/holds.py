"""Turns that a process runs itself, straight after the commit that calls for them, with no trip through the queue.

Such a job is only a mark on the chat's row, with a time that its holder keeps putting off. Once that passes, any
worker's sweep takes the turn over.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar
from uuid import UUID

from plait_sync.database import SETTINGS, Pool
from plait_sync.log import Head

_STARTED = time.monotonic()
"""Before this process had any connection."""


class Holds:
    here: ClassVar["Holds | None"] = None
    """This process's, while it runs a worker."""

    def __init__(
        self, seconds: float, is_free: Callable[[], bool], start: Callable[[UUID, int, Head], object]
    ) -> None:
        self.seconds, self.is_free, self.start = seconds, is_free, start
        self.running: set[int] = set()

    @contextmanager
    def offered(self) -> Iterator[None]:
        Holds.here = self
        try:
            yield
        finally:
            Holds.here = None

    def new_job(self) -> int:
        """Negative, and so unlike any of the queue's."""
        self.running.add(job := -1 - secrets.randbits(62))
        return job

    def end(self, job: int) -> None:
        self.running.discard(job)

    async def renew(self, pool: Pool) -> None:
        await _hold(pool, self.running, self.seconds)


async def release(pool: Pool, jobs: set[int]) -> None:
    """Spares their turns the wait for the holds to run out."""
    await _hold(pool, jobs, 0)


async def release_orphans(pool: Pool) -> None:
    """A worker always has a connection. With none older than this process, whoever ran a job before it is dead."""
    await pool.execute(
        """WITH started AS (
            SELECT at FROM (SELECT now() - make_interval(secs => $1) AS at) process WHERE NOT EXISTS (
                SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = $2
                AND (backend_start < at OR backend_start IS NULL))
        ), queued AS (
            UPDATE pgqueuer SET heartbeat = 'epoch' FROM started WHERE status = 'picked' AND heartbeat < at)
        UPDATE chats SET held_until = now() FROM started WHERE job < 0""",
        *(time.monotonic() - _STARTED, SETTINGS["application_name"]),
    )


async def _hold(pool: Pool, jobs: set[int], seconds: float) -> None:
    if jobs:
        await pool.execute(
            """UPDATE chats SET held_until = now() + make_interval(secs => $2)
        WHERE id IN (SELECT id FROM chats WHERE job = ANY($1) FOR NO KEY UPDATE SKIP LOCKED)""",
            *(list(jobs), seconds),
        )
