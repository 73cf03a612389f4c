import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from plait.crew.tasks import MAX_OPEN
from plait.schedules import firing, store
from tests.crew.cast import task_report
from tests.schedules.planner import LATER, Hook, becomes, fall_behind, listed, schedule, soon, task_count
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card
from tests.support.transcript import said
from tests.together.indexes import inbox

YEARLY = {"cron": "0 9 29 2 *", "zone": "UTC"}


async def fire_at(workspace, id, moment):
    """As two workers would, if their clock said so."""
    node = SimpleNamespace(engine=await workspace.engine())
    await asyncio.gather(*(firing.fire(node, UUID(id), moment.timestamp()) for _ in range(2)))


async def test_a_due_task_works_unattended_and_reports_in_its_chat_once(owner, chat, cast):
    file = await owner.new_file("old.md")
    cast.reply("Check the stock", ToolCall("delete_file", {"path": "/old.md"}))
    cast.reply("Check the stock", "Nine left.")
    id = await schedule(owner, chat, at=soon(0.2))
    request = await cast.request("Check the stock")
    assert "Nobody is present" in request.system
    assert {"ask_user", "ask_form", "create_schedule"}.isdisjoint(request.tools)
    assert "A schedule started this on" in request.messages[0].text
    fired = (await listed(owner))[id]
    assert fired["upcoming"] == []
    card = await Card.shown(owner, fired["last"]["task"], "approval")
    assert not (await owner.files())[file]["trashed"]
    await card.decide(owner)
    await task_report(owner, chat)
    await owner.command("schedule.configure", schedule_id=id, chat_id=chat, prompt="Renamed", at=LATER)
    assert (said(await owner.messages(chat)), await task_count(owner, chat)) == (["Nine left."], 1)


async def test_a_reminder_asks_no_model_and_is_not_a_request_to_the_next_answer(owner, chat, model):
    at = soon(-60)
    id = await schedule(owner, chat, "Water the plants", kind="reminder", at=at)
    assert (await task_report(owner, chat))["text"] == "Water the plants"
    assert [(it["kind"], it["text"]) for it in await inbox(owner)] == [("reminder", "Water the plants")]
    assert model.requests == []
    await owner.command("schedule.configure", schedule_id=id, chat_id=chat, prompt="Water them", at=at)
    assert (await listed(owner))[id]["upcoming"] == []
    await owner.ask(chat, "Done")
    assert model.requests[0].messages[0].signed[0][0] == "a reminder"


@pytest.mark.parametrize(
    ("zone", "cron", "start", "fired"),
    [
        (
            "Europe/Berlin",
            "30 2 * * *",
            "2099-03-28T00:00Z",
            ["28 02:30+0100", "29 03:00+0200", "30 02:30+0200"],
        ),
        (
            "Europe/Berlin",
            "30 2 * * *",
            "2099-10-24T00:00Z",
            ["24 02:30+0200", "25 02:30+0200", "26 02:30+0100"],
        ),
        (
            "America/New_York",
            "0 9 * * *",
            "2099-03-07T00:00Z",
            ["07 09:00-0500", "08 09:00-0400", "09 09:00-0400"],
        ),
    ],
)
async def test_a_daily_schedule_fires_once_a_day_across_a_change_of_the_clocks(
    workspace, owner, chat, zone, cron, start, fired
):
    id, start = (
        await schedule(owner, chat, kind="reminder", cron=cron, zone=zone),
        datetime.fromisoformat(start),
    )
    await fire_at(workspace, id, start)
    moments = set()
    for half_hours in range(1, 3 * 48):
        await fire_at(workspace, id, start + timedelta(minutes=30 * half_hours))
        moments.add((await store.get((await workspace.engine()).pool, UUID(id))).last.at)
    local = [datetime.fromtimestamp(it, ZoneInfo(zone)) for it in sorted(moments - {start.timestamp()})]
    assert [f"{it:%d %H:%M%z}" for it in local] == fired
    assert len(await owner.messages(chat)) == 1 + len(fired)


async def test_a_late_run_within_a_repeated_hour_does_not_fire_again(workspace, owner, chat):
    id = await schedule(owner, chat, kind="reminder", cron="30 2 * * *", zone="Europe/Berlin")
    for minute in (10, 20, 40):
        await fire_at(workspace, id, datetime(2099, 10, 25, 1, minute, tzinfo=UTC))
    assert len(await owner.messages(chat)) == 1


async def test_after_long_downtime_it_fires_once_and_says_that_it_is_late(workspace, owner, chat, cast):
    hour = (datetime.now(UTC).hour + 12) % 24
    id = await schedule(owner, chat, cron=f"0 {hour} * * *", zone="UTC")
    upcoming = (await listed(owner))[id]["upcoming"]
    await fall_behind(workspace, id, 40 * 86_400)
    await task_report(owner, chat)
    assert "runs once for all the times missed" in (await cast.request("Check the stock")).messages[0].text
    assert ((await listed(owner))[id]["upcoming"], await task_count(owner, chat)) == (upcoming, 1)


