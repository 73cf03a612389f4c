"""How soon a due schedule starts, and what skills add to an answer."""

import asyncio
import time
from datetime import UTC, datetime
from uuid import UUID, uuid4

from ops.bench.measuring import default_server, ms, prose, within
from ops.bench.report import Row
from ops.bench.server import first_token
from plait.schedules import store, times
from plait.schedules.shape import Schedule, Timing
from plait_sync.frames import Person
from tests.crew.cast import task_report
from tests.schedules.planner import schedule
from tests.skills.samples import add

STORED = 10_000


async def seed(owner, chat):
    """Daily ones, none of which is due within the hour."""
    now, person = time.time(), Person(owner.id, owner.name)
    for start in range(0, STORED, 500):
        async with (await owner.workspace.engine()).transaction() as tx:
            for number in range(start, start + 500):
                hour = (time.gmtime(now).tm_hour + 2 + number % 20) % 24
                timing, ids = (
                    Timing("UTC", cron=f"{number % 60} {hour} * * *"),
                    (UUID(owner.project), UUID(chat)),
                )
                made = Schedule(uuid4(), *ids, person, "task", f"Job {number}", prose(200, number), timing)
                made.upcoming = times.after(timing, now)
                await store.put(tx, made)


async def delays(owner, count, lead):
    """From their time to each one's request to the model."""
    chat, model, at = await owner.new_chat(), owner.workspace.model, time.time() + lead
    due, asked = time.monotonic() + lead, len(model.requests)
    for _ in range(count):
        await schedule(owner, chat, at=datetime.fromtimestamp(at, UTC).isoformat())
    await asyncio.sleep(due - time.monotonic())
    await model.request(asked + count - 1)
    await task_report(owner, chat, count - 1)
    return [request.received_at - due for request in model.requests[asked:]]


async def run():
    async with default_server() as workspace:
        owner, other = await workspace.account(), await workspace.account()
        await seed(owner, await owner.new_chat())
        await delays(owner, 1, 0)
        # The longest lead is past the point at which a new schedule is queued at once.
        waits = [wait for lead in (11, 1, 1, 1, 1, 1, 1) for wait in await delays(owner, 1, lead)]
        yield within(f"A due schedule reaches the model, with {STORED:,} in its project", waits, 1000)
        yield Row("Twenty that are due together", ms(await delays(owner, 20, 3)))

        chat = await other.new_chat()
        await other.ask(chat, "Warm up")
        yield Row(
            "Added time to first token, with no skills of its own", ms(await first_token(other, chat, 11))
        )
        skill = "---\ndescription: {}\n---\n" + prose(5000)
        await add(
            other, {f"skill-{n}/SKILL.md": skill.format(prose(200, n).replace("\n", " ")) for n in range(50)}
        )
        await other.ask(chat, "Warm up")
        yield Row("The same, with 50", ms(await first_token(other, chat, 11)))
