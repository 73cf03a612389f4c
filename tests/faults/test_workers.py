"""Workers that run apart from the server are killed, paused and stopped."""

import asyncio
import signal

import asyncpg
import pytest

from plait_sync import log
from plait_sync.database import SETTINGS
from tests.faults.recital import Recital
from tests.faults.site import GROUP_POINTS, TRANSACTION_POINTS, TURN_POINTS, paused
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript, said
from tests.sync.inside import someone_waits_for_a_lock

SERVE = ["--no-worker"]


@pytest.mark.parametrize("point", TURN_POINTS + GROUP_POINTS + TRANSACTION_POINTS)
async def test_a_killed_workers_answer_is_finished_by_the_next(site, owner, chat, point):
    recital = await Recital.prepare(owner, chat)
    if point == "turn.claimed":
        site.arm(point, "worker")
    await recital.ask()
    if point != "turn.claimed":
        await recital.verse_shown()
        site.arm(point, "worker")
    recital.let_finish()
    await site.recover()
    await recital.ends_whole()


@pytest.mark.parametrize(
    ("point", "late"),
    [("turn.mid_text", ["stale words "]), ("turn.before_finish", []), ("transaction.before_commit", [])],
    ids=["with tokens in hand", "about to finish", "inside a transaction"],
)
async def test_a_paused_worker_that_wakes_after_a_takeover_writes_nothing(
    workspace, site, owner, chat, model, point, late
):
    (sleeper,), device = site.workers, await Transcript.open(owner, chat)
    model.reply("Begun ", first := Hold(), *late)
    model.respond = lambda _: ["and taken ", second, "over."]
    second = Hold()
    await owner.say(chat, "Go")
    await device.shows(["Go", "Begun "])
    workspace.arm(point, "pause")
    first.release()
    await paused(sleeper)
    try:
        successor = await workspace.start_worker()
        await device.shows(["Go", "Begun and taken "])
    finally:
        sleeper.send_signal(signal.SIGCONT)
    await model.requests[0].closed()
    assert (await owner.messages(chat))[-1]["status"] == "streaming"
    second.release()
    await owner.settled(chat)

    # Once the sleeper has done other work, it has long had its chance to write.
    await workspace.stop(successor)
    model.reply("Awake.")
    await owner.ask(chat, "Still there?")
    await device.shows(["Go", "Begun and taken over.", "Still there?", "Awake."])
    assert await workspace.sql("SELECT doc FROM document_log WHERE position('stale' IN update) > 0") == []


async def test_a_process_that_is_paused_in_the_middle_of_a_query_loses_its_lock(workspace, owner, chat):
    connection = await asyncpg.connect(workspace.postgres.url, server_settings=SETTINGS)
    workspace.cleanup.callback(connection.terminate)
    await connection.execute("BEGIN")
    await log.lock(connection, f"chat:{chat}")
    # Between a statement's two round trips, PostgreSQL does not count a transaction as idle.
    await connection.prepare("SELECT 1")
    await owner.say(chat, "Anyone?")
    assert said(await owner.settled(chat)) == ["Anyone?", "You said: Anyone?"]


@pytest.mark.parametrize("point", ["turn.before_finish", *TRANSACTION_POINTS])
async def test_a_message_that_arrives_just_as_a_turn_ends_is_answered(
    workspace, site, owner, chat, model, point
):
    (worker,), device = site.workers, await Transcript.open(owner, chat)
    model.reply("First answer.", hold := Hold())
    await owner.say(chat, "One")
    await device.shows(["One", "First answer."])
    workspace.arm(point, "pause")
    hold.release()
    await paused(worker)
    try:
        sending = asyncio.create_task(owner.say(chat, "Two"))
        await (someone_waits_for_a_lock(workspace) if point == "transaction.before_commit" else sending)
    finally:
        worker.send_signal(signal.SIGCONT)
    await sending
    assert said(await owner.settled(chat)) == ["One", "First answer.", "Two", "You said: Two"]


async def test_sigterm_hands_a_turn_over_without_waiting_for_a_takeover(workspace, site, owner, chat, model):
    (leaving,), recital = site.workers, await Recital.prepare(owner, chat)
    await recital.ask()
    await recital.verse_shown()
    staying = await workspace.start_worker(PLAIT_TAKEOVER_SECONDS="600")
    workspace.cleanup.push_async_callback(workspace.stop, staying)
    assert await workspace.stop(leaving) == 0
    await recital.ends_whole()
    assert len(model.requests) >= 2
