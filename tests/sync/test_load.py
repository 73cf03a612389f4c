"""What the server does differently when it is busy loses nothing."""

import asyncio
import random
from contextlib import AsyncExitStack

import pytest
from websockets.frames import Frame, Opcode

from plait_sync import committer, frames
from plait_sync.database import own_connection
from plait_sync.frames import Edit, Ping, Pong, Saved
from plait_sync.log import Head
from plait_sync.transaction import Replica, ReplicaCache
from tests.support.waiting import until
from tests.sync.inside import InnerNode, stored_text
from tests.sync.line import Line


@pytest.fixture
async def busy(workspace, monkeypatch):
    """A node on which one edit counts as load."""
    monkeypatch.setattr(committer, "WINDOW_PER_DELIVERY", 1)
    return await InnerNode.start(workspace)


async def type_until_read_by_the_round(node, line, doc, author):
    async def is_gathered():
        await line.edit(doc, author.splice(0, 0, "a"))
        await line.send(Edit(doc, 0, author.splice(0, 0, "a")))
        await line.next(Saved)
        return node.engine.committer.intake._senders

    await until(is_gathered)


async def test_a_busy_node_takes_a_large_edit_and_goes_back_to_listening(workspace, busy, owner, doc, author):
    line = await Line.open(owner, doc, url=busy.url)
    await type_until_read_by_the_round(busy, line, doc, author)
    await line.edit(doc, author.splice(0, 0, "b" * 500_000))
    assert (await stored_text(workspace, doc)).count("b") == 500_000
    await until(lambda: not busy.engine.committer.intake._senders)
    await line.send(Ping())
    await line.next(Pong)


async def test_a_busy_node_notices_a_device_that_leaves(busy, owner, doc, author):
    line = await Line.open(owner, doc, url=busy.url)
    await type_until_read_by_the_round(busy, line, doc, author)
    line.socket.transport.abort()
    await until(lambda: not busy.door.sockets and not busy.engine.committer.intake._senders)


async def test_a_commit_that_hangs_does_not_deafen_a_busy_node(workspace, busy, owner, doc, author):
    line = await Line.open(owner, doc, url=busy.url)
    await type_until_read_by_the_round(busy, line, doc, author)
    async with own_connection(workspace.postgres.url) as sql, sql.transaction():
        await sql.execute("LOCK document_log IN SHARE MODE")
        await line.send(Edit(doc, 1000, author.splice(0, 0, "c")))
        await until(lambda: busy.engine.committer.held_bytes)
        await line.send(Ping())
        await line.next(Pong)
        assert "c" not in await stored_text(workspace, doc)
    assert (await line.next(Saved)).seq == 1000


async def test_edits_are_saved_while_commands_hold_every_connection(busy, owner, doc, author):
    line, pool = await Line.open(owner, doc, url=busy.url), busy.engine.pool
    await line.edit(doc, author.splice(0, 0, "first"))
    async with AsyncExitStack() as held:
        for _ in range(pool.get_max_size()):
            await held.enter_async_context(pool.acquire())
        assert await line.edit(doc, author.splice(0, 0, "second")) == Saved(doc, 2)


@pytest.mark.parametrize("seed", range(5))
async def test_frames_are_read_wherever_the_stream_is_cut(workspace, owner, doc, author, seed):
    rng, node = random.Random(seed), await InnerNode.start(workspace)
    line, stream, size = await Line.open(owner, doc, url=node.url), [], 0
    for seq in range(1, 41):
        size += (length := rng.choice([1, 1, 1, 200, 70_000]))
        data = frames.encode(Edit(doc, seq, author.splice(0, 0, "a" * length)))
        cut = rng.randrange(len(data))
        fragments = [
            Frame(Opcode.BINARY, data[:cut], fin=False),
            Frame(Opcode.PING, b""),
            Frame(Opcode.CONT, data[cut:]),
        ]
        stream += fragments if rng.random() < 0.3 else [Frame(Opcode.BINARY, data)]
    (socket,) = node.door.sockets
    rest = b""
    for frame in stream:
        rest += frame.serialize(mask=True)
        while len(rest) > (cut := rng.choice([1, 1, 2, 5, 100, len(rest) // 2 + 1, 10**6])):
            socket.data_received(rest[:cut])
            rest = rest[cut:]
    socket.data_received(rest)
    while (await line.next(Saved)).seq < 40:
        pass
    assert await stored_text(workspace, doc) == "a" * size


@pytest.mark.parametrize(
    "unfinished", [b"", Frame(Opcode.BINARY, b"", fin=False).serialize(mask=True)], ids=len
)
async def test_an_unmasked_frame_or_one_inside_another_ends_the_socket(owner, unfinished):
    line = await Line.open(owner)
    line.socket.transport.write(
        unfinished + Frame(Opcode.BINARY, frames.encode(Ping())).serialize(mask=bool(unfinished))
    )
    assert await line.close_code() == 1002


async def test_a_writer_that_gets_the_lock_early_waits_for_the_last_ones_replica():
    cache, first = ReplicaCache(), asyncio.Event()
    await cache.lend("site", first)
    second = asyncio.create_task(cache.lend("site", asyncio.Event()))
    await asyncio.sleep(0)
    cache["site"] = replica = Replica(Head(1, 0, 0, 0), [])
    cache.end_loans(first)
    assert await second is replica
