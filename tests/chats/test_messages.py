import asyncio
from uuid import UUID, uuid4

import pytest

from tests.support.account import Refused, records
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript, said


async def test_a_message_is_answered(owner, chat):
    id = await owner.say(chat, "Hello 😀")
    question, answer = await owner.settled(chat)
    assert (question["id"], question["role"], question["author"]) == (id, "user", owner.name)
    assert (answer["role"], answer["status"], answer["text"]) == ("assistant", "done", "You said: Hello 😀")


async def test_an_answer_streams_to_every_device_and_one_that_joins_late_sees_all_of_it(owner, chat, model):
    model.reply("Раз два ", hold := Hold(), "три 😀")
    early = await Transcript.open(owner, chat)
    await owner.say(chat, "Count")
    await early.shows(["Count", "Раз два "])
    late = await Transcript.open(owner, chat)
    await late.shows(["Count", "Раз два "])
    hold.release()
    for device in (early, late):
        await device.shows(["Count", "Раз два три 😀"])


async def test_m2_a_command_sent_twenty_times_at_once_takes_effect_once(owner, chat, model):
    id = str(uuid4())
    assert await asyncio.gather(*(owner.say(chat, "Once", id=id) for _ in range(20))) == [id] * 20
    assert said(await owner.settled(chat)) == ["Once", "You said: Once"]
    assert len(model.requests) == 1


async def test_m2_an_id_cannot_be_reused_for_another_body_or_by_another_person(workspace, owner):
    editor = await workspace.account("editor")
    chat = await owner.new_chat(await owner.new_project(editor=editor))
    id = await owner.say(chat, "Mine")
    for account, text in [(owner, "Changed"), (editor, "Mine")]:
        with pytest.raises(Refused, match="different command"):
            await account.say(chat, text, id=id)
    assert said(await owner.settled(chat)) == ["Mine", "You said: Mine"]


async def test_m3_a_refused_command_leaves_nothing_behind(owner, chat):
    id = str(uuid4())
    with pytest.raises(Refused, match="not in this chat's project"):
        selection = {"file_id": str(uuid4()), "text": "x", "spans": [[1, 0, 1]]}
        await owner.say(chat, "Rewrite", id=id, selection=selection)
    assert (await owner.ask(chat, "Again", id=id))["text"] == "You said: Again"


async def test_the_same_characters_of_a_draft_are_sent_once(owner, chat):
    doc = f"draft:{owner.id}:{chat}"
    await owner.ask(chat, "Hello", draft={"doc": doc, "spans": [[7, 0, 5]]})
    await owner.ask(chat, "Hello", draft={"doc": doc, "spans": [[7, 0, 2], [7, 2, 3]]})
    await owner.ask(chat, "Hello", draft={"doc": doc, "spans": [[7, 5, 5]]})
    assert said(await owner.messages(chat)) == ["Hello", "You said: Hello"] * 2


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [(" \n", 400, "empty"), ("я" * (128 * 1024 + 1), 413, "256 KB"), ("\ud83d", 400, "not valid")],
    ids=["blank", "too long", "half a character"],
)
async def test_a_bad_message_is_refused_with_its_cause(owner, chat, text, status, cause):
    with pytest.raises(Refused, match=cause) as refused:
        await owner.say(chat, text)
    assert refused.value.status == status
    assert await owner.messages(chat) == []


async def test_any_text_up_to_the_limit_arrives_as_typed(owner, chat, model):
    text = "\0'; DROP TABLE chats; <b>\r\n\ufeff".ljust(256 * 1024 - 2, "x")
    model.reply("Read.")
    await owner.ask(chat, text)
    assert said(await owner.messages(chat)) == [text, "Read."]
    assert model.requests[0].messages[-1].text == text


async def test_a_long_chat_is_kept_in_pages_and_read_in_order(owner, chat):
    for number in range(52):
        await owner.ask(chat, str(number))
    newest = await owner.call("GET", f"/api/chats/{chat}/messages")
    assert len(newest["messages"]) == 100
    expected = [text for number in range(52) for text in (str(number), f"You said: {number}")]
    assert said(await owner.messages(chat)) == expected
    device = await Transcript.open(owner, chat)
    await device.shows(expected)
    assert [len(records(page, "messages")) for _, page in sorted(device.pages.items())] == [100, 4]


async def test_the_title_is_the_first_line_and_then_a_generated_one(owner, chat, model):
    device = await owner.connect()
    index = await device.open(f"project:{owner.project}")
    model.reply(hold := Hold(), "Done.")
    await owner.say(chat, "  Plan a trip\nto the sea")
    await device.until(lambda: records(index, "chats")[chat]["title"] == "Plan a trip")
    assert records(index, "chats")[chat]["state"] == "working"
    hold.release()
    await device.until(lambda: records(index, "chats")[chat]["title"] == "Generated title")
    assert records(index, "chats")[chat] | {"state": "idle", "answered": 2} == records(index, "chats")[chat]


async def test_a_title_that_a_person_set_is_never_replaced(owner, chat, model):
    await owner.command("chat.rename", chat_id=chat, title="Mine")
    await owner.ask(chat, "One")
    await owner.ask(chat, "Two")
    index = await (await owner.connect()).open(f"project:{owner.project}")
    assert records(index, "chats")[chat]["title"] == "Mine"
    assert model.title_requests == []


async def test_pins_read_marks_and_the_archive_show_in_the_indexes(owner, chat):
    await owner.command("chat.pin", chat_id=chat, pinned=True)
    await owner.command("chat.read", chat_id=chat, number=4)
    await owner.command("chat.read", chat_id=chat, number=2)
    await owner.command("chat.archive", chat_id=chat, archived=True)
    device = await owner.connect()
    assert records(await device.open(f"person:{owner.id}"), "marks") == {chat: {"pinned": True, "read": 4}}
    assert records(await device.open(f"project:{owner.project}"), "chats")[chat]["archived"]


async def test_deleting_a_chat_stops_its_turn_and_closes_it_everywhere(workspace, owner, chat, model):
    model.reply("Working ", Hold())
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Go")
    await device.shows(["Go", "Working "])
    await owner.command("chat.delete", chat_id=chat)
    await model.requests[0].closed()
    await device.client.until(lambda: device.head.problem and device.pages[0].problem)
    assert await workspace.sql("SELECT FROM document_log WHERE doc LIKE $1", f"%{chat}%") == []
    with pytest.raises(Refused, match="does not exist"):
        await owner.say(chat, "Still there?")


async def test_a_message_cannot_take_the_id_that_stands_for_no_parent(owner, chat):
    with pytest.raises(Refused, match=r"400.*all zeros"):
        await owner.say(chat, "Hello", id=str(UUID(int=0)))
    assert await owner.messages(chat) == []
