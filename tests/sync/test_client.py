"""The Python client."""

import asyncio
from uuid import uuid4

import pytest

from plait_sync.client import Client
from plait_sync.gate import MAX_UPDATE_BYTES
from plait_sync.problems import Refusal
from tests.device.wire import Wire
from tests.support.account import records
from tests.support.waiting import until
from tests.sync.inside import InnerNode, stored_text


@pytest.fixture
async def wire(workspace):
    wire = await Wire.start(workspace.url)
    workspace.cleanup.push_async_callback(wire.close)
    return wire


@pytest.fixture
async def device(editor, wire):
    return await editor.connect(wire.url.replace("http", "ws") + "/sync")


async def unplug(wire, device):
    wire.unplug()
    await until(lambda: not device.is_online)


async def test_work_done_offline_arrives_once_and_in_order(owner, project, file, doc, wire, device):
    replica, chat = await device.open(doc), str(uuid4())
    replica.text.append("one two")
    await device.settled()
    await unplug(wire, device)
    replica.text.splice(0, 4, "")
    replica.text.append(" three")
    done = [device.send({"type": "chat.create", "chat_id": chat, "project_id": project})]
    done += [device.send({"type": "chat.rename", "chat_id": chat, "title": title}) for title in "abc"]
    await owner.request("PUT", f"/api/files/{file}/content", data=b"zero one two")
    assert not replica.is_saved
    wire.plug_in()
    await asyncio.gather(*done, device.settled())
    assert str(replica.text) == await owner.file_text(file) == "zero two three"
    assert records(await device.open(f"project:{project}"), "chats")[chat]["title"] == "c"


@pytest.mark.parametrize("kind", ["edit", "update", "saved"])
async def test_e3_an_edit_is_sent_again_until_it_is_saved(owner, file, doc, wire, device, kind):
    replica = await device.open(doc)
    lost = wire.lose_next(kind)
    replica.text.append("once")
    await device.settled()
    assert lost and await owner.file_text(file) == "once"


async def test_r4_a_device_gives_back_what_a_restored_server_lacks(workspace, editor, doc, wire, device):
    replica = await device.open(doc)
    replica.text.append("kept on the device")
    await device.settled()
    await unplug(wire, device)
    await workspace.sql("DELETE FROM document_log WHERE doc = $1", doc)
    await workspace.sql("UPDATE documents SET position = 0 WHERE id = $1", doc)
    wire._upstream = (await InnerNode.start(workspace)).url.removesuffix("/sync")
    wire.plug_in()
    await device.until(lambda: replica.is_synced and replica.is_saved)
    assert await stored_text(workspace, doc) == "kept on the device"


async def test_e4_a_device_sends_what_its_edit_builds_on(owner, file, doc, device, author):
    replica = await device.open(doc)
    replica._apply(replica.doc.apply_update, author.splice(0, 0, "never sent, "))
    replica.text.append("then typed")
    await device.settled()
    assert await owner.file_text(file) == "never sent, then typed"


async def test_e5_refused_edits_come_back_and_the_replica_starts_again(
    owner, editor, project, file, doc, wire, device
):
    replica = await device.open(doc)
    replica.text.append("saved")
    await device.settled()
    await unplug(wire, device)
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    replica.text.append(", refused")
    replica.text.append(" and built on")
    wire.plug_in()
    await device.until(lambda: device.returned and replica.is_synced)
    ((_, text, problem, _),) = device.returned
    assert (text, problem.code) == ("saved, refused and built on", "forbidden")
    assert (str(replica.text), replica.writable, await owner.file_text(file)) == ("saved", False, "saved")


async def test_e5_an_edit_over_the_limit_comes_back(owner, file, doc, device):
    replica = await device.open(doc)
    replica.text.append("x" * (MAX_UPDATE_BYTES + 2**21))
    await device.until(lambda: device.returned and replica.is_synced)
    assert (len(device.returned[0].text), device.returned[0].problem.code) == (10 * 2**20, "too_large")
    replica.text.append("small")
    await device.settled()
    assert await owner.file_text(file) == "small"


async def test_e6_every_replica_writes_under_its_own_id(viewer, doc):
    devices = [await viewer.connect() for _ in range(3)]
    ids = [(await device.open(doc)).doc.client_id for device in devices]
    replica = devices[0].replicas[doc]
    replica.text.append("refused")
    await devices[0].settled()
    ids.append(replica.doc.client_id)
    assert len(set(ids)) == 4 and max(ids) < 2**32


async def test_r7_removal_drops_the_replica_and_returns_what_was_unsaved(
    owner, editor, project, doc, wire, device
):
    replica = await device.open(doc)
    await unplug(wire, device)
    replica.text.append("unsaved")
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    wire.plug_in()
    await device.settled()
    assert str(replica.text) == ""
    replica.text.append("typed after")
    await device.settled()
    assert [returned.text for returned in device.returned] == ["unsaved", "typed after"]
    with pytest.raises(Refusal, match="do not have access"):
        await device.open(doc)


async def test_a_refused_command_raises_and_its_lane_goes_on(project, device):
    refused = device.send({"type": "chat.rename", "chat_id": str(uuid4()), "title": "Nowhere"})
    await device.send({"type": "chat.create", "chat_id": str(uuid4()), "project_id": project})
    assert refused.exception().code == "not_found"


async def test_c3_a_signed_out_client_stops_and_says_why(editor, doc, device):
    replica = await device.open(doc)
    await editor.call("DELETE", "/api/session")
    replica.text.append("kept")
    with pytest.raises(Refusal) as refused:
        await device.settled()
    assert refused.value.code == "signed_out"
    with pytest.raises(Refusal):
        await device.send({"type": "project.create", "project_id": str(uuid4()), "name": "Late"})
    assert (str(replica.text), replica.is_saved) == ("kept", False)


async def test_a_wrong_address_is_an_error_and_not_an_endless_wait(workspace, owner):
    for url, cause in [(f"{workspace.sync_url}/wrong", "404"), (f"{workspace.url}/sync", "isn't ws or wss")]:
        async with Client(url, owner.token) as client:
            with pytest.raises(Refusal, match=cause):
                await client.open("site")
