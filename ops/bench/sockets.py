"""Sockets at rest: one typist, many idle devices, and coming back after a restart."""

import asyncio
import time

from websockets.asyncio.client import connect

from ops.bench import peers
from ops.bench.measuring import default_server, percentile
from ops.bench.report import Row
from plait_sync import frames

DOCUMENTS, SOCKETS = 200, 10_000


async def one_typist(owner):
    doc = f"file:{await owner.new_file()}"
    typist, reader = await owner.connect(), await owner.connect()
    typed, seen, times = await typist.open(doc), await reader.open(doc), []
    for count in range(1, 51):
        start = time.monotonic()
        typed.text.append("a")
        await reader.until(lambda count=count: len(str(seen.text)) == count)
        times.append((time.monotonic() - start) * 1000)
        await asyncio.sleep(0.1)
    p50, p99 = percentile(times, 0.5), percentile(times, 0.99)
    return Row(
        "A keystroke to another device", f"p50 {p50:.1f} ms, p99 {p99:.1f} ms", "p50 under 10 ms", p50 < 10
    )


async def subscribe(owner, interests):
    async with connect(f"{owner.workspace.sync_url}?token={owner.token}") as socket:
        await socket.recv()
        await socket.send(frames.encode(frames.Subscribe(interests)))
        return [frames.decode_from_server(await socket.recv()) for _ in interests]


async def reconnecting(owner, docs):
    cached = await subscribe(owner, [frames.Interest(doc) for doc in docs])
    await owner.workspace.stop()
    await owner.workspace.start()
    engine = await owner.workspace.engine()
    async with engine.pool.acquire() as sql, sql.transaction(), asyncio.timeout(4):
        # While these tables are locked, loading any document would hang.
        await sql.execute("LOCK document_log, document_snapshots")
        start = time.monotonic()
        answers = await subscribe(owner, [frames.Interest(frame.doc, frame.cursor) for frame in cached])
        took = (time.monotonic() - start) * 1000
    loaded = sum(frame.update is not None for frame in answers)
    result = f"one request, {loaded} loaded, {took:.0f} ms with connecting"
    return Row(
        f"Reconnecting with {len(docs)} cached documents", result, "one round trip, none loaded", not loaded
    )


async def idle(owner, docs):
    workspace = owner.workspace
    options = {"count": SOCKETS, "docs": docs, "port": workspace.port, "token": owner.token}
    async with peers.sync_server("y", peers.Y_WEBSOCKET) as server:
        theirs = await peers.generate("idle.mjs", count=SOCKETS, docs=docs, **server)

    async def restart():
        await asyncio.to_thread(workspace.server.wait)
        await workspace.start()

    _, ours = await asyncio.gather(restart(), peers.generate("idle.mjs", pid=workspace.server.pid, **options))
    result = f"{ours['kb']:.1f} KB; y-websocket server {theirs['kb']:.1f} KB"
    yield Row(f"Memory for each of {SOCKETS:,} idle sockets", result, "under 20 KB", ours["kb"] < 20)
    seconds = ours["resyncMs"] / 1000
    yield Row("From SIGTERM until all are synced again", f"{seconds:.1f} s", "under 15 s", seconds < 15)


async def run():
    async with default_server() as workspace:
        owner = await workspace.account()
        yield await one_typist(owner)
        docs = [f"file:{await owner.new_file(f'{n}.md', f'Text {n}')}" for n in range(DOCUMENTS)]
        yield await reconnecting(owner, docs)
        async for row in idle(owner, docs):
            yield row
