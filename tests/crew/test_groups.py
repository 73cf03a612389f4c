import pytest

from tests.crew.cast import ASSISTANT, new_agent, pin, speakers, stored
from tests.support.account import Refused
from tests.support.scripted_model import Fail, Hold
from tests.support.tool_cards import outcomes, results
from tests.support.transcript import statuses


@pytest.fixture
async def trio(owner):
    return [await new_agent(owner, name) for name in ["Planner", "Critic", "Fact Checker"]]


async def answers_to(account, chat, text):
    before = len(await account.messages(chat))
    await account.say(chat, text)
    return speakers((await account.settled(chat))[before:])


async def test_the_lead_answers_unless_names_or_all_set_the_order(owner, chat, cast, trio):
    assert await answers_to(owner, chat, "@critic, a word? And @all") == ["Critic"]
    await pin(owner, chat, "group", *trio)
    assert await answers_to(owner, chat, "Hello, critic@example.com and `@Critic`") == ["Planner"]
    assert await answers_to(owner, chat, "@Fact Checker, then @Planner") == ["Fact Checker", "Planner"]
    assert await answers_to(owner, chat, "@Plait?") == [ASSISTANT]
    assert await answers_to(owner, chat, "@Critic first, then @all") == ["Critic", "Planner", "Fact Checker"]
    assert len({message["turn_id"] for message in (await owner.messages(chat))[-4:]}) == 1
    heard = [it for message in cast.requests["Fact Checker"][-1].messages for it in message.signed]
    assert heard[-2:] == [("Critic", "Critic is done.", False), ("Planner", "Planner is done.", False)]
    own = [message.text for message in cast.requests["Planner"][-1].messages if message.role == "assistant"]
    assert own == ["Planner is done."] * 2


async def test_agents_that_keep_naming_each_other_stop_after_three_hand_overs(owner, chat, cast, trio):
    await pin(owner, chat, "group", *trio[:2])
    for _ in range(10):
        cast.reply("Planner", "Over to @Critic, not to @Planner or @Fact Checker.")
        cast.reply("Critic", "Back to @Planner.")
    for _ in range(2):
        assert await answers_to(owner, chat, "Begin") == ["Planner", "Critic", "Planner", "Critic"]


async def test_a_failure_passes_the_word_on_and_stop_or_a_new_message_ends_the_round(owner, chat, cast, trio):
    await pin(owner, chat, "group", *trio)
    cast.reply("Planner", Fail(400))
    assert await answers_to(owner, chat, "@all") == ["Planner", "Critic", "Fact Checker"]
    for number in (1, 2):
        cast.reply("Critic", "So ", Hold())
        await owner.say(chat, "@Critic @Fact Checker")
        await cast.request("Critic", number)
        await owner.last(chat, lambda answer: answer["text"] and answer["status"] == "streaming")
        await (owner.command("turn.stop", chat_id=chat) if number == 1 else owner.say(chat, "Enough"))
    messages = (await owner.settled(chat))[4:]
    assert speakers(messages) == ["Critic", "Critic", "Planner"]
    assert statuses(messages) == ["done", "stopped", "done", "interrupted", "done", "done"]


async def test_a_regenerated_answer_is_by_the_same_agent(owner, chat, cast, trio):
    answer = await owner.ask(chat, "@Critic?")
    await owner.command("answer.regenerate", chat_id=chat, message_id=answer["id"], leaf=answer["id"])
    assert speakers(await owner.settled(chat)) == ["Critic"]
    assert len(cast.requests["Critic"]) == 2


async def test_a_poll_asks_all_at_once_and_apart_and_is_compared_in_one_turn(owner, chat, cast, trio):
    await owner.ask(chat, "My budget is 40")
    await pin(owner, chat, "poll", *trio)
    cast.reply("Planner", hold := Hold(), "Go by train.")
    cast.reply("Critic", Fail(400))
    await owner.say(
        chat, "How do I get there?", attachments=[await owner.attachment("trip.txt", b"To the coast")]
    )
    await owner.last(chat, lambda answer: outcomes(answer) == ["running", "failed", "done"])
    hold.release()
    messages = await owner.settled(chat)
    assert (len(messages), messages[-1]["text"]) == (4, "Plait is done.")
    (asked,) = cast.requests["Planner"][0].messages
    assert all(words in asked.text for words in ["My budget is 40", "How do I get there?", "To the coast"])
    assert "Fact Checker" not in asked.text
    comparing = cast.requests[ASSISTANT][-1]
    planner, critic, checker = (result.text for result in results(comparing))
    assert (planner, checker) == ("Go by train.", "Fact Checker is done.") and "PARTIAL" in critic
    assert "# A poll" in comparing.system
    assert await answers_to(owner, chat, "Just you, @Critic") == ["Critic"]


async def test_a_council_criticises_every_answer_and_then_concludes(owner, chat, cast, trio):
    await pin(owner, chat, "council", *trio[:2])
    for name in ["Planner", "Critic"]:
        cast.reply(name, f"{name} answers.")
        cast.reply(name, f"{name} objects.")
    answer = await owner.ask(chat, "Which way?")
    second = cast.requests["Planner"][1].messages[0].text
    assert all(
        words in second for words in ["Which way?", "Critic answers.", "Planner answers.", "Criticise"]
    )
    (concluding,) = cast.requests[ASSISTANT]
    said = [result.text for result in results(concluding)]
    assert said == ["Planner answers.", "Critic answers.", "Planner objects.", "Critic objects."]
    assert (answer["status"], (await stored(owner, chat))[-1]["panel"]["mode"]) == ("done", "council")


async def test_only_the_projects_own_agents_are_pinned_in_numbers_that_fit_the_mode(
    owner, project, chat, trio
):
    many = trio + [await new_agent(owner, f"Agent {number}") for number in range(6)]
    for mode, agents in [("one", 2), ("poll", 1), ("poll", 9), ("council", 6), ("group", 1), ("group", 9)]:
        with pytest.raises(Refused, match="invalid"):
            await pin(owner, chat, mode, *many[:agents])
    for mode, agents in [("poll", 8), ("council", 5), ("group", 8)]:
        await pin(owner, chat, mode, *many[:agents])
    with pytest.raises(Refused, match="not in this project"):
        await pin(owner, chat, "one", await new_agent(owner, "Elsewhere", project))
