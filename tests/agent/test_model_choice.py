import pytest

from tests.support.scripted_model import Finish, Hold, Pace, ToolCall
from tests.support.transcript import Transcript


async def test_model_and_effort_are_chosen_per_chat(owner, chat, model, models, use):
    await use(models.small, "low")
    assert (await owner.ask(chat, "Go"))["model"] == models.small
    await use(models.anthropic, "high")
    assert (await owner.ask(chat, "Go"))["model"] == models.anthropic
    assert (await owner.ask(await owner.new_chat(), "Go"))["model"] == models.openai
    small, anthropic, default = (request.body for request in model.requests)
    assert (small["model"], small["reasoning_effort"]) == ("scripted-small", "low")
    assert anthropic["output_config"] == {"effort": "high"}
    assert "reasoning_effort" not in default


async def test_a_model_that_is_gone_gives_way_to_the_default(owner, chat, models, use):
    await use("removed/model")
    assert (await owner.ask(chat, "Go"))["model"] == models.openai


@pytest.mark.parametrize(
    ("text", "is_easy"),
    [
        ("What is the capital of Peru?", True),
        ("Спасибо!", True),
        ("Why is the sky blue?", False),
        ("Сравни эти два подхода", False),
        ("What does `x >>= 1` do?", False),
        ("la " * 200, False),
    ],
    ids=["fact", "thanks", "reasoning", "reasoning in Russian", "code", "long"],
)
async def test_auto_picks_by_difficulty(owner, chat, models, use, text, is_easy):
    await models.choose(light=models.small)
    await use("auto")
    assert (await owner.ask(chat, text))["model"] == (models.small if is_easy else models.openai)


async def test_auto_keeps_the_capable_model_after_work_with_tools(owner, chat, model, models, use):
    await models.choose(light=models.small)
    await use("auto")
    model.reply(ToolCall("list_files", {}))
    await owner.ask(chat, "Which files are there?")
    assert (await owner.ask(chat, "Go on"))["model"] == models.openai


async def test_under_auto_a_model_that_refuses_is_replaced_for_that_turn(owner, chat, model, models, use):
    await models.choose(light=models.small)
    await use("auto")
    model.reply("I will ", hold := Hold(), "not say.", Finish("refusal"))
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Hello")
    await device.shows(["Hello", "I will "])
    hold.release()
    _, answer = await owner.settled(chat)
    assert (answer["text"], answer["model"], answer["cause"]) == ("You said: Hello", models.openai, None)
    (notice,) = [part for part in answer["parts"] if part["type"] == "notice"]
    assert notice["kind"] == "fallback" and "I will not say." in notice["text"]
    assert [message.text for message in model.requests[1].messages] == ["Hello"]
    assert (await owner.ask(chat, "Thanks"))["model"] == models.small


async def test_a_chosen_model_that_refuses_is_not_replaced(owner, chat, model, models, dialect):
    await models.choose(fallback=models.fallback)
    model.reply("No.", Finish("refusal"))
    answer = await owner.ask(chat, "Go")
    assert (answer["text"], answer["cause"]["kind"], len(model.requests)) == ("No.", "refusal", 1)


@pytest.mark.parametrize("name", ["priced", "anthropic"])
async def test_an_answer_adds_up_the_tokens_time_and_cost_of_its_steps(owner, chat, model, models, use, name):
    await use(getattr(models, name))
    model.reply(ToolCall("list_files", {}), Finish(input_tokens=1000))
    model.reply(Pace(0.01), "word " * 8, Finish(input_tokens=3000))
    usage = (await owner.ask(chat, "Go"))["usage"]
    assert (usage["input"], usage["output"]) == (4000, 12)
    assert usage["cost"] == pytest.approx((4000 * 2 + 12 * 10) / 1e6)
    assert usage["seconds"] > 0


async def test_a_model_with_no_prices_shows_no_cost(owner, chat):
    usage = (await owner.ask(chat, "Go"))["usage"]
    assert usage["output"] > 0 and usage["cost"] is None
