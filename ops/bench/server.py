"""The server, through HTTP, sockets and the command line."""

import asyncio
import time
from uuid import UUID, uuid4

from ops.bench.measuring import default_server, long_chat, memory_mb, ms, prose, timed, within
from ops.bench.report import Row
from plait.files import tree
from tests.support.account import records
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript


async def memory():
    async with default_server() as workspace:
        owner = await workspace.account()
        await owner.ask(await owner.new_chat(), "Hello")
        (await workspace.engine()).pool.terminate()
        # Idle connections to PostgreSQL close after 30 s.
        await asyncio.sleep(32)
        size = memory_mb(workspace.server.pid)
        yield Row(
            "Idle memory after an answer, with PostgreSQL", f"{size:.0f} MB", "under 250 MB", size < 250
        )


async def first_token(owner, chat, repeats):
    """From the command to the model's request, plus from the model's first token to a device."""
    model, device = owner.workspace.model, await Transcript.open(owner, chat)
    times = []
    for _ in range(repeats):
        asked = len(model.requests)
        model.reply(hold := Hold(), "First ", rest := Hold(), "second.")
        sent = time.monotonic()
        device.client.send({"type": "message.send", "chat_id": chat, "text": "Next"})
        request = await model.request(asked)
        await device.client.until(lambda: (device.state["turn"] or {}).get("answer"))
        answer = device.state["turn"]["answer"]
        page = await device.client.open(f"page:{chat}:{answer['page']}")
        before, released = page.cursor, time.monotonic()
        hold.release()
        await device.client.until(lambda page=page, before=before: page.cursor != before)
        times.append(request.received_at - sent + time.monotonic() - released)
        assert records(page, "parts")[f"{answer['id']}:0"]["text"] == "First "
        rest.release()
        await device.client.until(lambda: device.state["turn"] is None)
        await asyncio.sleep(0.1)
    return times


async def turns():
    # The context is large enough that the whole history is sent, with no summary.
    async with default_server(PLAIT_MODEL_CONTEXT="100000000") as workspace:
        owner = await workspace.account()
        await owner.ask(await owner.new_chat(), "Warm up")
        for size, limit in ((2, 30), (2000, 100), (20_000, None)):
            times = await first_token(owner, await long_chat(owner, size), 11 if limit else 3)
            measure = f"Added time to first token after {size:,} messages"
            yield within(measure, times, limit) if limit else Row(measure, ms(times))


async def many_files(owner, count):
    project = await owner.new_project()
    for start in range(0, count, 200):
        async with (await owner.workspace.engine()).transaction() as tx:
            for number in range(start, min(count, start + 200)):
                await tree.create(tx, UUID(project), uuid4(), f"folder {number % 100}/file {number}.md")
    return project


async def files():
    async with default_server() as workspace:
        owner = await workspace.account()
        text = prose(1_000_000)
        file, times, stalls = await owner.new_file("large.md", text), [], []
        path = f"/api/files/{file}/content"

        async def keep_asking():
            while True:
                stalls.append(await timed(workspace.http.get(f"{workspace.url}/healthz")))
                await asyncio.sleep(0.005)

        asking = asyncio.create_task(keep_asking())
        for number in range(10):
            etag = (await owner.request("GET", path)).headers["etag"]
            text = f"{text[:500_000]} change {number} {text[500_000:]}"
            times.append(await timed(owner.request("PUT", path, data=text, headers={"if-match": etag})))
        asking.cancel()
        assert await owner.file_text(file) == text
        yield within("Merging a small change into 1 MB by `PUT`", times, 100)
        yield Row("Another request meanwhile", ms(stalls))
        project = await many_files(owner, 10_000)
        opening = [(await owner.connect()).open(f"project:{project}") for _ in range(5)]
        yield within(
            "Opening the index of 10,000 files by socket", [await timed(work) for work in opening], 300
        )
        creating = (owner.new_file(f"new {number}.md", project=project) for number in range(10))
        yield Row("Creating a file among them", ms([await timed(work) for work in creating]))
