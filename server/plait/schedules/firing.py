"""Fires schedules. A time is owed until the transaction that fires it commits, so a job is only a hint."""

from contextlib import suppress
from uuid import UUID, uuid4

from plait.chats import notices
from plait.chats.chat import AGENT, Chat, editing
from plait.chats.shape import TextPart
from plait.crew import tasks
from plait.node import Node
from plait.schedules import runs, store, times
from plait.schedules.shape import Schedule, ScheduleRun
from plait.skills import invoking
from plait_sync import crash
from plait_sync.database import UNAVAILABLE
from plait_sync.engine import Engine
from plait_sync.frames import Person
from plait_sync.problems import Refusal

_RETRY_SECONDS = 10
_LATE_SECONDS = 300


async def run(
    node: Node, chat: Chat, schedule: Schedule, person: Person, id: UUID, now: float, occasion: str
) -> None:
    """Does what a schedule says, once. `occasion` tells the model why it was started."""
    if schedule.kind == "reminder":
        await _remind(chat, schedule, person)
        schedule.last = ScheduleRun(now, None)
        return
    expansion = await invoking.expand(node, chat, person, schedule.prompt)
    await tasks.start(
        chat,
        person,
        id,
        schedule.prompt,
        title=schedule.title,
        agent=schedule.agent,
        unattended=True,
        tainted=schedule.tainted or schedule.kind == "webhook",
        files=[TextPart(text=f"{text}\n\n") for text in (occasion, expansion) if text],
    )
    schedule.last = ScheduleRun(now, id)
    await runs.note(chat.tx, schedule, id)


async def _remind(chat: Chat, schedule: Schedule, person: Person) -> None:
    post = await chat.append(uuid4(), AGENT, [TextPart(text=schedule.prompt)], aside=True)
    message = post.message
    message.status, message.reminder = "done", True
    chat.head.tainted |= schedule.tainted
    post.save()
    chat.listing.update(answered=message.number, updated=message.at, archived=False)
    notices.reminder(chat, post, person, schedule.prompt)


def occasion(schedule: Schedule, now: float, owed: float | None = None) -> str:
    zone = schedule.timing.zone if schedule.timing else "UTC"
    late = (
        f" It was due on {times.in_words(owed, zone)}, and runs once for all the times missed."
        if owed and now - owed > _LATE_SECONDS
        else ""
    )
    return f"[A schedule started this on {times.in_words(now, zone)}.{late}]"


async def fire(node: Node, id: UUID, now: float) -> None:
    """Does nothing unless a time is owed."""
    found = await store.where(node.engine.pool, "id = $1 AND due <= to_timestamp($2)", id, now)
    if not found:
        return
    seen = found[0]
    try:
        async with node.engine.transaction() as tx, editing(tx, seen.owner, seen.chat) as chat:
            schedule = await store.locked(tx, seen.project, id)
            # If it was changed or fired meanwhile, that has queued whatever is owed now.
            if schedule != seen:
                return
            owed = schedule.upcoming[0]
            await run(node, chat, schedule, schedule.owner, uuid4(), now, occasion(schedule, now, owed))
            schedule.upcoming, schedule.delayed = times.after(schedule.timing, max(now, owed)), ""
            await store.put(tx, schedule)
            crash.point("schedule.before_commit")
        crash.point("schedule.after_commit")
    except Refusal as refusal:
        await hold(node.engine, seen, refusal, now)


async def hold(engine: Engine, seen: Schedule, refusal: Refusal, now: float) -> None:
    """Pauses it if its owner was refused. For any other cause, such as a chat full of tasks, it is tried again."""
    async with engine.transaction() as tx:
        if (await store.lock(tx, seen.project)).get(seen.id) != seen:
            return
        if refusal.code in ("not_found", "forbidden"):
            await store.pause(tx, seen, "access")
        else:
            seen.delayed = refusal.message
            await store.put(tx, seen, not_before=now + _RETRY_SECONDS)


async def take_job(node: Node, id: UUID) -> None:
    with suppress(*UNAVAILABLE):  # left to the sweep
        await fire(node, id, await times.now(node.engine.pool))


async def sweep(engine: Engine) -> None:
    while True:
        with suppress(*UNAVAILABLE):
            async with engine.pool.acquire() as sql, sql.transaction():
                await store.queue_near(sql)
        await engine.lookout.until(store.NEAR)
