from uuid import UUID, uuid4

import pytest

from plait.chats.chat import AGENT, Chat
from plait.chats.shape import TextPart
from tests.support.account import Refused
from tests.support.scripted_model import Fail, Hold, Think, ToolCall
from tests.support.tool_cards import QUESTION, Card, look_up, order, outcomes, results
from tests.support.transcript import Transcript, cards, said, statuses
from tests.support.waiting import until

CREATE = ToolCall("create_file", {"path": "made.md", "content": "Made."})


@pytest.fixture
async def device(editor, chat):
    return await Transcript.open(editor, chat)


async def stop_during(device, phase):
    await device.client.until(lambda: device.phase == phase)
    turn = device.state["turn"]["id"]
    await device.client.send(
        {"id": str(uuid4()), "type": "turn.stop", "chat_id": device.chat, "turn_id": turn}
    )


@pytest.mark.parametrize(
    ("steps", "phase", "text"),
    [
        ([], "thinking", ""),
        ([Think("Hm."), "Half"], "thinking", "Half"),
        ([CREATE], "writing", ""),
        ([Fail(429, retry_after=100)], "retrying", ""),
    ],
    ids=["before the first token", "mid-text", "mid-call", "in a retry's pause"],
)
async def test_stop_ends_the_request_and_keeps_what_was_written(
    owner, chat, model, dialect, device, steps, phase, text
):
    model.reply(*steps, Hold(), "never")
    await owner.say(chat, "Go")
    request = await model.request(0)
    await device.shows(["Go", text])
    await stop_during(device, phase)
    await request.closed()
    _, answer = await owner.messages(chat)
    assert (answer["status"], answer["text"], outcomes(answer)) == ("stopped", text, [])
    assert (await owner.ask(chat, "Next"))["status"] == "done"
    assert (await owner.messages(chat))[1] == answer
    assert len(model.requests) == 2


async def test_stop_cancels_a_running_tool_and_starts_no_other(owner, chat, model, outside, dialect, device):
    model.reply(CREATE, look_up("tea"), look_up("milk"))
    outside.reply("Looking", hold := Hold())
    await owner.say(chat, "Go")
    await hold.reached()
    await stop_during(device, "tool")
    _, answer = await owner.messages(chat)
    assert (answer["status"], outcomes(answer)) == ("stopped", ["done", "cancelled", "cancelled"])
    assert await owner.file_text(answer["changes"][0]["file"]) == "Made."
    await owner.ask(chat, "Next")
    _, running, waiting = results(model.requests[1])
    assert "may have taken effect" in running.text and "did not run" in waiting.text
    assert [effect["item"] for effect in outside.effects] == ["tea"]


@pytest.mark.parametrize("call", [QUESTION, order()], ids=["question", "approval"])
async def test_stop_closes_a_waiting_card(workspace, owner, chat, model, outside, dialect, device, call):
    model.reply(call)
    await owner.say(chat, "Go")
    await stop_during(device, "waiting")
    _, answer = await owner.messages(chat)
    assert (answer["status"], outcomes(answer)) == ("stopped", ["cancelled"])
    deadline = "SELECT FROM pgqueuer WHERE payload = $1 AND execute_after > now()"
    assert await workspace.sql(deadline, UUID(chat).bytes) == []
    assert (await owner.ask(chat, "Next"))["status"] == "done"
    assert outside.effects == []


async def test_stop_during_a_summary_ends_its_request(owner, chat, model, models, use, device):
    await use(models.small)
    model.reply("Noted.")
    await owner.ask(chat, "word " * 6000)
    model.reply("The summ", Hold())
    await owner.say(chat, "More")
    request = await model.request(1)
    await stop_during(device, "summarising")
    await request.closed()
    answer = (await owner.messages(chat))[-1]
    assert (answer["status"], answer["parts"]) == ("stopped", [])


