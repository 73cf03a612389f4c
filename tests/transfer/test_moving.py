import json
from uuid import UUID, uuid4

import pytest

from plait.chats.chat import Chat
from plait.chats.shape import SummaryPart
from plait_sync.client_ids import fresh_client_id
from plait_sync.frames import Closed, Saved
from tests.gate.peers import PycrdtPeer
from tests.support.account import Refused
from tests.support.scripted_model import Hold, Think, ToolCall
from tests.support.transcript import cards, said
from tests.sync.line import Line
from tests.transfer.exports import index, move, preview

FACT = "Allergic to hazelnuts"


@pytest.fixture
async def private_chat(workspace, owner, chat, model):
    """Personal memory is in its reasoning, a call, a result and a summary, and in nothing that was said."""
    model.reply(Think("They avoid hazelnuts."), ToolCall("remember", {"where": "personal", "text": FACT}))
    model.reply(ToolCall("read_file", {"path": "/Memory/Personal.md"}))
    model.reply("Noted.")
    asked = await owner.say(chat, "Plan a lunch")
    await owner.settled(chat)
    async with (await workspace.engine()).transaction() as tx:
        opened = await Chat.load(tx, UUID(chat))
        answer = await opened.post(opened.head.leaf)
        answer.add(SummaryPart(text="No hazelnuts for them.", message=UUID(asked), part=0))
    await owner.ask(chat, "Thanks")
    assert "No hazelnuts" in model.requests[-1].messages[0].text
    return chat


async def test_a_moved_chat_leaves_personal_memory_behind_by_default(
    owner, editor, project, private_chat, model
):
    await move(owner, private_chat, project)
    await editor.ask(private_chat, "What now?")
    request = model.requests[-1]
    assert "Plan a lunch" in request.messages[0].text and request.messages[0].signed[0][0] == owner.name
    page = await (await editor.connect()).open(f"page:{private_chat}:0")
    archive = await editor.request("GET", f"/api/projects/{project}/export")
    for seen in (json.dumps(request.body).encode(), page.doc.get_update(), archive._body):
        assert b"Noted." in seen and b"hazelnuts" not in seen
    answer = (await editor.messages(private_chat))[1]
    assert answer["changes"] == [] and [card["name"] for card in cards(answer)] == ["remember", "read_file"]


async def test_whatever_a_moved_chat_keeps_was_in_the_preview(owner, editor, project, private_chat, model):
    shown = await preview(owner, private_chat, project)
    assert (shown["readers"], shown["has_memory"]) == (sorted([owner.name, editor.name]), True)
    assert shown["staying"] == ["Memory/Personal.md"]
    telling = [(it["kind"], it["quotes_memory"]) for it in shown["passages"] if "hazelnuts" in it["text"]]
    assert telling == [("reasoning", False), ("tool", True), ("tool", True), ("summary", False)]
    await move(owner, private_chat, project, keep_workings=True)
    await editor.ask(private_chat, "What now?")
    assert "hazelnuts" not in model.requests[-1].system
    everything = "\n".join(it["text"] for it in shown["passages"])
    for message in (await editor.messages(private_chat))[:-2]:
        for part in message["parts"]:
            assert all(part.get(field, "") in everything for field in ("text", "arguments", "result"))


async def test_the_preview_marks_a_file_that_once_quoted_personal_memory(owner, project, chat):
    await owner.new_file("Memory/Personal.md", f"- {FACT}")
    files = [await owner.attachment("menu.txt", b"Soup"), await owner.attachment("me.txt", FACT.encode())]
    await owner.ask(chat, "Look", attachments=files)
    await owner.request("PUT", f"/api/files/{files[1]['file_id']}/content", data=b"Nothing")
    shown = (await preview(owner, chat, project))["files"]
    assert [(it["path"], it["quotes_memory"]) for it in shown] == [
        ("Chats/Look/me.txt", True),
        ("Chats/Look/menu.txt", False),
    ]


async def test_a_move_is_refused_once_the_preview_is_out_of_date_or_while_the_agent_works(
    owner, viewer, project, chat, model
):
    attachment = await owner.attachment("notes.txt", b"One")
    await owner.ask(chat, "Hello", attachments=[attachment])
    await owner.command("chat.rename", chat_id=chat, title="Moving")
    for change in (
        lambda: owner.ask(chat, "More"),
        lambda: owner.request("PUT", f"/api/files/{attachment['file_id']}/content", data=b"Two"),
        lambda: owner.command("member.set", project_id=project, user=viewer.name, role="viewer"),
    ):
        seen = (await preview(owner, chat, project))["seen"]
        await change()
        with pytest.raises(Refused, match="have changed"):
            await owner.command("chat.move", chat_id=chat, project_id=project, seen=seen)
    with pytest.raises(Refused, match="403"):
        await preview(viewer, await viewer.new_chat(), project)
    model.reply(hold := Hold(), "Late")
    await owner.say(chat, "Wait")
    await hold.reached()
    with pytest.raises(Refused, match="agent is working"):
        await move(owner, chat, project)


async def test_files_sockets_and_rights_follow_a_chat(workspace, owner, editor, model):
    stayer = await workspace.account("editor")
    source, target = await owner.new_project(editor=editor), await owner.new_project(viewer=stayer)
    await owner.command("member.set", project_id=source, user=stayer.name, role="editor")
    chat, other = await owner.new_chat(source), await editor.new_chat(source)
    going, staying = (
        await owner.attachment("going.txt", b"Goes"),
        await owner.attachment("left.txt", b"Confidential"),
    )
    model.reply("Done.")
    await owner.ask(chat, "Work", attachments=[going, staying])
    await owner.command("file.move", file_id=staying["file_id"], folder_id=None)
    folder = next(id for id, it in (await owner.files(source)).items() if it["path"] == "Chats/Work")
    await editor.command("chat.attach_folder", chat_id=other, folder_id=folder, access="write")
    await owner.command(
        "file.create", file_id=str(uuid4()), project_id=target, path="Chats/Work", kind="folder"
    )
    docs = [f"chat:{chat}", f"page:{chat}:0", f"file:{going['file_id']}"]
    leaving, demoted = await Line.open(editor), await Line.open(stayer)
    for doc in docs:
        await leaving.subscribe(doc)
    assert (await demoted.subscribe(docs[2])).writable

    await move(owner, chat, target)
    assert {(await leaving.next(Closed)).doc for _ in docs} == set(docs)
    assert not isinstance(await demoted.edit(docs[2], PycrdtPeer(fresh_client_id()).splice(0, 0, "x")), Saved)
    assert (list(await index(owner, "chats", source)), list(await index(owner, "chats", target))) == (
        [other],
        [chat],
    )
    assert (await owner.files(target))[going["file_id"]]["path"] == "Chats/Work 2/going.txt"
    assert going["file_id"] not in await owner.files(source)
    assert await stayer.file_text(going["file_id"]) == "Goes"
    with pytest.raises(Refused, match="404"):
        await editor.messages(chat)

    model.reply(ToolCall("read_file", {"path": "going.txt"}))
    model.reply("Read.")
    assert cards(await owner.ask(chat, "Read it"))[0]["result"].endswith("Goes")
    assert "Confidential" not in json.dumps(model.requests[-1].body)
    assert said(await owner.messages(chat))[0].startswith("[Attached, but not in this project: left.txt]")
    await editor.ask(other, "Hello")
    assert "Attached folder" not in model.requests[-1].messages[-1].text
