import pytest

from plait_sync.frames import Closed, Update
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import outcomes
from tests.sync.line import Line

WRITE = ToolCall("create_file", {"path": "/made.md", "content": "Made."})


async def set_role(owner, project, member, role):
    await owner.command("member.set", project_id=project, user=member.name, role=role)


async def assert_refused_for(member, owner, project, chat):
    answer = (await owner.settled(chat))[-1]
    assert (answer["status"], answer["cause"]["kind"], outcomes(answer)) == (
        "failed",
        "rights",
        ["cancelled"],
    )
    assert member.name in answer["cause"]["message"]
    assert await owner.files(project) == {}


async def test_someone_removed_during_a_stream_gets_no_more_and_the_agent_stops_acting_for_them(
    owner, editor, project, chat, model
):
    model.reply("Before. ", hold := Hold(), "Afterwards.", WRITE)
    await editor.say(chat, "Go")
    await owner.last(chat, lambda answer: "Before" in answer["text"])
    docs = {f"project:{project}", f"chat:{chat}", f"page:{chat}:0"}
    line = await Line.open(editor, *docs)
    await set_role(owner, project, editor, None)
    assert {frame.doc for frame in await line.so_far() if isinstance(frame, Closed)} == docs
    hold.release()
    await assert_refused_for(editor, owner, project, chat)
    assert "Afterwards" in (await owner.messages(chat))[-1]["text"]
    assert not [frame for frame in await line.so_far() if isinstance(frame, Update)]


async def test_the_agent_stops_acting_for_a_disabled_account(workspace, owner, editor, project, chat, model):
    model.reply(hold := Hold(), WRITE)
    await editor.say(chat, "Go")
    await hold.reached()
    administrator = await workspace.account("administrator", admin=True)
    await administrator.call("PATCH", f"/api/admin/people/{editor.id}", {"disabled": True})
    hold.release()
    await assert_refused_for(editor, owner, project, chat)


@pytest.mark.parametrize("editor_is_first", [True, False])
async def test_answering_several_the_agent_has_the_rights_that_all_have(
    owner, editor, project, chat, model, editor_is_first
):
    for person in (editor, owner) if editor_is_first else (owner, editor):
        model.reply("Working. ", hold := Hold(), WRITE)
        await person.say(chat, "Go")
        await hold.reached()
    await set_role(owner, project, editor, "viewer")
    hold.release()
    await assert_refused_for(editor, owner, project, chat)

    model.reply(WRITE)
    model.reply("Done.")
    assert (await owner.ask(chat, "Now for me alone"))["status"] == "done"
    assert [entry["path"] for entry in (await owner.files(project)).values()] == ["made.md"]
