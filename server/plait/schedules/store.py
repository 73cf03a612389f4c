"""Keeps schedules. Each is a row, which workers find by its time, and a record in the project's index."""

from uuid import UUID

import msgspec

from plait import jobs
from plait.projects.shape import Role
from plait.schedules import times
from plait.schedules.shape import Schedule, SchedulePause
from plait_sync.database import Pool, Sql
from plait_sync.problems import not_found
from plait_sync.records import Records
from plait_sync.transaction import Transaction

# PgQueuer reads past every deferred job whenever it looks for work, so it is given only those that are near.
NEAR = """SELECT id, extract(epoch FROM due - now())::float FROM schedules
WHERE due < now() + interval '10 seconds' AND NOT EXISTS (SELECT FROM pgqueuer WHERE id = job)"""
_decode = msgspec.json.Decoder(Schedule).decode


async def lock(tx: Transaction, project: UUID) -> Records[Schedule]:
    return Records(await tx.open(f"project:{project}"), "schedules", Schedule)


async def where(sql: Pool | Sql, condition: str, *arguments: object) -> list[Schedule]:
    rows = await sql.fetch(f"SELECT record FROM schedules WHERE {condition}", *arguments)
    return [_decode(record) for (record,) in rows]


async def get(sql: Pool | Sql, id: UUID) -> Schedule:
    for schedule in await where(sql, "id = $1", id):
        return schedule
    raise not_found()


async def locked(tx: Transaction, project: UUID, id: UUID) -> Schedule:
    if schedule := (await lock(tx, project)).get(id):
        return schedule
    raise not_found()


async def put(tx: Transaction, schedule: Schedule, not_before: float = 0) -> None:
    (await lock(tx, schedule.project))[schedule.id] = schedule
    due = max(schedule.upcoming[0], not_before) if schedule.upcoming and not schedule.paused else None
    is_near = await tx.sql.fetchrow(
        """INSERT INTO schedules AS old VALUES ($1, $2, $3, $4, to_timestamp($5), $6)
        ON CONFLICT (id) DO UPDATE SET chat = $3, owner = $4, due = excluded.due, record = $6, job = NULL,
            digest = CASE WHEN $7 THEN old.digest END
        WHERE old.project = $2 RETURNING due < now() + interval '10 seconds'""",
        *(schedule.id, schedule.project, schedule.chat, schedule.owner.id, due),
        *(msgspec.json.encode(schedule).decode(), schedule.has_secret),
    )
    if is_near is None:
        raise not_found()
    if is_near[0]:
        await queue_near(tx.sql, schedule.id)


async def remove(tx: Transaction, schedule: Schedule) -> None:
    (await lock(tx, schedule.project)).discard(schedule.id)
    await tx.sql.execute("DELETE FROM schedules WHERE id = $1", schedule.id)


async def queue_near(sql: Sql, *only: UUID) -> None:
    """Gives a job to each that is nearly due and has none. Call it in a transaction."""
    query = f"{NEAR} {'AND id = $1' if only else ''} ORDER BY due LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED"
    for id, seconds in await sql.fetch(query, *only):
        job = await jobs.enqueue(sql, "schedule", id, max(0, seconds))
        await sql.execute("UPDATE schedules SET job = $2 WHERE id = $1", id, job)


async def pause(tx: Transaction, schedule: Schedule, why: SchedulePause) -> None:
    if schedule.upcoming or schedule.kind == "webhook":
        schedule.paused, schedule.delayed = why, ""
        # Whoever has lost access may still know the secret.
        schedule.has_secret &= why != "access"
        await put(tx, schedule)


async def follow_role(tx: Transaction, person: str, project: UUID, role: Role | None) -> None:
    """Their schedules stay paused even if they come back."""
    if role in (None, "viewer"):
        await lock(tx, project)
        for schedule in await where(tx.sql, "project = $1 AND owner = $2", project, person):
            await pause(tx, schedule, "access")


async def leave_chat(tx: Transaction, project: UUID, chat: UUID, why: SchedulePause) -> None:
    """They stay in their project, where their prompts were written to be seen, and can be given another chat."""
    await lock(tx, project)
    for schedule in await where(tx.sql, "project = $1 AND chat = $2", project, chat):
        await pause(tx, schedule, why)


async def after_restore(tx: Transaction) -> None:
    """A time that has passed may have fired since the backup. A webhook has lost the ids of its later events."""
    now = await times.now(tx.sql)
    for schedule in await where(tx.sql, "true ORDER BY project"):
        was_owed, schedule.upcoming = bool(schedule.upcoming), times.after(schedule.timing, now)
        schedule.has_secret, schedule.delayed = False, ""
        if schedule.kind == "webhook" or (was_owed and not schedule.upcoming):
            schedule.paused = schedule.paused or "restored"
        await put(tx, schedule)
