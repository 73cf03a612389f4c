"""What a second node costs: in an edit's delay, and in how soon Stop, a revocation and a drain take effect."""

import asyncio
import statistics
import time
from uuid import uuid4

import psutil

from ops.bench.measuring import default_server, ms
from ops.bench.report import Row
from plait_sync.frames import MAX_BATCH, Closed, Interest, Subscribe
from plait_sync.session import MAX_DOCUMENTS
from tests.simulation.services import Valkey
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript
from tests.support.waiting import until
from tests.sync.line import Line

KEYS, REPEATS, DOCUMENTS, TYPED_DOCUMENTS = 40, 5, 20_000, 300


async def keystrokes(owner, urls):
    """The median delay to a reader on each node, in milliseconds."""
    doc = f"file:{await owner.new_file()}"
    typed, readers = await (await owner.connect()).open(doc), [await owner.connect(url) for url in urls]
    replicas, times = [await reader.open(doc) for reader in readers], []

    async def arrival(reader, replica, count, start):
        await reader.until(lambda: len(str(replica.text)) == count)
        return (time.monotonic() - start) * 1000

    for count in range(1, KEYS + 1):
        start = time.monotonic()
        typed.text.append("a")
        pairs = zip(readers, replicas, strict=True)
        times.append(await asyncio.gather(*(arrival(*pair, count, start) for pair in pairs)))
        await asyncio.sleep(0.05)
    return [statistics.median(column) for column in zip(*times, strict=True)]


async def busy_typing(owner, url):
    """The CPU of both nodes and PostgreSQL for each key, when every document's reader is on the other node."""
    docs = [f"draft:{owner.id}:{uuid4()}" for _ in range(TYPED_DOCUMENTS)]
    typist, reader = await owner.connect(), await owner.connect(url)
    typed, seen = [await typist.open(doc) for doc in docs], [await reader.open(doc) for doc in docs]
    servers = [
        psutil.Process(process.pid) for process in (owner.workspace.server, owner.workspace.processes[-1])
    ]

    async def type_keys(count):
        for _ in range(count):
            for replica in typed:
                replica.text.append("a")
            await asyncio.sleep(0.2)
        await reader.until(lambda: seen[-1].doc.get_state() == typed[-1].doc.get_state())

    await type_keys(2)
    before = sum(map(cpu_seconds, servers))
    await type_keys(15)
    each = (sum(map(cpu_seconds, servers)) - before) / 15 / TYPED_DOCUMENTS
    await until(lambda: all(str(replica.text) == "a" * 17 for replica in seen))
    return f"{each * 1e6:.0f} µs"


async def answering(owner, url):
    """A device on the node at `url`, showing an answer that has paused."""
    chat = await owner.new_chat()
    watching = await Transcript.open(owner, chat, url)
    owner.workspace.model.reply("One ", Hold())
    await owner.say(chat, "Count")
    await watching.shows(["Count", "One "])
    return chat, watching


async def across(owner, url):
    """Each is sent to the first node and seen on the other, at a different point between two polls."""
    stops, revocations, editor = [], [], await owner.workspace.account("editor")
    for number in range(REPEATS):
        chat, watching = await answering(owner, url)
        await asyncio.sleep(number / REPEATS / 4)
        start = time.monotonic()
        await owner.command("turn.stop", chat_id=chat)
        await watching.client.until(lambda watching=watching: watching.phase is None)
        stops.append(time.monotonic() - start)

        project = await owner.new_project(editor=editor)
        line = await Line.open(editor, f"project:{project}", url=url)
        start = time.monotonic()
        await owner.command("member.set", project_id=project, user=editor.name, role=None)
        await line.next(Closed)
        revocations.append(time.monotonic() - start)
    return stops, revocations


async def handovers(workspace, owner):
    worker, times = await workspace.start_worker(), []
    for _ in range(3):
        chat, watching = await answering(owner, None)
        leaving, worker = worker, await workspace.start_worker()
        await asyncio.sleep(2)
        workspace.model.reply("two")
        start = time.monotonic()
        leaving.terminate()
        await watching.shows(["Count", "One two"])
        times.append(time.monotonic() - start)
        await owner.settled(chat)
        await workspace.tidy()
    return at_worst("From a worker's SIGTERM until another's text shows", times, 2)


def at_worst(measure, seconds, limit):
    return Row(measure, ms(seconds), f"all under {limit} s", max(seconds) < limit)


async def with_second_node(workspace, bus, valkey=None):
    owner = await workspace.account()
    [alone] = await keystrokes(owner, [None])
    url = f"ws://{await workspace.start_node()}/sync"
    _, there = await keystrokes(owner, [None, url])
    yield Row(
        f"A keystroke to a device on another node, {bus}",
        f"p50 {there:.1f} ms; {alone:.1f} ms with one node",
        "under 20 ms more",
        there - alone < 20,
    )
    yield Row(
        f"CPU for a key in one of {TYPED_DOCUMENTS} busy documents read there, {bus}",
        await busy_typing(owner, url),
    )
    if valkey:
        bus = "with Valkey down"
        await valkey.kill()
    stops, revocations = await across(owner, url)
    yield at_worst(f"Stop, seen on another node, {bus}", stops, 1)
    yield at_worst(f"A member's removal, in force on another node, {bus}", revocations, 1)
    await workspace.stop(workspace.processes[-1])
    await workspace.tidy()


async def open_documents(workspace, owner):
    """Each node polls the heads of the documents that it holds, in case the bus has lost their news."""
    server = psutil.Process(workspace.server.pid)
    await Line.open(owner, f"person:{owner.id}")
    before = server.memory_info().rss
    for _ in range(DOCUMENTS // MAX_DOCUMENTS):
        line = await Line.open(owner)
        for _ in range(MAX_DOCUMENTS // MAX_BATCH):
            await line.send(Subscribe([Interest(f"draft:{owner.id}:{uuid4()}") for _ in range(MAX_BATCH)]))
            await line.so_far()
    await asyncio.sleep(1)
    start = cpu_seconds(server)
    await asyncio.sleep(5)
    share, size = (cpu_seconds(server) - start) / 5, (server.memory_info().rss - before) / DOCUMENTS / 1024
    await workspace.tidy()
    return Row(f"Holding {DOCUMENTS:,} documents open", f"{size:.1f} KB each, and {share:.0%} of a core")


def cpu_seconds(root):
    return sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))


async def run():
    async with default_server("--no-worker") as workspace:
        yield await open_documents(workspace, await workspace.account())
        yield await handovers(workspace, await workspace.account())
        async for row in with_second_node(workspace, "with NOTIFY"):
            yield row
        async with Valkey(workspace.folder) as valkey:
            await workspace.stop(
                next(p for p in workspace.processes if "worker" in p.args and p.poll() is None)
            )
            await workspace.stop()
            workspace.env |= valkey.env
            await workspace.start()
            await workspace.start_worker()
            async for row in with_second_node(workspace, "with Valkey", valkey):
                yield row
