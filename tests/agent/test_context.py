import pytest

from plait.agent import prompts
from tests.support.scripted_model import Fail, Finish, Overflow, ToolCall
from tests.support.tool_cards import outcomes
from tests.support.transcript import Transcript, said

EARLY = "The password is otter. " + "filler " * 600


def is_summary(request):
    return request.system == prompts.SUMMARISE


def summaries(message):
    return [part["text"] for part in message["parts"] if part["type"] == "summary"]


def size(request):
    return sum(len(message.text) for message in request.messages)


@pytest.fixture(autouse=True)
def summarising(model):
    model.respond = lambda request: ["SUMMARY" if is_summary(request) else "Noted."]


async def meter(account, chat):
    return (await Transcript.open(account, chat)).state["context"]


@pytest.mark.parametrize(("used", "made"), [(6900, []), (7000, ["SUMMARY"])])
async def test_the_early_part_is_summarised_at_70_percent(owner, chat, model, models, use, used, made):
    await use(models.small)
    model.reply("Noted.", Finish(input_tokens=used))
    await owner.ask(chat, EARLY)
    assert await meter(owner, chat) == {"used": pytest.approx(used, abs=10), "window": 10_000}
    assert summaries(await owner.ask(chat, "Next")) == made
    assert ("otter" in model.requests[-1].messages[0].text) == (not made)


async def test_a_summary_stands_in_for_the_early_part_and_the_transcript_stays(owner, chat, model, dialect):
    plan = [{"text": "Open the door", "status": "pending"}]
    model.reply(ToolCall("update_plan", {"steps": plan}))
    model.reply("Noted.", Finish(input_tokens=100_000))
    for text in (EARLY, "Next", "Last"):
        await owner.ask(chat, text)
    assert said(await owner.messages(chat)) == [EARLY, "Noted.", "Next", "Noted.", "Last", "Noted."]
    (asked,) = filter(is_summary, model.requests)
    assert "otter" in asked.messages[0].text and asked.tools == []
    seen = [message.text for message in model.requests[-1].messages]
    assert "SUMMARY" in seen[0] and "[pending] Open the door" in seen[0]
    assert seen[-2:] == ["Noted.", "Last"] and "otter" not in "".join(seen)
    state = (await Transcript.open(owner, chat)).state
    assert state["plan"] == plan and state["context"]["used"] < 10_000


async def test_what_came_after_the_models_count_is_added_to_it(owner, chat, model, models, use):
    await use(models.small)
    model.reply("Noted.", Finish(input_tokens=6000))
    await owner.ask(chat, EARLY)
    assert summaries(await owner.ask(chat, EARLY)) == ["SUMMARY"]


async def test_a_long_turn_is_summarised_between_its_steps(owner, project, chat, model, models, use):
    await use(models.small)
    await owner.new_file("long.md", "".join(f"{n} {'word ' * 1000}\n" for n in range(20)), project)
    steps = [[ToolCall("read_file", {"path": "long.md", "offset": n + 1, "limit": 1})] for n in range(20)]

    def respond(request):
        reply = ["SUMMARY"] if is_summary(request) else steps.pop(0) if steps else ["Done."]
        # A count that does not depend on how many tools there are.
        return [*reply, Finish(input_tokens=1000 + size(request) // 4)]

    model.respond = respond
    answer = await owner.ask(chat, "Read it all")
    assert (answer["text"], outcomes(answer)) == ("Done.", ["done"] * 20)
    assert 3 <= len(summaries(answer)) <= 7
    assert max(map(size, model.requests)) < 0.7 * 10_000 * 4
    assert model.rejections == []


async def test_results_that_alone_fill_the_context_are_summarised_too(
    owner, project, chat, model, models, use
):
    await use(models.small)
    await owner.new_file("long.md", "word " * 3000, project)
    model.reply(*[ToolCall("read_file", {"path": "long.md"})] * 4)
    answer = await owner.ask(chat, "Read it")
    assert (answer["text"], summaries(answer)) == ("Noted.", ["SUMMARY"])
    assert max(map(size, model.requests)) < 0.7 * 10_000 * 4


async def test_a_context_that_stays_full_is_not_summarised_at_every_message(owner, chat, model):
    model.respond = lambda request: [
        "long " * 400 if is_summary(request) else "Noted.",
        Finish(input_tokens=99_000),
    ]
    for number in range(8):
        await owner.ask(chat, f"Message {number} " + "word " * 50)
    assert sum(map(is_summary, model.requests)) == 1


async def test_a_summary_counts_towards_the_answers_usage_and_is_retried(owner, chat, model):
    model.reply("Noted.", Finish(input_tokens=100_000))
    model.reply(Fail(503))
    model.reply("SUMMARY", Finish(input_tokens=700))
    model.reply("Noted.", Finish(input_tokens=30))
    await owner.ask(chat, EARLY)
    answer = await owner.ask(chat, "Next")
    assert (summaries(answer), answer["usage"]["input"]) == (["SUMMARY"], 730)


async def test_an_overflow_brings_on_a_summary_and_the_answer_goes_on(owner, chat, model, dialect):
    for _ in range(4):
        await owner.ask(chat, EARLY)
    respond = model.respond
    model.respond = lambda request: [Overflow()] if size(request) > 6000 else respond(request)
    answer = await owner.ask(chat, "Next")
    assert (answer["status"], answer["text"], summaries(answer)) == ("done", "Noted.", ["SUMMARY"])
    assert (await owner.ask(chat, "Last"))["text"] == "Noted."


async def test_a_message_too_long_for_the_model_fails_plainly_and_the_chat_goes_on(
    owner, chat, model, dialect
):
    respond = model.respond
    model.respond = lambda request: [Overflow()] if size(request) > 6000 else respond(request)
    answer = await owner.ask(chat, EARLY * 4)
    assert answer["status"] == "failed" and "too long" in answer["cause"]["message"]
    assert (await owner.ask(chat, "Shorter"))["text"] == "Noted."


async def test_a_branch_from_before_a_summary_does_not_use_it(owner, chat, model):
    model.reply("Noted.", Finish(input_tokens=100_000))
    await owner.ask(chat, EARLY)
    second = await owner.say(chat, "Next")
    leaf = (await owner.settled(chat))[-1]
    assert summaries(leaf)
    await owner.command("message.edit", chat_id=chat, message_id=second, text="Other", leaf=leaf["id"])
    await owner.settled(chat)
    assert [message.text for message in model.requests[-1].messages] == [EARLY, "Noted.", "Other"]


async def test_small_context_gets_the_rarer_tools_only_when_it_asks(owner, chat, model, models, use):
    def offered(request):
        return {tool["function"]["name"]: tool["function"] for tool in request.body["tools"]}

    await owner.ask(await owner.new_chat(), "With room for all")
    everything = offered(model.requests[-1])
    assert "create_table" in everything and "load_tools" not in everything

    await use(models.small)
    model.reply(ToolCall("load_tools", {"names": ["create_table"]}))
    assert outcomes(await owner.ask(chat, "Make a table")) == ["done"]
    before, after = map(offered, model.requests[-2:])
    assert "edit_file" in before and "create_table" not in before
    assert all(name in before["load_tools"]["description"] for name in everything.keys() - before.keys())
    assert after.keys() - before.keys() == {"create_table"}
