"""The server, with its worker inside, and PostgreSQL are killed with -9."""

import asyncio
import signal
from uuid import uuid4

import pytest

from plait_sync.compactor import BUSY_BYTES
from tests.device.wire import Wire
from tests.faults.recital import QUESTION, Recital
from tests.faults.site import (
    COMMAND_POINTS,
    COMPACTION_POINTS,
    CREW_POINTS,
    GROUP_POINTS,
    SCHEDULE_POINTS,
    TRANSACTION_POINTS,
    TURN_POINTS,
)
from tests.support.launcher import crash_points
from tests.support.waiting import until
from tests.sync.inside import log_length, stored_text
from tests.sync.line import Line

each_victim = pytest.mark.parametrize("victim", ["server", "postgres"])


def test_every_crash_point_is_covered():
    covered = COMMAND_POINTS + GROUP_POINTS + COMPACTION_POINTS + TURN_POINTS + TRANSACTION_POINTS
    covered += CREW_POINTS  # in tests/crew/test_recovery.py
    covered += SCHEDULE_POINTS  # in tests/schedules/test_recovery.py
    assert sorted(covered) == [
        point
        for point in crash_points()
        if not point.startswith(("backup.", "restore.", "mirror.", "search.", "tool.", "push."))
    ]


@each_victim
@pytest.mark.parametrize("point", COMMAND_POINTS + TRANSACTION_POINTS + TURN_POINTS)
async def test_a_message_is_there_once_and_answered_whole(site, owner, chat, point, victim):
    recital = await Recital.prepare(owner, chat)
    recital.let_finish()
    site.arm(point, victim)
    done = recital.ask()
    await site.recover()
    await done
    await recital.ends_whole()


@pytest.mark.parametrize("point", GROUP_POINTS)
async def test_tokens_that_are_on_their_way_when_postgres_dies_are_there_once(site, owner, chat, point):
    recital = await Recital.prepare(owner, chat)
    await recital.ask()
    await recital.verse_shown()
    site.arm(point, "postgres")
    recital.go_on()
    await site.recover()
    await recital.ends_whole()


@each_victim
@pytest.mark.parametrize("point", GROUP_POINTS + COMPACTION_POINTS)
async def test_an_edit_is_stored_once_and_only_then_shown(workspace, site, owner, point, victim):
    doc = f"file:{await owner.new_file(text='Before. ')}"
    device, watcher = await owner.connect(), await Line.open(owner, doc)
    replica, typed = await device.open(doc), "x" * (BUSY_BYTES + 1 if point in COMPACTION_POINTS else 5)
    site.arm(point, victim)
    replica.text.append(typed)
    if victim == "server" and point in GROUP_POINTS:
        await watcher.close_code()
        assert (watcher.text(doc), replica.is_saved) == ("Before. ", False)
    await site.recover()
    replica.text.append(" After.")
    await device.settled()
    assert await stored_text(workspace, doc) == f"Before. {typed} After."
    if point in COMPACTION_POINTS:

        async def is_compact():
            return await log_length(workspace, doc) <= 1

        await until(is_compact)
        assert await stored_text(workspace, doc) == f"Before. {typed} After."


async def test_m2_a_command_whose_acknowledgement_is_lost_is_resent_through_another_connection(
    workspace, owner, chat, model
):
    wire, id = await Wire.start(workspace.url), str(uuid4())
    workspace.cleanup.push_async_callback(wire.close)
    recital, lost = await Recital.prepare(owner, chat), wire.lose_next("done")
    first = await Line.open(owner, url=wire.url.replace("http", "ws") + "/sync")
    await first.start_call("message.send", id=id, chat_id=chat, text=QUESTION)
    await first.close_code()
    assert lost == [{"type": "done", "id": id}]
    await recital.verse_shown()
    await asyncio.gather(recital.ask(id=id), owner.say(chat, QUESTION, id=id))
    await recital.ends_whole()


async def test_ten_restarts_during_one_turn_give_one_whole_answer(workspace, site, owner, chat, model):
    recital = await Recital.prepare(owner, chat, verses=11)
    await recital.ask()
    for restart in range(10):
        await recital.verse_shown()
        recital.go_on()
        await workspace.kill()
        asked = len(model.requests)
        # The next server must not wait for this one's hold to run out.
        await workspace.start(**{"PLAIT_TAKEOVER_SECONDS": "600"} if restart == 0 else {})
        await model.request(asked)
    await recital.ends_whole()


async def test_ten_devices_open_a_new_canvas_across_restarts_and_its_content_is_there_once(
    workspace, site, owner
):
    file, content = str(uuid4()), "# Plan\n\nWritten once. 😀"
    doc, creator, seen = f"file:{file}", await owner.connect(), set()
    await creator.send(
        {"type": "file.create", "file_id": file, "project_id": owner.project, "path": "plan.md"}
    )
    original, replicas = await creator.open(doc), []

    async def open_on_a_new_device():
        replica = await (await owner.connect()).open(doc)
        replica.doc.observe(lambda event: seen.add(event.delete_set))
        replicas.append(replica)
        return str(replica.text)

    def ten_open():
        return asyncio.gather(*(open_on_a_new_device() for _ in range(10)))

    site.arm("group.after_commit", "server")
    opening = ten_open()
    original.text.append(content)
    await site.recover()
    assert set(await opening) <= {"", content}
    await creator.settled()
    await workspace.kill()
    opening = ten_open()
    await workspace.start()
    assert await opening == [content] * 10
    await until(lambda: all(r.is_synced and r.is_saved and str(r.text) == content for r in replicas))
    assert (await owner.file_text(file), await log_length(workspace, doc)) == (content, 1)
    assert seen <= {b"\0"}


async def test_c3_sigterm_closes_sockets_with_1012_and_the_next_server_takes_the_turn_up(
    workspace, site, owner, chat
):
    recital, line = await Recital.prepare(owner, chat), await Line.open(owner)
    await recital.ask()
    await recital.verse_shown()
    workspace.server.send_signal(signal.SIGTERM)
    assert (await line.close_code(), await workspace.exited()) == (1012, 0)
    await workspace.start()
    await recital.ends_whole()
