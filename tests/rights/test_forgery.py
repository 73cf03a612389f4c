"""Presence names are covered by rule P2 in tests/sync, and other people's drafts by the table."""

from uuid import uuid4

import pytest
from pycrdt import Doc, Map

from plait_sync.client_ids import fresh_client_id
from plait_sync.frames import Rejected, Saved
from tests.gate.peers import PycrdtPeer
from tests.support.account import Refused
from tests.support.tool_cards import Card, order
from tests.sync.line import Line


@pytest.mark.parametrize("field", ["author", "role", "person", "by"])
async def test_a_command_cannot_say_whom_it_is_from(owner, editor, chat, field):
    with pytest.raises(Refused, match="unknown field"):
        await editor.say(chat, "Hello", **{field: {"id": owner.id, "name": owner.name}})
    assert await owner.messages(chat) == []


async def test_only_its_author_changes_a_message_and_nobody_changes_an_answer(owner, editor, chat, model):
    model.reply("Hello.")
    await owner.ask(chat, "Hi")
    before = await owner.messages(chat)
    for message in before:
        with pytest.raises(Refused, match="Only its author"):
            await editor.command(
                "message.edit", chat_id=chat, message_id=message["id"], text="Forged", leaf=before[-1]["id"]
            )
        with pytest.raises(Refused):
            await editor.say(chat, "Forged", id=message["id"])
    assert await owner.messages(chat) == before


async def test_an_approval_cannot_be_written_into_a_page_and_names_who_gave_it(
    workspace, owner, editor, chat, model
):
    model.reply(order())
    model.reply("Ordered.")
    await owner.say(chat, "Order tea")
    card = await Card.shown(owner, chat, "approval")
    forged = Doc()
    forged.get("messages", type=Map)[str(uuid4())] = "{}"
    for doc in (f"page:{chat}:0", f"chat:{chat}"):
        assert isinstance(await (await Line.open(editor, doc)).edit(doc, forged.get_update()), Rejected)
    assert workspace.outside.effects == []
    await card.decide(editor)
    assert (await owner.settled(chat))[-1]["parts"][card.parts[0]]["by"] == {
        "id": editor.id,
        "name": editor.name,
    }


async def test_a_version_names_who_sent_its_edits_whatever_client_id_they_used(owner, editor, project):
    file, replica = await owner.new_file(project=project), PycrdtPeer(fresh_client_id())
    for account in (owner, editor):
        line = await Line.open(account, f"file:{file}")
        assert isinstance(await line.edit(f"file:{file}", replica.splice(0, 0, account.name)), Saved)
        assert (await owner.call("GET", f"/api/files/{file}/versions"))[0]["authors"] == [account.name]


async def test_a_version_names_someone_who_only_deleted(owner, editor, project):
    file = await owner.new_file(text="Keep this", project=project)
    device = await editor.connect()
    (await device.open(f"file:{file}")).text.splice(0, 4, "")
    await device.settled()
    assert (await owner.call("GET", f"/api/files/{file}/versions"))[0]["authors"] == [editor.name]


async def test_nobody_takes_the_agents_name(workspace):
    administrator = await workspace.account("administrator", admin=True)
    token = (await administrator.call("POST", "/api/invitations", {}))["token"]
    with pytest.raises(Refused, match="Choose another name"):
        await administrator.call(
            "POST",
            "/api/invitations/register",
            {"token": token, "name": " ＰLAIT", "password": "long enough"},
        )
