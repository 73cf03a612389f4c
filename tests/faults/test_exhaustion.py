"""The disk is full, or a reader never reads."""

import os
import random
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from plait_sync import edits
from plait_sync.frames import Interest, Rejected, Subscribe, Synced, Update
from plait_sync.wire import MAX_UNSENT_BYTES
from tests.faults.recital import Recital
from tests.gate.peers import PycrdtPeer
from tests.support.account import Refused
from tests.support.waiting import until
from tests.support.workspace import Workspace
from tests.sync.inside import InnerNode, stored_text
from tests.sync.line import Line, kinds

MB = 2**20


@asynccontextmanager
async def log_cannot_grow(workspace):
    """PostgreSQL raises its error for a full disk, which needs no privileges."""
    await workspace.sql(
        """CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE disk_full; END'"""
    )
    await workspace.sql("CREATE TRIGGER no_space BEFORE INSERT ON document_log EXECUTE FUNCTION no_space()")
    try:
        yield
    finally:
        await workspace.sql("DROP TRIGGER no_space ON document_log")


@pytest.fixture
def small_disk(monkeypatch):
    """A file system of 160 MB that holds the next workspace, with its database and its log."""
    with tempfile.TemporaryDirectory() as folder, monkeypatch.context() as patch:
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("Mounting a tmpfs is not permitted here")
        patch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


async def test_a_really_full_disk_acknowledges_nothing_and_all_recovers(small_disk):
    async with Workspace.running() as workspace:
        owner, noise = await workspace.account(), random.Random(1).randbytes(100_000).hex()
        file, chat = await owner.new_file(text="Kept. "), await owner.new_chat()
        doc, device = f"file:{file}", await owner.connect()
        replica, watcher = await device.open(doc), await Line.open(owner, doc)
        with (small_disk / "filler").open("wb") as filler:
            os.posix_fallocate(
                filler.fileno(), 0, os.statvfs(small_disk).f_bavail * os.statvfs(small_disk).f_frsize
            )

        replica.text.append(noise)
        message = {"chat_id": chat, "text": noise}
        sending = device.send({"type": "message.send", **message})
        with pytest.raises(Refused, match="cannot save right now"):
            await owner.say(chat, noise[::-1])
        assert await watcher.so_far() == []
        assert ((await Line.open(owner, doc)).text(doc), await owner.messages(chat)) == ("Kept. ", [])
        assert not (replica.is_saved or sending.done())

        workspace.model.reply("Read.")
        (small_disk / "filler").unlink()
        await device.settled()
        assert await owner.file_text(file) == f"Kept. {noise}"
        assert [message["text"] for message in await owner.settled(chat)] == [noise, "Read."]


async def test_an_answer_waits_out_a_full_disk(workspace, owner, chat, model):
    recital, complaints = await Recital.prepare(owner, chat), workspace.log.count("Cannot save")
    await recital.ask()
    await recital.verse_shown()
    shown = await recital.device.texts()
    async with log_cannot_grow(workspace):
        recital.let_finish()
        await until(lambda: workspace.log.count("Cannot save") > complaints)
        assert await recital.device.texts() == shown
    await recital.ends_whole()


async def test_e5_edits_that_cannot_be_stored_are_held_up_to_a_limit_and_then_asked_for_later(
    workspace, owner, monkeypatch
):
    monkeypatch.setattr(edits, "MAX_HELD_BYTES", MB)
    node, doc, author = await InnerNode.start(workspace), f"file:{await owner.new_file()}", PycrdtPeer(1)
    line, device = await Line.open(owner, doc, url=node.url), await owner.connect(node.url)
    replica = await device.open(doc)
    async with log_cannot_grow(workspace):
        for _ in range(40):
            await line.post(doc, author.splice(0, 0, "x" * (MB // 10)))
        answers = await line.so_far()
        assert kinds(answers) == ["rejected"] * 30
        assert all(isinstance(answer, Rejected) and answer.problem.retry for answer in answers)
        assert node.engine.committer.held_bytes < 1.1 * MB
        replica.text.append("patient")
        await device.until(lambda: not replica.is_synced)
        assert not replica.is_saved
    await line.saved(10)
    await line.saved(await line.post(doc, author.since()))
    await device.settled()
    assert (await stored_text(workspace, doc)).replace("patient", "", 1) == author.text()
    assert "patient" in await stored_text(workspace, doc)
    assert (device.returned, node.engine.committer.held_bytes) == ([], 0)


async def test_c5_a_reader_that_never_reads_is_dropped_while_others_go_on(workspace, owner):
    node, doc, author = await InnerNode.start(workspace), f"file:{await owner.new_file()}", PycrdtPeer(1)
    writer, stuck = await Line.open(owner, doc, url=node.url), await Line.open(owner, doc, url=node.url)
    stuck.socket.transport.pause_reading()
    for round in range(100):
        await writer.saved(await writer.post(doc, author.splice(0, len(author.text()), f"{round % 10}" * MB)))
        assert isinstance(writer.received[-2], Update)
        writer.received.clear()
        assert node.unsent_bytes < MAX_UNSENT_BYTES + 3 * MB
        if len(node.door.sockets) == 1:
            break
    assert 16 <= round < 99
    stuck.socket.transport.resume_reading()
    await stuck.close_code()
    assert (await Line.open(owner, doc, url=node.url)).text(doc) == author.text()


async def test_c5_documents_are_sent_no_faster_than_their_reader_reads(workspace, owner):
    node, doc = await InnerNode.start(workspace), f"file:{await owner.new_file(text='x' * MB)}"
    slow, other = await Line.open(owner, url=node.url), await Line.open(owner, url=node.url)
    slow.socket.transport.pause_reading()
    await slow.send(Subscribe([Interest(doc)] * 40))
    await until(lambda: node.unsent_bytes)
    assert isinstance(await other.subscribe(doc), Synced)
    assert node.unsent_bytes < 3 * MB
    slow.socket.transport.resume_reading()
    assert kinds(await slow.so_far()) == ["synced"] * 40
