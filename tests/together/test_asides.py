"""Messages for people only, at each phase of a turn."""

from uuid import uuid4

import pytest

from tests.support.account import Refused
from tests.support.scripted_model import Hold
from tests.support.tool_cards import QUESTION, Card, look_up, order, outcomes
from tests.support.transcript import Transcript, said, statuses
from tests.support.waiting import until
from tests.together.indexes import listing


async def test_an_aside_wakes_nobody_and_is_later_shown_as_talk(owner, editor, project, chat, model):
    await editor.say(chat, "I prefer Rome", aside=True)
    assert (await listing(owner, project, chat))["state"] == "idle"
    assert [(m["status"], m["aside"]) for m in await owner.messages(chat)] == [("done", True)]
    await owner.ask(chat, "Where to?")
    (request,) = model.requests
    talk = [(editor.name, "I prefer Rome", True), (owner.name, "Where to?", False)]
    assert request.messages[0].signed == talk


@pytest.mark.parametrize("written", ["", "Paris "])
async def test_an_aside_does_not_interrupt_an_answer(owner, editor, project, chat, model, written):
    model.reply(*filter(None, [written]), hold := Hold(), "it is.")
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Where to?")
    await until(lambda: model.requests)
    await editor.say(chat, "Again?", aside=True)
    await device.shows(["Where to?", written, "Again?"])
    hold.release()
    messages = await owner.settled(chat)
    assert said(messages) == ["Where to?", f"{written}it is.", "Again?"]
    assert statuses(messages) == ["done"] * 3 and len(model.requests) == 1
    # Someone who read the aside has not thereby read the answer's end.
    entry = await listing(owner, project, chat)
    assert entry["answered"] > entry["written"]["number"]


async def test_an_aside_leaves_a_question_and_an_approval_open(owner, editor, chat, model):
    model.reply(QUESTION)
    model.reply(order())
    model.reply("Ordered.")
    await owner.say(chat, "Order something")
    question = await Card.shown(owner, chat, "question")
    await editor.say(chat, "Tea, surely", aside=True)
    await question.reply(owner, {"kind": "answer", "chosen": ["Tea"]})

    async def is_asking():
        return outcomes((await owner.messages(chat))[1]) == ["done", "approval"]

    await until(is_asking)
    await editor.say(chat, "Allow it", aside=True)
    await owner.command("tool.decide", **question.target, parts=[1], decision="allow")
    _, answer, *asides = await owner.settled(chat)
    assert (outcomes(answer), answer["text"]) == (["done", "done"], "Ordered.")
    assert said(asides) == ["Tea, surely", "Allow it"]
    assert not any("surely" in message.text for request in model.requests for message in request.messages)


@pytest.fixture
async def running(workspace, owner, chat, model):
    """A tool that runs until this hold is released."""
    workspace.outside.reply(hold := Hold())
    model.reply(look_up())
    await owner.say(chat, "Look")
    await Card.shown(owner, chat, "running")
    return hold


async def test_an_aside_does_not_cancel_what_follows_a_running_tool(owner, editor, chat, model, running):
    model.reply("Found.")
    await editor.say(chat, "Slow", aside=True)
    running.release()
    messages = await owner.settled(chat)
    assert said(messages) == ["Look", "Found.", "Slow"] and statuses(messages) == ["done"] * 3


async def test_unread_messages_between_asides_are_read_once(owner, editor, chat, model, running):
    for text, aside in [("a", False), ("b", True), ("c", False), ("d", True)]:
        await editor.say(chat, text, aside=aside)
    assert statuses(await owner.messages(chat))[2:] == ["queued", "done", "queued", "done"]
    running.release()
    messages = await owner.settled(chat)
    assert statuses(messages) == ["done", "interrupted", *["done"] * 5]
    _, second = model.requests
    assert [(text, aside) for _, text, aside in second.messages[-1].signed] == [
        *[("a", False), ("b", True), ("c", False), ("d", True)]
    ]


async def test_stop_returns_unread_messages_and_keeps_asides_then_continue_works(
    owner, editor, chat, model, running
):
    await editor.say(chat, "Unread")
    await editor.say(chat, "Talk", aside=True)
    await owner.command("turn.stop", chat_id=chat)
    _, answer, aside = await owner.settled(chat)
    assert (answer["status"], aside["text"]) == ("stopped", "Talk")
    assert str((await (await editor.connect()).open(f"draft:{editor.id}:{chat}")).text) == "Unread"
    model.reply("Going on.")
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    assert said(await owner.settled(chat)) == ["Look", "Going on.", "Talk"]


async def test_a_message_after_an_aside_replaces_an_answer_that_had_not_begun(owner, editor, chat, model):
    model.reply(Hold())
    model.reply("Both.")
    await owner.say(chat, "Tea")
    await until(lambda: model.requests)
    await editor.say(chat, "Hm", aside=True)
    await editor.say(chat, "And coffee")
    assert said(await owner.settled(chat)) == ["Tea", "Hm", "And coffee", "Both."]


async def test_an_edited_aside_stays_an_aside(owner, project, chat):
    id = await owner.say(chat, "Teh plan", aside=True)
    await owner.command("message.edit", chat_id=chat, message_id=id, text="The plan", leaf=id)
    assert [(m["text"], m["aside"]) for m in await owner.messages(chat)] == [("The plan", True)]
    assert (await listing(owner, project, chat))["state"] == "idle"


async def test_an_aside_needs_people_and_cannot_ask_for_a_rewrite(owner, chat):
    with pytest.raises(Refused, match="Nobody else is in a private project"):
        await owner.say(await owner.new_chat(), "Hello", aside=True)
    selection = {"file_id": str(uuid4()), "text": "a", "spans": [[1, 0, 1]]}
    with pytest.raises(Refused, match="cannot be for people only"):
        await owner.say(chat, "Shorter", aside=True, selection=selection)
