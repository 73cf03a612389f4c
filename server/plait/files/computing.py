"""Long work on a text, done in a thread while its transaction stays open."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

from plait_sync.database import Sql

_SIGN_OF_LIFE_SECONDS = 0.5

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def compute(sql: Sql, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await staying_open(sql, asyncio.to_thread(work, *arguments))


async def staying_open(sql: Sql, work: Awaitable[T]) -> T:
    """PostgreSQL ends a silent transaction as a paused process's, and would end every retry of it too."""
    result = asyncio.ensure_future(work)
    try:
        while (await asyncio.wait([result], timeout=_SIGN_OF_LIFE_SECONDS))[1]:
            await sql.execute("SELECT")
        return result.result()
    finally:
        result.cancel()
