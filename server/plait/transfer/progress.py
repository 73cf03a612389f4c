"""Keeps how far a person's newest import has come, where any of their devices and any node can read it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal
from uuid import uuid4

import msgspec

from plait.node import running
from plait.transfer.shape import ImportReport
from plait_sync.database import UNAVAILABLE, Pool
from plait_sync.frames import Person
from plait_sync.problems import Refusal

_EVERY_SECONDS = 0.5
_SILENT_SECONDS = 20


@asynccontextmanager
async def kept(pool: Pool, person: Person, report: ImportReport) -> AsyncIterator[None]:
    id = uuid4()

    async def save() -> None:
        with suppress(*UNAVAILABLE):
            await pool.execute(
                "UPDATE imports SET report = $3, touched = now() WHERE person = $1 AND id = $2",
                *(person.id, id, msgspec.json.encode(report).decode()),
            )

    async def keep_saving() -> None:
        while True:
            await asyncio.sleep(_EVERY_SECONDS)
            await save()

    await pool.execute(
        """INSERT INTO imports VALUES ($1, $2, $3)
        ON CONFLICT (person) DO UPDATE SET id = $2, report = $3, touched = now()""",
        *(person.id, id, msgspec.json.encode(report).decode()),
    )
    state: Literal["done", "failed", "interrupted"] = "interrupted"
    try:
        async with running(keep_saving()):
            yield
        state, report.progress = "done", 1
    except Refusal as refusal:
        state, report.failure = "failed", refusal.message
        raise
    finally:
        report.state = state
        await save()


async def newest(pool: Pool, person: Person) -> ImportReport | None:
    row = await pool.fetchrow(
        "SELECT report, touched < now() - make_interval(secs => $2) FROM imports WHERE person = $1",
        *(person.id, _SILENT_SECONDS),
    )
    if row is None:
        return None
    report = msgspec.json.decode(row[0], type=ImportReport)
    if report.state in ("receiving", "running") and row[1]:
        report.state = "interrupted"
    return report
