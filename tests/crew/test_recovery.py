"""On a server of their own, which they kill, and whose limits are low."""

import asyncio
from uuid import uuid4

import pytest

from tests.conftest import assert_no_fault
from tests.crew.cast import ASSISTANT, Cast, delegate, task_report
from tests.faults.site import CREW_POINTS
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import look_up, outcomes, results
from tests.support.transcript import cards, statuses
from tests.support.waiting import until
from tests.support.workspace import Workspace

# A server that starts alone takes up what was running at once, so no test waits for this takeover.
LIMITS = {"PLAIT_SUBAGENT_CALLS": "3", "PLAIT_TASK_JOBS": "2", "PLAIT_TAKEOVER_SECONDS": "600"}


@pytest.fixture(scope="module")
async def shared_workspace():
    async with Workspace.running(**LIMITS) as workspace:
        yield workspace
        assert_no_fault(workspace.log)


async def start(account, chat, text):
    await account.command("task.start", chat_id=chat, task_id=str(uuid4()), text=text)


async def test_after_a_kill_among_ten_subagents_the_finished_do_not_rerun_and_the_parent_answers_once(
    workspace, owner, chat, cast
):
    tasks = [f"Part {number}" for number in range(10)]
    cast.reply(ASSISTANT, *map(delegate, tasks))
    for task in tasks:
        cast.reply(task, ToolCall("create_file", {"path": f"/{task}.md", "content": task}))
    for task in tasks[4:]:
        cast.reply(task, Hold())
    await owner.say(chat, "Split it")
    await asyncio.gather(*(cast.request(task, 1) for task in tasks))
    await owner.last(chat, lambda answer: outcomes(answer) == ["done"] * 4 + ["running"] * 6)
    await workspace.kill()
    await workspace.start()
    messages = await owner.settled(chat)
    assert (statuses(messages), messages[1]["text"]) == (["done", "done"], "Plait is done.")
    assert [len(cast.requests[who]) for who in [ASSISTANT, *tasks]] == [2] + [2] * 4 + [3] * 6
    assert [result.text.splitlines()[0] for result in results(cast.requests[ASSISTANT][1])] == [
        f"{it} is done." for it in tasks
    ]
    assert sorted(entry["path"] for entry in (await owner.files()).values()) == [f"{it}.md" for it in tasks]


@pytest.mark.parametrize(("point", "is_task"), list(zip(CREW_POINTS, [False, True], strict=True)))
async def test_a_report_that_is_on_its_way_in_a_crash_arrives_once(
    workspace, owner, chat, cast, point, is_task
):
    cast.reply(ASSISTANT, delegate("Work"))
    cast.reply("Work", hold := Hold(), "Worked.")
    await (start(owner, chat, "Work") if is_task else owner.say(chat, "Go"))
    await hold.reached()
    workspace.arm(point)
    hold.release()
    await workspace.exited()
    if not is_task:
        # As after a job that met a database that was away.
        await workspace.sql("DELETE FROM pgqueuer")
    await workspace.start()

    async def all_told():
        return not await workspace.sql("SELECT FROM pgqueuer UNION ALL SELECT FROM chats WHERE news")

    await until(all_told)
    _, answer = await owner.settled(chat)
    assert (answer["text"] if is_task else cards(answer)[0]["result"]) == "Worked."
    assert len(cast.requests["Work"]) == 1


async def test_tasks_beyond_their_share_wait_while_a_persons_chat_and_its_subagents_do_not(owner, chat, cast):
    holds = {name: Hold() for name in ["First", "Second", "Third"]}
    for name, hold in holds.items():
        cast.reply(name, hold, f"{name} report.")
        await start(owner, chat, name)
    await asyncio.gather(holds["First"].reached(), holds["Second"].reached())
    cast.reply(ASSISTANT, delegate("Quick"))
    assert outcomes(await owner.ask(chat, "Meanwhile")) == ["done"]
    assert not cast.requests["Third"]
    for hold in holds.values():
        hold.release()
    await task_report(owner, chat, 2)


async def test_a_subagent_at_its_limit_of_calls_sums_up_and_its_report_is_partial(owner, chat, cast):
    cast.reply(ASSISTANT, delegate("Busy"))
    for names in ["ab", "cd"]:
        cast.reply("Busy", *(ToolCall("create_file", {"path": f"/{it}.md", "content": it}) for it in names))
    cast.reply("Busy", "Three of four.")
    (card,) = cards(await owner.ask(chat, "Go"))
    assert card["status"] == "failed" and "PARTIAL" in card["result"] and "Three of four." in card["result"]
    assert sorted(entry["path"] for entry in (await owner.files()).values()) == ["a.md", "b.md", "c.md"]
    assert cast.requests["Busy"][-1].body["tool_choice"] == "none"


async def test_a_subagent_at_its_limit_of_time_is_cut_off_and_its_parent_goes_on():
    async with Workspace.running(PLAIT_SUBAGENT_SECONDS="1") as workspace:
        owner, cast = await workspace.account(), Cast(workspace.model)
        chat = await owner.new_chat()
        cast.reply(ASSISTANT, delegate("Stalls"), delegate("Waits"))
        # No hold is ever released. The second is in the summing up.
        cast.reply("Stalls", "So far", Hold())
        cast.reply("Stalls", Hold())
        cast.reply("Waits", look_up())
        workspace.outside.reply(Hold())
        answer = await owner.ask(chat, "Go")
        assert (answer["cause"], outcomes(answer)) == (None, ["failed", "failed"])
        assert all(card["result"].partition("\n")[0].endswith(" time.") for card in cards(answer))
        assert_no_fault(workspace.log)
