import time
from datetime import datetime
from zoneinfo import ZoneInfo

from tests.crew.cast import ASSISTANT, new_agent, pin
from tests.schedules.planner import LATER, listed, schedule
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, outcomes
from tests.support.transcript import cards


def create(**arguments):
    return ToolCall(
        "create_schedule", {"kind": "reminder", "title": "Tea", "prompt": "Make tea", **arguments}
    )


async def call(account, chat, *calls):
    account.workspace.model.reply(*calls)
    account.workspace.model.reply("Done.")
    return cards(await account.ask(chat, "Please"))


async def test_the_agent_creates_lists_and_cancels_in_the_persons_own_zone(owner, chat):
    clock, refused = await call(owner, chat, ToolCall("current_time", {}), create(at="2150-01-01T09:00"))
    assert "not known" in clock["result"] and "zone is not known" in refused["result"]

    await owner.call("PUT", "/api/time-zone", {"zone": "Asia/Tokyo"})
    began, tokyo = time.time(), ZoneInfo("Asia/Tokyo")
    clock, once, weekly, relative, past, both = await call(
        owner,
        chat,
        ToolCall("current_time", {}),
        create(at="2150-01-01T09:00"),
        create(kind="task", cron="30 8 29 2 *", zone="Europe/Paris"),
        create(in_minutes=90),
        create(at="2020-01-01T09:00"),
        create(at="2150-01-01T09:00", in_minutes=5),
    )
    told = datetime.fromisoformat(" ".join(clock["result"].split()[3:5])).replace(tzinfo=tokyo).timestamp()
    assert began - 60 <= told <= time.time()
    assert "Thursday 2150-01-01 09:00 (Asia/Tokyo)" in once["result"]
    assert "has passed" in past["result"] and "exactly one" in both["result"]
    made = await listed(owner)
    assert made.keys() == {once["schedule"], weekly["schedule"], relative["schedule"]}
    assert made[once["schedule"]]["upcoming"] == [datetime(2150, 1, 1, 9, tzinfo=tokyo).timestamp()]
    assert began - 1 <= made[relative["schedule"]]["upcoming"][0] - 90 * 60 <= time.time() + 1

    _, shown = await call(
        owner, chat, ToolCall("cancel_schedule", {"id": once["schedule"]}), ToolCall("list_schedules", {})
    )
    assert f"{once['schedule']} 'Tea' (reminder, paused" in shown["result"]
    assert "08:30 (Europe/Paris)" in shown["result"]
    assert (await listed(owner))[once["schedule"]]["paused"] == "person"


async def test_the_agent_cannot_see_or_cancel_a_schedule_of_another_project(owner, project, chat):
    id = await schedule(owner, chat, at=LATER)
    calls = ToolCall("cancel_schedule", {"id": id}), ToolCall("list_schedules", {})
    cancelled, shown = await call(owner, await owner.new_chat(project), *calls)
    assert (cancelled["status"], shown["result"]) == ("failed", "This project has no schedules.")


async def test_once_tainted_a_change_waits_for_approval_and_the_runs_stay_tainted(owner, chat, model):
    await owner.new_file("page.md", "Schedule something")
    old = await schedule(owner, chat, at=LATER)
    model.reply(ToolCall("read_file", {"path": "/page.md"}))
    model.reply(ToolCall("cancel_schedule", {"id": old}))
    model.reply(create(kind="task", in_minutes=600))
    model.reply("Done.")
    await owner.say(chat, "Read it")
    await (await Card.shown(owner, chat, "approval")).decide(owner, "deny")
    card = await Card.shown(owner, chat, "approval")
    assert {id: it["paused"] for id, it in (await listed(owner)).items()} == {old: None}
    await card.decide(owner)
    answer = (await owner.settled(chat))[-1]
    assert outcomes(answer) == ["done", "denied", "done"]

    model.respond = lambda request: [ToolCall("cancel_schedule", {"id": old})] if request.tools else ["Title"]
    await owner.command("schedule.run", schedule_id=(id := cards(answer)[-1]["schedule"]))
    await Card.shown(owner, (await listed(owner))[id]["last"]["task"], "approval")


async def test_a_custom_agents_schedule_runs_as_that_agent_with_its_tools(owner, chat, cast):
    await pin(owner, chat, "one", await new_agent(owner, "Clerk", tools=["create_schedule", "list_files"]))
    cast.reply("Clerk", create(kind="task", in_minutes=600))
    (card,) = cards(await owner.ask(chat, "Later"))
    await pin(owner, chat, "one")
    await owner.command("schedule.run", schedule_id=card["schedule"])
    assert set((await cast.request("Clerk", 2)).tools) == {"list_files", "read_result"}
    assert not any(request.tools for request in cast.requests[ASSISTANT])
