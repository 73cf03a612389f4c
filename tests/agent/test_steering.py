import pytest

from plait_sync.problems import Refusal
from tests.support.account import Refused
from tests.support.scripted_model import Hold, Think, ToolCall
from tests.support.tool_cards import QUESTION, Card, look_up, order, outcomes, results
from tests.support.transcript import Transcript, said, statuses


@pytest.fixture
async def busy(owner, chat, model, outside):
    """A turn whose tool runs until the hold is released."""
    model.reply(look_up(), ToolCall("list_files", {}))
    outside.reply(hold := Hold(), "In stock.")
    await owner.say(chat, "Look")
    await hold.reached()
    return hold


async def test_chats_run_in_parallel(owner, chat, model):
    model.reply(hold := Hold(), "Slow.")
    await owner.say(chat, "One")
    await hold.reached()
    assert (await owner.ask(await owner.new_chat(), "Two"))["text"] == "You said: Two"
    hold.release()
    assert said(await owner.settled(chat)) == ["One", "Slow."]


async def test_messages_sent_before_the_answer_begins_are_read_together(owner, chat, model, dialect):
    model.reply(hold := Hold(), "Never seen.")
    await owner.say(chat, "One")
    await hold.reached()
    await owner.say(chat, "Two")
    assert said(await owner.settled(chat)) == ["One", "Two", "You said: One\n\nTwo"]
    await model.requests[0].closed()


async def test_a_message_breaks_off_the_writing_and_gets_a_new_answer(owner, chat, model, dialect):
    model.reply(Think("Hm."), "First ", Hold(), "never")
    turn = await owner.say(chat, "One")
    await owner.last(chat, lambda answer: answer["text"] == "First ")
    await owner.say(chat, "Two")
    messages = await owner.settled(chat)
    assert said(messages) == ["One", "First ", "Two", "You said: Two"]
    assert statuses(messages) == ["done", "interrupted", "done", "done"]
    assert {message["turn_id"] for message in messages} == {turn}
    assert [message.text.strip() for message in model.requests[1].messages] == ["One", "First", "Two"]
    await model.requests[0].closed()


@pytest.mark.parametrize("begun", [Think("Hm."), ToolCall("list_files", {})], ids=["thinking", "a call"])
async def test_an_answer_broken_off_before_any_text_leaves_a_usable_chat(owner, chat, model, dialect, begun):
    model.reply(Think("First."), begun, Hold())
    await owner.say(chat, "One")
    await owner.last(chat, lambda answer: answer["parts"])
    assert (await owner.ask(chat, "Two"))["text"] == "You said: One\n\nTwo"
    assert outcomes((await owner.messages(chat))[1]) == []


async def test_a_running_tool_finishes_before_a_message_is_read(owner, chat, model, dialect, busy):
    await owner.say(chat, "Also this")
    assert statuses(await owner.messages(chat)) == ["done", "streaming", "queued"]
    busy.release()
    _, first, _, second = await owner.settled(chat)
    assert (first["status"], outcomes(first)) == ("interrupted", ["done", "cancelled"])
    assert second["text"] == "You said: Also this"
    finished, skipped = results(model.requests[1])
    assert finished.text == "In stock."
    assert skipped.failed and "did not run" in skipped.text


async def test_an_unread_message_can_be_edited(owner, chat, model, busy):
    id = await owner.say(chat, "Tpyo")
    await owner.command("message.edit", chat_id=chat, message_id=id, text="Typo")
    busy.release()
    assert said(await owner.settled(chat))[2:] == ["Typo", "You said: Typo"]


async def test_a_withdrawn_message_returns_to_the_draft_and_the_work_goes_on(owner, chat, model, busy):
    id = await owner.say(chat, "Never mind 😀")
    await owner.command("message.withdraw", chat_id=chat, message_id=id)
    busy.release()
    _, answer = await owner.settled(chat)
    assert (answer["status"], outcomes(answer)) == ("done", ["done", "done"])
    assert str((await (await owner.connect()).open(f"draft:{owner.id}:{chat}")).text) == "Never mind 😀"


async def test_withdrawing_one_of_several_unread_messages_keeps_the_others(owner, chat, busy):
    ids = [await owner.say(chat, text) for text in "ABC"]
    await owner.command("message.withdraw", chat_id=chat, message_id=ids[1])
    busy.release()
    await (await Transcript.open(owner, chat)).shows(["Look", "", "A", "C", "You said: A\n\nC"])


async def test_only_its_author_changes_an_unread_message(owner, editor, chat, busy):
    id = await editor.say(chat, "Mine")
    for type, fields in [("message.edit", {"text": "Theirs"}), ("message.withdraw", {})]:
        with pytest.raises(Refused, match="Only its author"):
            await owner.command(type, chat_id=chat, message_id=id, **fields)


@pytest.mark.parametrize(
    "change",
    [{"type": "message.edit", "text": "Late"}, {"type": "message.withdraw"}],
    ids=["edit", "withdraw"],
)
async def test_a_change_from_a_device_that_comes_back_too_late_is_returned(owner, chat, busy, change):
    id = await owner.say(chat, "Early")
    busy.release()
    before = await owner.settled(chat)
    device = await owner.connect()
    with pytest.raises(Refusal, match="already read"):
        await device.send({"chat_id": chat, "message_id": id, **change})
    assert await owner.messages(chat) == before


@pytest.mark.parametrize(
    ("call", "status"), [(QUESTION, "question"), (order(), "approval")], ids=["ask", "act"]
)
async def test_a_message_closes_a_waiting_card(owner, chat, model, outside, dialect, call, status):
    model.reply(call)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, status)
    assert (await owner.ask(chat, "Something else"))["text"] == "You said: Something else"
    assert outcomes((await owner.messages(chat))[1]) == ["cancelled"]
    assert "a new message arrived" in results(model.requests[1])[0].text
    with pytest.raises(Refused, match=r"no longer open|settled"):
        await (card.decide(owner) if status == "approval" else card.reply(owner, {"kind": "skip"}))
    assert outside.effects == []
