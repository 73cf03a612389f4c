"""Schedules in a project's archive. They come back paused, so importing one starts nothing."""

from datetime import UTC, datetime
from uuid import UUID

from msgspec import Struct

from plait.schedules import commands, store, times
from plait.schedules.commands import Short
from plait.schedules.shape import Schedule, ScheduleKind
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class ArchivedSchedule(Struct):
    id: UUID
    chat: UUID
    kind: ScheduleKind
    title: Short
    prompt: str
    agent: UUID | None = None
    at: Short | None = None
    cron: Short | None = None
    zone: Short | None = None


async def of_project(sql: Sql, project: UUID) -> list[ArchivedSchedule]:
    """Without those that have fired for the last time."""
    found = []
    for it in await store.where(sql, "project = $1 ORDER BY id", project):
        archived = ArchivedSchedule(it.id, it.chat, it.kind, it.title, it.prompt, it.agent)
        if timing := it.timing:
            archived.at = datetime.fromtimestamp(timing.at, UTC).isoformat() if timing.at else None
            archived.cron, archived.zone = timing.cron, timing.zone
        if it.upcoming or it.paused or not timing:
            found.append(archived)
    return found


async def add(tx: Transaction, project: UUID, person: Person, it: ArchivedSchedule) -> None:
    """One that the project has stays as it is. Nobody here wrote the prompt, so it counts as untrusted."""
    if (await store.lock(tx, project)).get(it.id):
        return
    commands.check_prompt(it.prompt)
    timing = None if it.kind == "webhook" else times.parse(it.at, it.cron, it.zone)
    schedule = Schedule(it.id, project, it.chat, person, it.kind, it.title, it.prompt, timing, it.agent)
    schedule.tainted, schedule.paused = True, "imported"
    await commands.keep(tx, schedule)
