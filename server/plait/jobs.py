"""Queues work for the agent worker, in the transaction that calls for it."""

from datetime import timedelta
from typing import Literal
from uuid import UUID

from pgqueuer.db import AsyncpgDriver
from pgqueuer.queries import Queries

from plait_sync.database import Sql


async def enqueue(sql: Sql, kind: Literal["turn", "title"], chat: UUID, after: float = 0) -> int:
    queries = Queries(AsyncpgDriver(sql))  # type: ignore[arg-type]
    (job,) = await queries.enqueue(kind, chat.bytes, execute_after=timedelta(seconds=after))
    return job


async def withdraw(sql: Sql, job: int) -> None:
    await sql.execute("DELETE FROM pgqueuer WHERE id = $1 AND status = 'queued'", job)
