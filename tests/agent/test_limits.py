"""Each test runs a server with one setting lowered."""

from contextlib import asynccontextmanager
from itertools import count

import pytest

from plait.agent import prompts
from tests.support.account import Refused
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import Card, order, outcomes, results
from tests.support.transcript import said
from tests.support.workspace import Workspace


@asynccontextmanager
async def chat_with(*arguments, **settings):
    async with Workspace.running(*arguments, **settings) as workspace:
        owner = await workspace.account()
        yield workspace, owner, await owner.new_chat()
        assert "Traceback" not in workspace.log


@pytest.mark.parametrize(
    ("settings", "steps"), [({}, 200), ({"PLAIT_MAX_TURN_SECONDS": "0.000001"}, 1)], ids=["steps", "time"]
)
async def test_at_the_limit_the_agent_sums_up_and_can_be_continued(settings, steps):
    async with chat_with(**settings) as (workspace, owner, chat):
        model, numbers = workspace.model, count()

        def respond(request):
            call = ToolCall("update_plan", {"steps": [{"text": str(next(numbers)), "status": "active"}]})
            return ["Half is done.", call] if request.messages[-1].text == prompts.SUM_UP else [call]

        model.respond = respond
        await owner.say(chat, "Go")
        assert (await model.request(steps)).body["tool_choice"] == "none"
        _, answer = await owner.settled(chat)
        assert (answer["text"], answer["cause"]["kind"]) == ("Half is done.", "limit")
        assert outcomes(answer) == ["done"] * steps
        model.reply("All is done.")
        await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
        _, answer = await owner.settled(chat)
        assert (answer["text"], answer["cause"]) == ("Half is done.\n\nAll is done.", None)
        assert model.requests[-1].messages[-1].text == prompts.GO_ON


async def test_a_card_that_nobody_answers_expires():
    async with chat_with(PLAIT_APPROVAL_SECONDS="0.2") as (workspace, owner, chat):
        workspace.model.reply(order())
        workspace.model.reply("Nobody approved.", Hold())
        await owner.say(chat, "Go")
        assert (await owner.last(chat, lambda answer: answer["text"]))["status"] == "streaming"
        with pytest.raises(Refused, match="expired"):
            await (await Card.shown(owner, chat, "void")).decide(owner)
        assert "in time" in results(workspace.model.requests[1])[0].text
        assert workspace.outside.effects == []


async def test_a_model_that_stalls_is_left_and_asked_again():
    async with chat_with(PLAIT_STALL_SECONDS="1") as (workspace, owner, chat):
        model = workspace.model
        model.reply("One, two, ", Hold())
        model.respond = lambda _: ["One, two, three."]
        answer = await owner.ask(chat, "Count")
        assert (answer["status"], answer["text"]) == ("done", "One, two, three.")
        assert "retry" in [part.get("kind") for part in answer["parts"]]
        await model.requests[0].closed()


async def test_with_no_model_the_answer_says_what_to_do():
    async with chat_with(PLAIT_MODEL_URL=None) as (_, owner, chat):
        answer = await owner.ask(chat, "Hello")
        assert (answer["status"], answer["cause"]["kind"]) == ("failed", "no_model")
        assert "Settings" in answer["cause"]["message"]


async def test_messages_wait_for_a_worker_that_runs_apart_and_stop_reaches_it():
    async with chat_with("--no-worker") as (workspace, owner, chat):
        stopped, withdrawn = await owner.new_chat(), await owner.new_chat()
        await owner.command("turn.stop", chat_id=stopped, turn_id=await owner.say(stopped, "Stopped"))
        id = await owner.say(withdrawn, "Withdrawn")
        await owner.command("message.withdraw", chat_id=withdrawn, message_id=id)
        for text in ("One", "Two"):
            await owner.say(chat, text)
        await workspace.start_worker()
        assert said(await owner.settled(chat)) == ["One", "Two", "You said: One\n\nTwo"]
        assert await owner.messages(stopped) == await owner.messages(withdrawn) == []
        assert (await owner.ask(withdrawn, "Again"))["text"] == "You said: Again"
        assert len(workspace.model.requests) == 2
        workspace.model.reply(Hold())
        await owner.say(chat, "Three")
        request = await workspace.model.request(2)
        await owner.command("turn.stop", chat_id=chat)
        await request.closed()


async def test_a_fault_in_a_tool_or_in_the_loop_ends_plainly():
    async with Workspace.running() as workspace:
        owner = await workspace.account()
        chat = await owner.new_chat()
        workspace.model.reply(ToolCall("create_then_fail", {"item": "fault"}))
        answer = await owner.ask(chat, "Go")
        assert (answer["status"], outcomes(answer)) == ("done", ["failed"])
        await workspace.sql("UPDATE model_choices SET choices = 'damaged'")
        answer = await owner.ask(chat, "Go")
        assert (answer["status"], answer["cause"]["kind"]) == ("failed", "fault")
        await workspace.sql("UPDATE model_choices SET choices = '{}'")
        await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
        assert (await owner.settled(chat))[-1]["text"] == "You said: Go"
        assert workspace.log.count("A tool failed") == workspace.log.count("A turn failed") == 1
