import asyncio
from uuid import UUID

import pytest

from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import QUESTION, Card, approve, look_up, order, outcomes, results
from tests.support.transcript import Transcript, cards, said, statuses
from tests.support.waiting import until


async def restart_after(workspace, point):
    await workspace.sprung(point)
    await workspace.exited()
    await workspace.start()


@pytest.mark.parametrize("point", ["tool.before_commit", "tool.after_result"])
async def test_an_effect_inside_happens_exactly_once(workspace, owner, project, chat, model, dialect, point):
    file = await owner.new_file("log.md", "Start.", project)
    model.reply(hold := Hold(), ToolCall("edit_file", {"path": "log.md", "old": "", "new": " Added."}))
    workspace.arm(point)
    await owner.say(chat, "Go")
    hold.release()
    await restart_after(workspace, point)
    _, answer = await owner.settled(chat)
    assert (answer["status"], outcomes(answer), len(answer["changes"])) == ("done", ["done"], 1)
    assert await owner.file_text(file) == "Start. Added."
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("point", "effects", "outcome"),
    [
        ("tool.after_intent", 0, "unknown"),
        ("tool.after_effect", 1, "unknown"),
        ("tool.after_result", 1, "done"),
    ],
)
async def test_an_effect_outside_happens_at_most_once(
    workspace, owner, chat, model, outside, dialect, point, effects, outcome
):
    model.reply(order("milk"))
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    workspace.arm(point)
    (await owner.connect()).send(card.decision())
    await restart_after(workspace, point)
    _, answer = await owner.settled(chat)
    assert (answer["status"], outcomes(answer), len(outside.effects)) == ("done", [outcome], effects)
    assert ("Outcome unknown" in results(model.requests[1])[0].text) == (outcome == "unknown")


async def test_an_action_of_unknown_outcome_needs_fresh_approval_though_always_allowed(
    workspace, owner, chat, model, outside
):
    model.reply(order("tea"))
    model.reply(order("the tea"))
    model.reply("I do not know whether it was ordered.")
    outside.reply(hold := Hold())
    await owner.say(chat, "Go")
    await approve(owner, chat, "always")
    await hold.reached()
    await workspace.kill()
    await workspace.start()
    reworded = await approve(owner, chat, "deny")
    assert reworded.call["approval"]["repeat"]
    assert outcomes((await owner.settled(chat))[-1]) == ["unknown", "denied"]

    model.reply(order("milk"), order("tea"))
    await owner.say(chat, "Order milk, and the tea again")
    assert outcomes((await approve(owner, chat)).answer) == ["done", "approval"]
    await owner.settled(chat)
    model.reply(order("tea"))
    assert outcomes(await owner.ask(chat, "More tea")) == ["done"]
    assert [effect["item"] for effect in outside.effects] == ["tea", "milk", "tea", "tea"]


async def test_a_repeatable_tool_is_run_again_with_the_same_key(workspace, owner, chat, model, outside):
    model.reply(hold := Hold(), look_up("tea"), look_up("milk"))
    workspace.arm("tool.after_effect")
    await owner.say(chat, "Go")
    hold.release()
    await restart_after(workspace, "tool.after_effect")
    assert outcomes((await owner.settled(chat))[-1]) == ["done", "done"]
    first, again, other = outside.effects
    assert first == again and other["key"] != first["key"]


async def test_a_deploy_leaves_one_answer_and_runs_no_finished_tool_again(
    workspace, owner, chat, model, outside
):
    model.reply(look_up())
    model.reply("The tea is in stock and ", Hold())
    model.reply(hold := Hold(), "in stock and costs little.")
    await owner.say(chat, "Go")
    await owner.last(chat, lambda answer: answer["text"].endswith("and "))
    worked = (await Transcript.open(owner, chat)).state["turn"]["worked"]
    await workspace.stop()
    await workspace.start()
    await hold.reached()
    assert (await Transcript.open(owner, chat)).state["turn"]["worked"] == pytest.approx(worked, abs=0.3)
    hold.release()
    assert said(await owner.settled(chat)) == ["Go", "The tea is in stock and costs little."]
    assert len(outside.effects) == 1


async def test_a_lone_server_holds_a_turn_without_the_queue_for_as_long_as_it_lasts(
    workspace, owner, chat, model
):
    model.reply("Begun ", hold := Hold(), "and ended.")
    await owner.say(chat, "Go")
    await hold.reached()
    ((job, first),) = await workspace.sql("SELECT job, held_until FROM chats WHERE id = $1", chat)
    assert workspace.held_jobs() == {job}
    assert not await workspace.sql("SELECT FROM pgqueuer WHERE payload = $1", UUID(chat).bytes)
    renewed = "SELECT FROM chats WHERE job = $1 AND held_until > now() AND now() > $2"
    await until(lambda: workspace.sql(renewed, job, first))
    hold.release()
    assert said(await owner.settled(chat)) == ["Go", "Begun and ended."]
    assert len(model.requests) == 1


async def test_waiting_cards_and_a_stop_all_outlast_a_restart(
    workspace, owner, editor, project, model, outside
):
    acting, asking, stopped = [await owner.new_chat(project) for _ in range(3)]
    model.reply(order("чай 😀"))
    await owner.say(acting, "Go")
    approval = await Card.shown(owner, acting, "approval")
    model.reply(QUESTION)
    await owner.say(asking, "Go")
    question = await Card.shown(owner, asking, "question")

    async def no_worker_is_held():
        return not (
            workspace.held_jobs() or await workspace.sql("SELECT FROM pgqueuer WHERE status = 'picked'")
        )

    await until(no_worker_is_held)
    model.reply("Half", Hold())
    await owner.say(stopped, "Go")
    await owner.last(stopped, lambda answer: answer["text"])
    await owner.command("turn.stop", chat_id=stopped)
    await workspace.kill()
    await workspace.start()

    assert (await owner.messages(acting))[-1] == approval.answer
    await asyncio.gather(approval.decide(owner), approval.decide(editor))
    assert outcomes((await owner.settled(acting))[-1]) == ["done"]
    assert [effect["item"] for effect in outside.effects] == ["чай 😀"]
    await question.reply(editor, {"kind": "answer", "chosen": ["Tea"]})
    assert cards((await owner.settled(asking))[-1])[0]["result"] == "Q: Which?\nA: Tea"
    await until(no_worker_is_held)
    messages = await owner.messages(stopped)
    assert (said(messages), statuses(messages)) == (["Go", "Half"], ["done", "stopped"])
    assert len(model.requests) == 5
