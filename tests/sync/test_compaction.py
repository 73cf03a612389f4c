import asyncio
import random

from plait_sync import compactor
from plait_sync.frames import Update
from tests.gate.peers import random_splice
from tests.support.transcript import Transcript
from tests.support.waiting import until
from tests.sync.inside import InnerNode, compact, log_length, stored_text
from tests.sync.line import Line


async def becomes_compact(workspace, doc, entries=0):
    async def is_compact():
        return await log_length(workspace, doc) <= entries

    await until(is_compact)


async def test_a_busy_log_is_compacted_as_it_grows(workspace, owner, doc, author, monkeypatch):
    monkeypatch.setattr(compactor, "QUIET_SECONDS", 3600)
    monkeypatch.setattr(compactor, "BUSY_ENTRIES", 8)
    line = await Line.open(owner, doc, url=(await InnerNode.start(workspace)).url)
    for index in range(20):
        await line.edit(doc, author.splice(index, index, "x"))
    await becomes_compact(workspace, doc, 4)
    assert await stored_text(workspace, doc) == "x" * 20


async def test_a_long_log_is_compacted_once_it_goes_quiet(workspace, owner, doc, author, monkeypatch):
    monkeypatch.setattr(compactor, "QUIET_SECONDS", 0.1)
    line = await Line.open(owner, doc, url=(await InnerNode.start(workspace)).url)
    await line.edit(doc, author.splice(0, 0, "hunter2"))
    await line.edit(doc, author.splice(0, 7, "x" * (compactor.QUIET_BYTES + 1)))
    await becomes_compact(workspace, doc)
    ((state,),) = await workspace.sql("SELECT state FROM document_snapshots WHERE doc = $1", doc)
    assert b"hunter2" not in state
    assert await stored_text(workspace, doc) == author.text()


async def test_a_long_log_that_an_earlier_process_left_is_compacted(workspace, doc, author, monkeypatch):
    monkeypatch.setattr(compactor, "QUIET_SECONDS", 0.1)
    for _ in range(compactor.QUIET_ENTRIES + 1):
        async with (await workspace.engine()).transaction() as tx:
            (await tx.open(doc)).apply_update(author.splice(0, 0, "x"))
    await InnerNode.start(workspace)
    await becomes_compact(workspace, doc)
    assert await stored_text(workspace, doc) == author.text()


async def test_compaction_loses_nothing_while_people_write_and_others_join(
    workspace, owner, editor, viewer, doc
):
    other, rng = await InnerNode.start(workspace), random.Random(1)
    devices = [await owner.connect(), await editor.connect(other.url)]

    async def write(device, mark):
        replica = await device.open(doc)
        for index in range(60):
            replica.text.append(f"<{mark}{index}>")
            await device.settled()

    async def keep_compacting():
        while not writing.done():
            await compact(workspace, doc)

    async def keep_joining():
        for _ in range(12):
            devices.append(await viewer.connect(rng.choice([None, other.url])))
            await devices[-1].open(doc)

    writing = asyncio.gather(write(devices[0], "a"), write(devices[1], "b"))
    await asyncio.gather(writing, keep_compacting(), keep_compacting(), keep_joining())
    text = await stored_text(workspace, doc)
    assert sorted(text[1:-1].split("><")) == sorted(f"{mark}{index}" for mark in "ab" for index in range(60))
    await until(lambda: all(str(device.replicas[doc].text) == text for device in devices))


async def test_readers_behind_a_compaction_catch_up(workspace, owner, doc, author):
    node, rng = await InnerNode.start(workspace), random.Random(2)
    writer, lagging = await Line.open(owner, doc), await Line.open(owner, doc, url=node.url)
    await writer.edit(doc, author.splice(0, 0, "The start 😀 of it"))
    cursor, vector = (await lagging.next(Update)).cursor, author.vector()
    returning = await Line.open(owner, doc)
    await returning.socket.close()
    async with node.engine.hub.rooms[doc].busy:
        for _ in range(20):
            await writer.edit(doc, author.splice(*random_splice(rng, author.text())))
        await compact(workspace, doc)
    while lagging.text(doc) != author.text():
        await lagging.next(Update)
    returning.socket = (await Line.open(owner)).socket
    await returning.subscribe(doc, cursor, vector)
    assert returning.text(doc) == author.text()


async def test_a_megabyte_of_tokens_takes_under_three_once_compacted(workspace, owner, chat, model):
    rng = random.Random(3)
    answer = "".join(rng.randbytes(8).hex()[:15] + " " for _ in range(2**16))
    model.reply(answer)
    await owner.say(chat, "Write at length")
    device = await Transcript.open(owner, chat)
    await until(lambda: device.state["turn"] is None, 120)
    await device.shows(["Write at length", answer])
    await becomes_compact(workspace, f"page:{chat}:0", compactor.QUIET_ENTRIES)
    await until(lambda: workspace.sql("SELECT 1 FROM document_snapshots WHERE doc = $1", f"page:{chat}:0"))
    ((snapshots, logs),) = await workspace.sql(
        """SELECT (SELECT sum(length(state)) FROM document_snapshots WHERE doc LIKE $1),
        (SELECT coalesce(sum(length(update)), 0) FROM document_log WHERE doc LIKE $1)""",
        f"%:{chat}%",
    )
    assert len(answer) == 2**20 < snapshots + logs < 3_000_000
