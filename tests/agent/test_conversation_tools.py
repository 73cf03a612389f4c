import pytest

from tests.support.account import Refused, records
from tests.support.scripted_model import Drop, Hold, ToolCall
from tests.support.tool_cards import QUESTION, Card, outcomes, results
from tests.support.transcript import Transcript, cards

OPTIONS = [{"label": "Tea"}, {"label": "Coffee", "description": "Stronger"}]
REPLIES = ToolCall("suggest_replies", {"replies": ["Yes", "No"]})


def plan(*statuses):
    return [{"text": f"Step {number}", "status": status} for number, status in enumerate(statuses)]


@pytest.fixture
async def card(owner, chat, model):
    model.reply(QUESTION)
    await owner.say(chat, "Go")
    return await Card.shown(owner, chat, "question")


async def test_each_kind_of_reply_reaches_the_agent(owner, chat, model, dialect):
    questions = [{"question": f"{n}?", "options": OPTIONS, "multiple": n == 1} for n in range(5)]
    model.reply(ToolCall("ask_user", {"questions": questions}))
    await owner.say(chat, "Go")
    await (await Card.shown(owner, chat, "question")).reply(
        owner,
        {"kind": "answer", "chosen": ["Tea"]},
        {"kind": "answer", "chosen": ["Tea", "Coffee"], "text": "with milk"},
        {"kind": "answer", "text": "Квас"},
        {"kind": "skip"},
        {"kind": "decide"},
    )
    assert (await owner.settled(chat))[-1]["status"] == "done"
    *given, skipped, left = results(model.requests[1])[0].text.split("\n\n")
    assert given == ["Q: 0?\nA: Tea", "Q: 1?\nA: Tea; Coffee; with milk", "Q: 2?\nA: Квас"]
    assert "Skipped" in skipped and "name the assumption" in left


async def test_the_first_answer_counts_and_is_kept(owner, editor, chat, card):
    await card.reply(editor, {"kind": "answer", "chosen": ["Tea"]})
    with pytest.raises(Refused, match=f"{editor.name} has already answered"):
        await card.reply(owner, {"kind": "answer", "chosen": ["Coffee"]})
    (kept,) = cards((await owner.settled(chat))[-1])
    assert (kept["replies"][0]["chosen"], kept["by"]["name"]) == (["Tea"], editor.name)


async def test_a_reply_that_does_not_fit_is_refused_and_the_card_stays(owner, chat, card):
    for replies, cause in [
        ([], "one reply to each"),
        ([{"kind": "answer"}], "Choose an option"),
        ([{"kind": "answer", "chosen": ["Milk"]}], "not on offer"),
        ([{"kind": "answer", "chosen": ["Tea", "Coffee"]}], "not on offer"),
        ([{"kind": "answer", "text": "x" * 20_001}], "20,000"),
    ]:
        with pytest.raises(Refused, match=cause):
            await card.reply(owner, *replies)
    with pytest.raises(Refused, match="settled"):
        await card.decide(owner)
    assert (await owner.messages(chat))[-1] == card.answer


async def test_quick_replies_after_the_text_end_the_turn(owner, chat, model, dialect):
    model.reply("Shall I?", REPLIES)
    answer = await owner.ask(chat, "Go")
    page = await (await owner.connect()).open(f"page:{chat}:0")
    assert records(page, "messages")[answer["id"]]["replies"] == ["Yes", "No"]
    assert (answer["status"], len(model.requests)) == ("done", 1)
    assert (await owner.ask(chat, "Yes"))["text"] == "You said: Yes"


async def test_quick_replies_before_the_text_do_not_cut_it_short(owner, chat, model):
    model.reply(REPLIES)
    model.reply("Shall ", hold := Hold(), Drop())
    model.reply("I?")
    await owner.say(chat, "Go")
    await owner.last(chat, lambda answer: answer["text"])
    hold.release()
    assert (await owner.settled(chat))[-1]["text"] == "Shall I?"


async def test_the_plan_is_live_and_a_stop_ticks_nothing(owner, chat, model):
    model.reply(ToolCall("update_plan", {"steps": plan("done", "active", "pending")}))
    model.reply(Hold())
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Go")
    await device.client.until(lambda: device.state["plan"] == plan("done", "active", "pending"))
    await model.request(1)
    await owner.command("turn.stop", chat_id=chat)
    await owner.ask(chat, "Something else")
    assert (await Transcript.open(owner, chat)).state["plan"] == plan("done", "pending", "pending")


async def test_a_finished_plan_stays_until_the_next_turn(owner, chat, model):
    model.reply(ToolCall("update_plan", {"steps": plan("done")}))
    assert outcomes(await owner.ask(chat, "Go")) == ["done"]
    assert (await Transcript.open(owner, chat)).state["plan"] == plan("done")
    await owner.ask(chat, "Next")
    assert (await Transcript.open(owner, chat)).state["plan"] == []
