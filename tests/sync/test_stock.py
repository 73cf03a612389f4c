"""`/yjs`, with the y-websocket package as its client."""

import asyncio
import json
from pathlib import Path
from subprocess import PIPE

import pytest
from websockets import ConnectionClosed, InvalidStatus

from plait_sync.frames import Announce, Peers
from tests.gate import forge
from tests.support.waiting import until
from tests.sync.inside import locked, stored_text
from tests.sync.line import Line, dial

STEP_1, STEP_2, UPDATE, AWARENESS = b"\0\0", b"\0\1", b"\0\2", b"\1"


def base_url(account):
    return account.workspace.sync_url.replace("/sync", "/yjs")


class StockEditor:
    @classmethod
    async def start(cls, account, file):
        self, script = cls(), Path(__file__).with_name("stock_editor.mjs")
        arguments = (script, base_url(account), file, account.token)
        self._process = await asyncio.create_subprocess_exec("node", *arguments, stdin=PIPE, stdout=PIPE)
        account.workspace.cleanup.push_async_callback(self._process.communicate, b"")
        account.workspace.cleanup.callback(self._process.stdin.close)
        return self

    async def __call__(self, *request):
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        return json.loads(await self._process.stdout.readline())

    async def until(self, question, condition=bool):
        async def holds():
            return condition(answer := await self(question)) and [answer]

        return (await until(holds))[0]


async def by_hand(account, file):
    """A socket that has had the server's steps 2 and 1."""
    socket = await dial(account.workspace, f"{base_url(account)}/{file}?token={account.token}")
    await socket.send(STEP_1 + forge.string(b"\0"))
    assert [(await socket.recv())[:2] for _ in range(2)] == [STEP_2, STEP_1]
    return socket


async def test_y1_an_editor_edits_goes_offline_and_returns_with_a_backlog(owner, editor, file, doc):
    native = await (await owner.connect()).open(doc)
    native.text.append("Привет 😀")
    stock = await StockEditor.start(editor, file)
    await stock.until("text", lambda text: text == "Привет 😀")
    await stock("insert", 9, " 漢字")
    await until(lambda: str(native.text) == "Привет 😀 漢字")

    await stock("disconnect")
    await stock("delete", 7, 3)
    for number in range(200):
        await stock("insert", len(await stock("text")), f" {number}")
    native.text.splice(0, 0, "Meanwhile. ")
    await stock("connectAndType", " live")
    expected = f"Meanwhile. Привет 漢字 {' '.join(map(str, range(200)))} live"
    await stock.until("text", lambda text: text == expected)
    await until(lambda: str(native.text) == expected)
    assert (await owner.file_text(file), await stock("closed")) == (expected, None)


async def test_y1_an_update_comes_back_only_once_it_is_committed(workspace, owner, file, doc, author):
    socket = await by_hand(owner, file)
    async with locked(workspace, doc):
        await socket.send(UPDATE + forge.string(author.splice(0, 0, "held")))
        await socket.send(b"\3")
        assert await socket.recv() == AWARENESS + forge.string(b"\0")
    assert (await socket.recv()).startswith(UPDATE)
    assert await stored_text(workspace, doc) == "held"


async def test_y2_an_update_after_a_gap_gets_step_1(owner, file, author):
    socket = await by_hand(owner, file)
    author.splice(0, 0, "unsent")
    await socket.send(UPDATE + forge.string(author.splice(6, 6, "!")))
    assert await socket.recv() == STEP_1 + forge.string(b"\0")


async def test_y2_a_viewer_reads_and_is_closed_with_4403_on_writing(owner, viewer, file):
    await owner.request("PUT", f"/api/files/{file}/content", data=b"Read me")
    stock = await StockEditor.start(viewer, file)
    await stock.until("text", lambda text: text == "Read me")
    await stock("insert", 0, "No. ")
    assert await stock.until("closed") == {
        "code": 4403,
        "reason": "You may read this document but not edit it.",
    }
    assert await owner.file_text(file) == "Read me"


async def test_y2_a_removed_member_is_closed_with_4403_and_stays_out(workspace, owner, editor, project, file):
    socket = await by_hand(editor, file)
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    with pytest.raises(ConnectionClosed, match=r"4403.*do not have access"):
        await socket.recv()
    with pytest.raises(ConnectionClosed, match="4403"):
        await by_hand(editor, file)


async def test_y3_awareness_goes_both_ways_under_the_names_that_the_server_knows(owner, editor, file, doc):
    native = await (await owner.connect()).open(doc)
    native.announce({"user": {"name": "false", "color": "red"}})
    stock = await StockEditor.start(editor, file)
    theirs, ours = await stock("client"), str(native.doc.client_id)
    states = await stock.until("states", lambda states: ours in states)
    assert states[ours] == {"user": {"name": owner.name, "color": "red"}}

    await stock("announce", {"cursor": 3})
    await until(lambda: theirs in native.peers and native.peers[theirs].state == '{"cursor":3}')
    assert [native.peers[client].person.name for client in (theirs, int(ours))] == [editor.name, owner.name]

    clock = native.peers[theirs].clock
    await stock("drop")
    await until(lambda: theirs in native.peers and native.peers[theirs].clock > clock)
    native.announce(None)
    await stock.until("states", lambda states: ours not in states)
    await stock("disconnect")
    await until(lambda: not native.peers)


async def test_y3_a_late_echo_does_not_bring_back_someone_who_left(owner, editor, file, doc):
    socket, line = await by_hand(editor, file), await Line.open(owner, doc)
    await line.send(Announce(doc, 7, "{}"))
    echo = await socket.recv()
    await line.next(Peers)
    await line.send(Announce(doc, 7, None))
    await line.next(Peers)
    await socket.send(echo)
    await socket.send(AWARENESS + forge.string(forge.numbers(1, 8, 1) + forge.string("{}")))
    assert [peer.client for peer in (await line.next(Peers)).peers] == [8]


async def test_the_token_is_never_logged(workspace, owner, file):
    for data in (b"\0\2\xff", "text", UPDATE + forge.string(b"\1\1")):
        socket = await by_hand(owner, file)
        await socket.send(data)
        await socket.wait_closed()
    for path, status in [
        (f"/yjs/{file}?token={owner.token}x", "401"),
        (f"/other?token={owner.token}", "404"),
    ]:
        with pytest.raises(InvalidStatus, match=status):
            await dial(workspace, workspace.sync_url.replace("/sync", path))
    await owner.request("GET", f"/yjs/{file}?token={owner.token}")
    assert owner.token not in workspace.log
