"""Lets one process at a time do a job, among all that share a database."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NoReturn

import asyncpg

from plait_sync.database import SETTINGS, UNAVAILABLE

_LOCK = 0x736561726368
_BEAT_SECONDS = 1
# PostgreSQL ends the session of a process that has paused, which frees its lock.
_SILENT_SECONDS = 20


async def in_turn(url: str, job: Callable[[], Coroutine[Any, Any, NoReturn]]) -> NoReturn:
    """Runs the job while this process holds the lock, and from its start again after any outage."""
    settings = SETTINGS | {"idle_session_timeout": f"{_SILENT_SECONDS}s"}
    while True:
        with suppress(*UNAVAILABLE):
            connection = await asyncpg.connect(url, server_settings=settings, command_timeout=_SILENT_SECONDS)
            try:
                while not await connection.fetchval("SELECT pg_try_advisory_lock($1)", _LOCK):
                    await asyncio.sleep(_BEAT_SECONDS)
                working = asyncio.create_task(job())
                try:
                    while not (await asyncio.wait([working], timeout=_BEAT_SECONDS))[0]:
                        await connection.execute("SELECT")
                    working.result()
                finally:
                    working.cancel()
                    await asyncio.gather(working, return_exceptions=True)
            finally:
                connection.terminate()
        await asyncio.sleep(_BEAT_SECONDS / 2)
