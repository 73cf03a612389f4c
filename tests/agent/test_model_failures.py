import pytest

from tests.support.account import Refused
from tests.support.scripted_model import Drop, EndEarly, Fail, Finish, Hold, Think, ToolCall
from tests.support.tool_cards import outcomes
from tests.support.transcript import Transcript, said


def notices(answer):
    return [part["kind"] for part in answer["parts"] if part["type"] == "notice"]


async def test_an_overloaded_model_is_asked_twice_more_visibly(owner, chat, model, dialect):
    model.reply(Fail(503))
    model.reply(Fail(429))
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], answer["text"], notices(answer)) == ("done", "You said: Go", ["retry"] * 2)
    assert "overloaded" in answer["parts"][0]["text"] and "limiting" in answer["parts"][1]["text"]
    assert model.requests[2].body == model.requests[0].body


async def test_retry_after_is_honoured(owner, chat, model, dialect):
    model.reply(Fail(429, retry_after=0.5))
    await owner.ask(chat, "Go")
    assert model.requests[1].received_at - model.requests[0].received_at >= 0.5


async def test_the_status_shows_why_and_until_when_a_retry_waits(owner, chat, model):
    model.reply(Fail(429, retry_after=100))
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Go")
    await device.client.until(lambda: device.phase == "retrying")
    turn = device.state["turn"]
    assert "limiting" in turn["detail"] and turn["retry_at"] - turn["since"] == pytest.approx(100, abs=5)


async def test_every_step_has_retries_of_its_own(owner, chat, model):
    for step in (ToolCall("list_files", {}), "Done."):
        for steps in (Fail(500), Fail(500), step):
            model.reply(steps)
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], notices(answer)) == ("done", ["retry"] * 4)


@pytest.mark.parametrize("failure", [Drop(), EndEarly(), Fail(500)], ids=["cut", "ends early", "error event"])
async def test_a_broken_stream_goes_on_from_its_text(owner, chat, model, dialect, failure):
    model.reply(Think("Hm."), "Раз, два, three, four, ", hold := Hold(), failure)
    model.reply(Think("Again."), "three, four, five.")
    await owner.say(chat, "Count")
    await owner.last(chat, lambda answer: answer["text"].endswith("four, "))
    hold.release()
    assert said(await owner.settled(chat)) == ["Count", "Раз, два, three, four, five."]
    assert model.requests[1].messages[1].text.strip() == "Раз, два, three, four,"
    await owner.ask(chat, "Next")
    assert [message.role for message in model.requests[2].messages] == ["user", "assistant", "user"]


@pytest.mark.parametrize("again", ["three four five.", "One two three four five.", "One two three", ""])
async def test_a_continuation_that_only_repeats_adds_nothing(owner, chat, model, again):
    model.reply("One two three four five.", EndEarly())
    model.reply(again)
    answer = await owner.ask(chat, "Count")
    assert (answer["status"], answer["text"]) == ("done", "One two three four five.")


async def test_a_stream_that_breaks_after_a_call_does_not_run_it(owner, chat, model, dialect):
    model.reply(ToolCall("create_file", {"path": "a.md", "content": ""}), EndEarly())
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], outcomes(answer)) == ("done", [])


async def test_an_empty_answer_is_retried(owner, chat, model):
    model.reply(Think("Nothing to say."))
    answer = await owner.ask(chat, "Go")
    assert (answer["text"], notices(answer)) == ("You said: Go", ["retry"])


@pytest.mark.parametrize(
    ("failure", "retries"),
    [(Fail(529), 2), (Fail(429, retry_after=3600), 0), (Fail(401), 0)],
    ids=["overloaded", "away for an hour", "bad key"],
)
async def test_the_fallback_model_takes_over_for_the_turn(owner, chat, model, models, failure, retries):
    await models.choose(fallback=models.fallback)
    model.reply(Think("Mine."), ToolCall("list_files", {}))
    for _ in range(retries + 1):
        model.reply(failure)
    model.reply("Taking over.", Hold())
    await owner.say(chat, "Go")
    answer = await owner.last(chat, lambda answer: answer["text"] == "Taking over.")
    assert notices(answer) == ["retry"] * retries + ["fallback"]
    assert answer["model"] == answer["parts"][-2]["model"] == models.fallback
    assert (await owner.ask(chat, "Steer"))["model"] == models.fallback
    assert (await owner.ask(chat, "Next turn"))["model"] == models.openai
    assert model.rejections == []


async def test_when_all_fail_the_work_stays_with_the_cause_and_can_be_continued(owner, chat, model, models):
    await models.choose(fallback=models.fallback)
    model.reply(ToolCall("create_file", {"path": "a.md", "content": ""}))
    model.reply("I made ", EndEarly())
    model.respond = lambda _: [Fail(503, "Down for repair.")]
    failed = await owner.ask(chat, "Go")
    assert (failed["status"], failed["text"], len(failed["changes"])) == ("failed", "I made ", 1)
    assert "Down for repair." in failed["cause"]["message"]
    assert [request.model for request in model.requests[1:]] == ["scripted"] * 3 + ["scripted-fallback"] * 3
    model.reply("the file.")
    await owner.command("turn.continue", chat_id=chat, message_id=failed["id"])
    _, answer = await owner.settled(chat)
    assert (answer["status"], answer["text"], answer["cause"]) == ("done", "I made the file.", None)
    assert (answer["model"], answer["changes"]) == (models.openai, failed["changes"])
    with pytest.raises(Refused, match="nothing left to continue"):
        await owner.command("turn.continue", chat_id=chat, message_id=failed["id"])


async def test_an_answer_cut_off_at_its_length_says_so_and_can_be_continued(owner, chat, model, dialect):
    model.reply("It was a dark and stor", Finish("length"))
    model.reply("a dark and stormy night.")
    answer = await owner.ask(chat, "Go")
    assert answer["cause"]["kind"] == "length"
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    assert said(await owner.settled(chat)) == ["Go", "It was a dark and stormy night."]


async def test_a_model_that_cannot_call_tools_still_answers(owner, chat, model):
    model.reply(ToolCall("list_files", {}))
    await owner.ask(chat, "One")
    model.respond = lambda request: [
        Fail(400, "scripted does not support tools") if request.tools else "Plain."
    ]
    answer = await owner.ask(chat, "Two")
    assert (answer["status"], answer["text"], notices(answer)) == ("done", "Plain.", [])
    assert "no tools" in model.requests[-1].system and model.rejections == []