async def test_stop_returns_unread_messages_to_their_authors(owner, editor, chat, model, outside, device):
    model.reply(look_up())
    outside.reply(Hold())
    await owner.say(chat, "Go")
    await Card.shown(owner, chat, "running")
    for account, text in [(owner, "One"), (editor, "Two"), (owner, "Three")]:
        await account.say(chat, text)
    await stop_during(device, "tool")
    assert statuses(await owner.messages(chat)) == ["done", "stopped"]
    for account, text in [(owner, "One\n\nThree"), (editor, "Two")]:
        assert str((await (await account.connect()).open(f"draft:{account.id}:{chat}")).text) == text


async def test_a_late_stop_leaves_a_newer_turn_alone(owner, chat, model):
    old = await owner.say(chat, "One")
    await owner.settled(chat)
    model.reply(hold := Hold(), "Whole.")
    await owner.say(chat, "Two")
    await hold.reached()
    for named in (old, str(uuid4())):
        await owner.command("turn.stop", chat_id=chat, turn_id=named)
    hold.release()
    assert said(await owner.settled(chat))[-1] == "Whole."


@pytest.mark.parametrize("named", [0, 1], ids=["its first message", "the message that steered it"])
async def test_a_steered_turn_is_stopped_by_either_name(owner, chat, model, named):
    ids = []
    for text in ("One", "Two"):
        model.reply(text, Hold())
        ids.append(await owner.say(chat, text))
        await owner.last(chat, lambda answer, text=text: answer["text"] == text)
    await owner.command("turn.stop", chat_id=chat, turn_id=ids[named])
    assert statuses(await owner.messages(chat)) == ["done", "interrupted", "done", "stopped"]


async def test_a_stopped_answer_is_continued_in_a_turn_that_the_old_stop_cannot_reach(owner, chat, model):
    model.reply("Half ", Hold())
    model.reply(hold := Hold(), "and whole.")
    old = await owner.say(chat, "Go")
    answer = await owner.last(chat, lambda answer: answer["text"])
    await owner.command("turn.stop", chat_id=chat)
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    await hold.reached()
    await owner.command("turn.stop", chat_id=chat, turn_id=old)
    hold.release()
    assert said(await owner.settled(chat)) == ["Go", "Half and whole."]


async def test_a_stopped_answer_that_came_from_an_archive_can_be_continued(workspace, owner, chat, model):
    async with (await workspace.engine()).transaction() as tx:
        opened = await Chat.load(tx, UUID(chat))
        await opened.append(uuid4(), opened.head.creator, [TextPart(text="Go")], prompt=True)
        answer = await opened.append(uuid4(), AGENT, [TextPart(text="Half ")])
        answer.message.status = "stopped"
        answer.save()
        await opened.save()
    model.reply("and whole.")
    await owner.command("turn.continue", chat_id=chat, message_id=str(answer.message.id))
    assert said(await owner.settled(chat)) == ["Go", "Half and whole."]


async def test_a_viewer_cannot_stop_a_turn(owner, editor, project, chat, model):
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    model.reply(Hold())
    await owner.say(chat, "Go")
    with pytest.raises(Refused, match="editor role"):
        await editor.command("turn.stop", chat_id=chat)


async def test_a_running_tool_can_be_cancelled_alone(owner, editor, chat, model, outside, dialect):
    model.reply(look_up("tea"), look_up("milk"))
    outside.reply(hold := Hold())
    await owner.say(chat, "Go")
    await hold.reached()
    card = await Card.shown(owner, chat, "running")
    await card.cancel(editor)
    question, answer = await owner.settled(chat)
    assert (answer["status"], outcomes(answer)) == ("done", ["cancelled", "done"])
    assert cards(answer)[0]["by"]["name"] == editor.name
    await card.cancel(owner)
    assert await owner.messages(chat) == [question, answer]


async def test_a_stopped_turn_leaves_no_job(workspace, owner, chat, model):
    model.reply("Half", Hold())
    await owner.say(chat, "Go")
    await model.request(0)
    await owner.command("turn.stop", chat_id=chat)

    async def no_job():
        return not (
            workspace.held_jobs() or await workspace.sql("SELECT FROM pgqueuer WHERE entrypoint = 'turn'")
        )

    await until(no_job)
