"""The server, through HTTP, sockets and the command line."""

import asyncio
import time
from uuid import UUID, uuid4

from pycrdt import Text

from ops.bench.measuring import (
    cpu_seconds,
    default_server,
    long_chat,
    memory_mb,
    ms,
    percentile,
    prose,
    timed,
)
from plait.files import tree
from tests.support.account import records
from tests.support.scripted_model import Hold, Pace
from tests.support.transcript import Transcript
from tests.support.waiting import until


async def start():
    async with default_server() as workspace:
        owner = await workspace.account()
        await owner.ask(await owner.new_chat(), "Hello")
        await asyncio.sleep(35)
        yield "Idle memory after an answer, with PostgreSQL", f"{memory_mb(workspace.server.pid):.0f} MB"
        adding = (workspace.launch("user", "add", f"user {n}", "--data", workspace.data) for n in range(3))
        yield "`plait user add`", ms([await timed(workspace.exited(process)) for process in adding])


async def first_token(owner, chat):
    """From the command to the model's request, plus from the model's first token to a device."""
    model, device = owner.workspace.model, await Transcript.open(owner, chat)
    times = []
    for _ in range(21):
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
        await asyncio.sleep(0.2)
    return times


async def turns():
    # The context is large enough that the whole history is sent, with no summary.
    async with default_server(PLAIT_MODEL_CONTEXT="100000000") as workspace:
        owner = await workspace.account()
        await owner.ask(await owner.new_chat(), "Warm up")
        for size in (2, 2000, 20_000):
            chat = await long_chat(owner, size)
            yield f"Added time to first token, {size:,} messages", ms(await first_token(owner, chat))
            reading = (owner.call("GET", f"/api/chats/{chat}/messages") for _ in range(10))
            yield f"`GET` the newest page, {size:,} messages", ms([await timed(read) for read in reading])


async def answers():
    rate, seconds = 50, 15
    async with default_server() as workspace:
        owner = await workspace.account()
        await owner.ask(await owner.new_chat(), "Warm up")
        began = {}

        def respond(request):
            began[request.messages[-1].text] = time.monotonic()
            return [Pace(1 / rate), "abc " * (rate * seconds)]

        workspace.model.respond = respond
        for count in (25, 250):
            chats = [await long_chat(owner, 2) for _ in range(count)]
            devices = [await Transcript.open(owner, chat) for chat in chats]
            pages = [await device.client.open(f"page:{device.chat}:0") for device in devices]
            cpu, lags = cpu_seconds(workspace.server.pid), []

            async def follow(device, page, lags=lags):
                asked = len(workspace.model.requests)
                await device.client.send(
                    {"type": "message.send", "chat_id": device.chat, "text": device.chat}
                )
                await until(lambda: device.chat in began)
                request = next(
                    r for r in workspace.model.requests[asked:] if r.messages[-1].text == device.chat
                )
                await request.closed()
                lags.append(await timed(until(lambda: device.state["turn"] is None)))
                key = f"{device.state['leaf']['id']}:0"
                text = records(page, "parts")[key]["text"] + str(page.doc.get(key, type=Text))
                assert text == "abc " * (rate * seconds)

            await asyncio.gather(*map(follow, devices, pages))
            cost = (cpu_seconds(workspace.server.pid) - cpu) / (count * rate * seconds)
            lag = f"last token to finished answer p99 {percentile(lags, 0.99) * 1000:,.0f} ms"
            yield f"{count} answers at once, {rate} tokens/s", f"{cost * 1e6:.0f} µs of CPU a token; {lag}"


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
        for size in (100_000, 1_000_000):
            text = prose(size)
            file, times = await owner.new_file(f"{size}.md", text), []
            path = f"/api/files/{file}/content"
            for number in range(10):
                etag = (await owner.request("GET", path)).headers["etag"]
                text = f"{text[: size // 2]} change {number} {text[size // 2 :]}"
                times.append(await timed(owner.request("PUT", path, data=text, headers={"if-match": etag})))
            assert await owner.file_text(file) == text
            yield f"Merging a small change into {size // 1000:,} KB by `PUT`", ms(times)
        for count in (1000, 10_000):
            project = await many_files(owner, count)
            opening = [(await owner.connect()).open(f"project:{project}") for _ in range(5)]
            yield (
                f"Opening the index of {count:,} files by socket",
                ms([await timed(work) for work in opening]),
            )
            creating = (owner.new_file(f"new {number}.md", project=project) for number in range(10))
            yield f"`file.create` among {count:,} files", ms([await timed(work) for work in creating])
