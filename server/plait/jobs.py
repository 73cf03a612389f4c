"""Queues work for the agent worker, in the transaction that calls for it."""

from datetime import timedelta
from typing import Literal
from uuid import UUID

from pgqueuer.db import AsyncpgDriver
from pgqueuer.queries import Queries

from plait_sync.database import Sql

Kind = Literal["turn", "subagent", "task", "title", "news", "schedule"]

# A person's own turn goes before the work that it started, and that before work that nobody is waiting for.
_PRIORITIES: dict[Kind, int] = {"subagent": -1, "task": -2}


async def enqueue(sql: Sql, kind: Kind, subject: UUID, after: float = 0) -> int:
    """The subject is a chat, or a schedule."""
    queries = Queries(AsyncpgDriver(sql))  # type: ignore[arg-type]
    (job,) = await queries.enqueue(
        kind, subject.bytes, _PRIORITIES.get(kind, 0), execute_after=timedelta(seconds=after)
    )
    return job


async def withdraw(sql: Sql, job: int) -> None:
    await sql.execute("DELETE FROM pgqueuer WHERE id = $1 AND status = 'queued'", job)
