import pytest

from tests.support.account import Refused, records
from tests.support.scripted_model import Hold, ToolCall
from tests.support.transcript import Transcript, said, statuses

FIRST_BRANCH = ["One", "You said: One", "Two", "You said: Two"]


@pytest.fixture
async def ids(owner, chat):
    for text in ("One", "Two"):
        await owner.ask(chat, text)
    return [message["id"] for message in await owner.messages(chat)]


async def forks(account, chat):
    found = records((await Transcript.open(account, chat)).head, "forks")
    return {parent: [child["id"] for child in fork["children"]] for parent, fork in found.items()}


async def test_an_edit_continues_from_there_on_every_device_and_the_old_branch_stays(owner, chat, model, ids):
    device = await Transcript.open(owner, chat)
    edit = await owner.command("message.edit", chat_id=chat, message_id=ids[0], text="Uno", leaf=ids[-1])
    await device.shows(["Uno", "You said: Uno"])
    await owner.settled(chat)
    assert [message.text for message in model.requests[-1].messages] == ["Uno"]
    assert await forks(owner, chat) == {"root": [ids[0], edit]}
    await owner.command("chat.switch", chat_id=chat, message_id=ids[0])
    await device.shows(FIRST_BRANCH)
    await owner.ask(chat, "Three")
    assert [message.text for message in model.requests[-1].messages] == [*FIRST_BRANCH, "Three"]


async def test_a_regenerated_answer_replaces_the_old_one_and_its_files_stay(owner, chat, model):
    model.reply(ToolCall("create_file", {"path": "a.md", "content": "Made."}))
    old = await owner.ask(chat, "Go")
    model.reply("Another.")
    await owner.command("answer.regenerate", chat_id=chat, message_id=old["id"], leaf=old["id"])
    question, new = await owner.settled(chat)
    assert (new["text"], len(model.requests[-1].messages)) == ("Another.", 1)
    assert await forks(owner, chat) == {question["id"]: [old["id"], new["id"]]}
    assert await owner.file_text(old["changes"][0]["file"]) == "Made."


async def test_a_message_sent_as_a_regeneration_begins_stays_on_the_new_branch(owner, chat, model, ids):
    model.reply(hold := Hold())
    await owner.command("answer.regenerate", chat_id=chat, message_id=ids[1], leaf=ids[-1])
    await hold.reached()
    await owner.say(chat, "Wait")
    messages = await owner.settled(chat)
    assert said(messages) == ["One", "", "Wait", "You said: One\n\nWait"]
    assert statuses(messages)[1] == "interrupted"


async def test_an_edit_or_regeneration_is_refused_once_the_chat_has_moved_on(owner, chat, ids):
    await owner.ask(chat, "Three")
    with pytest.raises(Refused, match="moved on"):
        await owner.command("message.edit", chat_id=chat, message_id=ids[0], text="Uno", leaf=ids[-1])
    with pytest.raises(Refused, match="moved on"):
        await owner.command("answer.regenerate", chat_id=chat, message_id=ids[-1], leaf=ids[-1])
    assert len(await owner.messages(chat)) == 6


async def test_branches_stay_put_while_a_turn_runs(owner, chat, model, ids):
    model.reply("Working", Hold())
    await owner.say(chat, "Three")
    leaf = (await owner.last(chat, lambda answer: answer["text"] == "Working"))["id"]
    for type, fields in [
        ("message.edit", {"message_id": ids[0], "text": "Uno", "leaf": leaf}),
        ("answer.regenerate", {"message_id": ids[1], "leaf": leaf}),
        ("chat.switch", {"message_id": ids[0]}),
        ("turn.continue", {"message_id": leaf}),
    ]:
        with pytest.raises(Refused, match="is working"):
            await owner.command(type, chat_id=chat, **fields)


async def test_only_ones_own_message_is_edited_and_only_an_answer_regenerated(workspace, owner):
    editor = await workspace.account("editor")
    chat = await owner.new_chat(await owner.new_project(editor=editor))
    question = await owner.say(chat, "Mine")
    leaf = (await owner.settled(chat))[-1]["id"]
    for account, id in [(editor, question), (owner, leaf)]:
        with pytest.raises(Refused, match="Only its author"):
            await account.command("message.edit", chat_id=chat, message_id=id, text="No", leaf=leaf)
    with pytest.raises(Refused, match="Only an answer"):
        await owner.command("answer.regenerate", chat_id=chat, message_id=question, leaf=leaf)
    with pytest.raises(Refused, match="no longer in this chat"):
        await owner.command("chat.switch", chat_id=await owner.new_chat(), message_id=question)