@pytest.mark.parametrize("loss", [None, "viewer", "disabled"])
async def test_it_stops_when_its_owner_loses_access_until_another_takes_it_over(
    workspace, owner, editor, project, loss
):
    chat = await owner.new_chat(project)
    id = await schedule(editor, chat, kind="reminder", **YEARLY)
    if loss == "disabled":
        await workspace.sql("UPDATE people SET disabled = true WHERE id = $1", editor.id)
    else:
        await owner.command("member.set", project_id=project, user=editor.name, role=loss)
        await owner.command("member.set", project_id=project, user=editor.name, role="editor")
    await fire_at(workspace, id, datetime(2099, 1, 1, tzinfo=UTC))
    assert ((await listed(owner, project))[id]["paused"], await owner.messages(chat)) == ("access", [])
    await owner.command("schedule.pause", schedule_id=id, paused=False)
    await fire_at(workspace, id, datetime(2099, 1, 1, tzinfo=UTC))
    assert (await listed(owner, project))[id]["owner"]["id"] == owner.id
    assert ([it["kind"] for it in await inbox(owner)], len(await owner.messages(chat))) == (["reminder"], 1)


@pytest.mark.parametrize("fate", ["chat_deleted", "chat_moved"])
async def test_without_its_chat_it_pauses_in_its_own_project_and_takes_another(owner, project, chat, fate):
    id = await schedule(owner, chat, "A private matter", kind="reminder", **YEARLY)
    if fate == "chat_deleted":
        await owner.command("chat.delete", chat_id=chat)
    else:
        seen = (await owner.call("GET", f"/api/chats/{chat}/move?to={project}"))["seen"]
        await owner.command("chat.move", chat_id=chat, project_id=project, seen=seen)
        with pytest.raises(Refused, match="own project"):
            await owner.command("schedule.configure", schedule_id=id, chat_id=chat, prompt="x", **YEARLY)
    assert ((await listed(owner))[id]["paused"], await listed(owner, project)) == (fate, {})
    for command, fields in (("schedule.run", {}), ("schedule.pause", {"paused": False})):
        with pytest.raises(Refused, match="choose another"):
            await owner.command(command, schedule_id=id, **fields)
    other = await owner.new_chat()
    await owner.command("schedule.configure", schedule_id=id, chat_id=other, prompt="Again", **YEARLY)
    await owner.command("schedule.run", schedule_id=id)
    assert ((await listed(owner))[id]["paused"], said(await owner.messages(other))) == (None, ["Again"])


async def test_a_paused_or_deleted_schedule_does_not_fire_and_a_pause_is_not_made_up(workspace, owner, chat):
    paused, deleted = [await schedule(owner, chat, kind="reminder", **YEARLY) for _ in range(2)]
    upcoming = (await listed(owner))[paused]["upcoming"]
    await owner.command("schedule.pause", schedule_id=paused, paused=True)
    await owner.command("schedule.delete", schedule_id=deleted)
    for id in (paused, deleted):
        await fire_at(workspace, id, datetime(2099, 1, 1, tzinfo=UTC))
    await owner.command("schedule.pause", schedule_id=paused, paused=False)
    assert {id: it["upcoming"] for id, it in (await listed(owner)).items()} == {paused: upcoming}
    assert await owner.messages(chat) == []


async def test_a_time_that_finds_its_chat_full_of_tasks_waits_and_is_not_lost(workspace, owner, chat, cast):
    await workspace.sql(
        """INSERT INTO chats (id, project, parent, open_task)
        SELECT gen_random_uuid(), $1, $2, true FROM generate_series(1, $3)""",
        *(owner.project, chat, MAX_OPEN),
    )
    id = await schedule(owner, chat, at=soon())
    assert "unfinished tasks" in (await becomes(owner, id, lambda it: it["delayed"]))["delayed"]
    await workspace.sql("DELETE FROM chats WHERE parent = $1 AND id NOT IN (SELECT chat FROM messages)", chat)
    await fire_at(workspace, id, datetime.now(UTC) + timedelta(seconds=11))
    await task_report(owner, chat)
    assert ((await listed(owner))[id]["delayed"], await task_count(owner, chat)) == ("", 1)


async def test_an_id_cannot_be_used_twice_or_to_reach_a_hidden_schedule(owner, editor, chat):
    id = await schedule(owner, chat, at=LATER)
    for account, place, status in ((owner, chat, "409"), (editor, await editor.new_chat(), "404")):
        with pytest.raises(Refused, match=status):
            await account.command("schedule.create", schedule_id=id, chat_id=place, prompt="Mine", at=LATER)
    assert ((await listed(owner))[id]["prompt"], await listed(editor)) == ("Check the stock", {})


async def test_a_restore_skips_what_may_have_fired_and_shuts_webhooks(workspace, owner, chat):
    once = await schedule(owner, chat, kind="reminder", at=LATER)
    repeating, hook = await schedule(owner, chat, kind="reminder", **YEARLY), await Hook.made(owner, chat)
    before = await listed(owner)
    async with (await workspace.engine()).transaction() as tx:
        for id in (once, repeating):
            old = await store.locked(tx, UUID(owner.project), UUID(id))
            old.upcoming, old.timing.at = [1e9], old.timing.at and 1e9
            await store.put(tx, old)
        await store.after_restore(tx)
        await store.after_restore(tx)
    after = await listed(owner)
    assert (after[once]["paused"], after[once]["upcoming"]) == ("restored", [])
    assert after[repeating] == before[repeating]
    assert (after[hook.id]["paused"], (await hook.deliver({"event_id": 1}))[0]) == ("restored", 401)
    assert await owner.messages(chat) == []
