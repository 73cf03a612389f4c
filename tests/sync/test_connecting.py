import asyncio
import time
from contextlib import suppress

import msgspec
import pytest
from websockets import ConnectionClosed, InvalidStatus

from plait.accounts.origins import COOKIE
from plait_sync import door, frames, wire
from plait_sync.frames import Interest, Person, Ping, Pong, Subscribe, Synced, Welcome
from tests.support.waiting import until
from tests.sync.inside import InnerNode, locked
from tests.sync.line import Line, dial


async def test_c1_a_device_signs_in_by_header_query_or_cookie(workspace, owner):
    for query, headers in [
        ("", {"authorization": f"Bearer {owner.token}"}),
        (f"?token={owner.token}", {}),
        ("", {"cookie": f"{COOKIE}={owner.token}", "origin": workspace.url}),
    ]:
        line = Line(await dial(workspace, workspace.sync_url + query, additional_headers=headers))
        assert (await line.next(Welcome)).person.id == owner.id


async def test_c1_a_cookie_counts_only_with_the_exact_origin(workspace, owner):
    cookie = {"cookie": f"{COOKIE}={owner.token}"}
    for origin in [None, "null", "http://127.0.0.1", f"{workspace.url}0", workspace.url.replace("p:", "ps:")]:
        with pytest.raises(InvalidStatus, match="403"):
            await dial(workspace, workspace.sync_url, additional_headers=cookie, origin=origin)


async def test_c2_the_first_frame_names_the_person_and_the_time(owner):
    before = time.time()
    (welcome,) = (await Line.open(owner)).received
    assert welcome.person == Person(owner.id, owner.name)
    assert before <= welcome.time <= time.time()


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"\xc1", 4400),
        ("text", 4400),
        (msgspec.msgpack.encode({"type": "saved", "doc": "site", "seq": 1}), 4400),
        (frames.encode(Subscribe([Interest("../site")])), 4400),
        (bytes(frames.MAX_FRAME_BYTES + 1), 1009),
    ],
    ids=["not MessagePack", "text", "a server's frame", "bad id", "too large"],
)
async def test_c3_a_bad_frame_closes_its_socket_and_no_other(owner, data, code):
    bystander, line = await Line.open(owner), await Line.open(owner)
    with suppress(ConnectionClosed):
        await line.socket.send(data)
    assert await line.close_code() == code
    assert await bystander.so_far() == []


async def test_c3_a_stranger_and_another_version_are_told_so(workspace, owner):
    for query, code in [("", 4401), ("?token=wrong", 4401), (f"?token={owner.token}&protocol=0", 4426)]:
        line = Line(await dial(workspace, workspace.sync_url + query))
        assert (await line.close_code(), line.received) == (code, [])


async def test_c3_signing_out_closes_the_sockets_of_that_token_only(workspace, owner):
    leaving = await Line.open(owner)
    token = (await owner.call("POST", "/api/tokens", {"name": "other"}))["token"]
    staying = Line(await dial(workspace, f"{workspace.sync_url}?token={token}"))
    await staying.next(Welcome)
    await owner.call("DELETE", "/api/session")
    assert await leaving.close_code() == 4401
    assert isinstance(await staying.subscribe(f"person:{owner.id}"), Synced)


async def test_c3_a_server_that_cannot_reach_its_database_says_to_try_later(workspace, owner):
    node = await InnerNode.start(workspace)
    line = await Line.open(owner, url=node.url)
    node.engine.pool.terminate()
    await line.send(Subscribe([Interest(f"person:{owner.id}")]))
    assert await line.close_code() == 1013


async def test_a_frame_may_arrive_in_fragments(owner):
    line, data = await Line.open(owner), frames.encode(Subscribe([Interest(f"person:{owner.id}")]))
    await line.socket.send([data[:3], data[3:9], data[9:]])
    assert (await line.next(Synced)).doc == f"person:{owner.id}"


async def test_c4_ping_gets_pong_while_an_edit_waits(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    async with locked(workspace, doc):
        await line.post(doc, author.splice(0, 0, "waits"))
        before = time.time()
        await line.send(Ping())
        assert before <= (await line.next(Pong)).time <= time.time()


async def test_c4_a_silent_socket_is_dropped_unless_it_answers_pings(workspace, owner, monkeypatch):
    node = await InnerNode.start(workspace)
    idle, asleep = await Line.open(owner, url=node.url), await Line.open(owner, url=node.url)
    asleep.socket.transport.pause_reading()
    monkeypatch.setattr(door, "_ROUND_SECONDS", 0.2)
    workspace.cleanup.callback(asyncio.create_task(node.door.run()).cancel)
    await until(lambda: len(node.door.sockets) == 1)
    assert await idle.so_far() == []


async def test_c5_a_document_larger_than_the_limit_still_opens(workspace, owner, doc, author, monkeypatch):
    monkeypatch.setattr(wire, "MAX_UNSENT_BYTES", 2**16)
    await (await Line.open(owner, doc)).edit(doc, author.splice(0, 0, "x" * 8_000_000))
    node = await InnerNode.start(workspace)
    line = await Line.open(owner, url=node.url)
    line.socket.transport.pause_reading()
    await line.send(Subscribe([Interest(doc)]))
    await until(lambda: node.unsent_bytes > 2**16)
    before = node.unsent_bytes
    await line.send(Ping())
    await until(lambda: node.unsent_bytes != before)
    line.socket.transport.resume_reading()
    await line.next(Pong)
    assert len(line.text(doc)) == 8_000_000


async def test_a_closed_socket_leaves_nothing_in_memory(workspace, owner, doc, author):
    node = await InnerNode.start(workspace)
    engine, line = node.engine, await Line.open(owner, doc, f"person:{owner.id}", url=node.url)
    async with locked(workspace, doc):
        await line.post(doc, author.splice(0, 0, "last words"))
        await line.so_far()
        await line.send(Subscribe([Interest(doc)] * 1000))
        line.socket.transport.abort()
        await until(lambda: not node.door.sockets)
    await until(lambda: not engine.hub.rooms)
    assert (engine.rights_watchers, engine.committer.held_bytes) == ({}, 0)
