"""Subagents and background tasks."""

import asyncio
import time
from uuid import uuid4

from ops.bench.measuring import default_server, long_chat, ms, within
from ops.bench.report import Row
from tests.crew.cast import ASSISTANT, Cast, asker, delegate
from tests.support.scripted_model import Hold, Pace, ToolCall

TASKS = 40


async def ten_subagents(owner):
    """From the end of the model's calls to the tenth request, and from the last report to the parent's request."""
    model, chat = owner.workspace.model, await long_chat(owner, 2)
    cast, asked, holds = Cast(model), len(model.requests), [Hold() for _ in range(10)]
    cast.reply(ASSISTANT, *(delegate(f"Part {number}") for number in range(10)), calling := Hold())
    for number, hold in enumerate(holds):
        cast.reply(f"Part {number}", hold, "Done.")
    await owner.say(chat, "Split it")
    await calling.reached()
    await asyncio.sleep(0.3)
    called = time.monotonic()
    calling.release()
    starting = (await model.request(asked + 10)).received_at - called
    for hold in holds[1:]:
        hold.release()
    await asyncio.sleep(0.7)
    reported = time.monotonic()
    holds[0].release()
    resuming = (await model.request(asked + 11)).received_at - reported
    await owner.settled(chat)
    return starting, resuming


def work_for_ever(request):
    if asker(request) == ASSISTANT:
        return ["Hello."]
    note = {"path": f"{uuid4()}.md", "content": "A note"}
    return [Pace(0.02), "word " * 100, Pace(0), ToolCall("create_file", note)]


async def asking_times(owner, chat):
    requests, times = owner.workspace.model.requests, []
    for _ in range(15):
        sent = time.monotonic()
        await owner.ask(chat, "Next")
        times.append(next(it for it in reversed(requests) if asker(it) == ASSISTANT).received_at - sent)
        await asyncio.sleep(0.2)
    return times


async def run():
    async with default_server() as workspace:
        owner, model = await workspace.account(), workspace.model
        await ten_subagents(owner)
        starting, resuming = zip(*[await ten_subagents(owner) for _ in range(9)], strict=True)
        yield within("Starting ten subagents", starting, 200)
        yield Row("From the last report to the parent's next request", ms(resuming))

        chat, busy = await long_chat(owner, 2), await owner.new_chat()
        model.respond = work_for_ever
        yield Row("From a person's message to its request", ms(await asking_times(owner, chat)))
        asked = len(model.requests)
        for number in range(TASKS):
            await owner.command("task.start", chat_id=busy, task_id=str(uuid4()), text=f"Task {number}")
        await model.request(asked + TASKS)
        yield Row(f"The same beside {TASKS} background tasks", ms(await asking_times(owner, chat)))
