import pytest

from plait_sync import presence
from plait_sync.frames import Announce, Peers, Unsubscribe
from tests.support.waiting import until
from tests.sync.inside import InnerNode, log_length
from tests.sync.line import Line


async def heard(line, client):
    """The next news of a client."""
    while True:
        for peer in (await line.next(Peers)).peers:
            if peer.client == client:
                return peer


async def present(account, doc):
    line = await Line.open(account, doc)
    peers = [peer for frame in await line.so_far() for peer in frame.peers]
    return {peer.client: (peer.person.name, peer.state) for peer in peers if peer.state}


async def test_p1_a_state_is_set_changed_and_removed(owner, viewer, doc):
    watcher, line = await Line.open(owner, doc), await Line.open(viewer, doc)
    for state in ('{"at":1}', '{"at":"😀"}', None):
        await line.send(Announce(doc, 7, state))
        assert (await heard(watcher, 7)).state == state


@pytest.mark.parametrize(
    "state", ["[]", "{", f'{{"a":"{"x" * 1500}"}}', f'{{"a":{"[" * 300}{"]" * 300}}}'], ids=len
)
async def test_p1_a_state_must_be_a_small_object(owner, doc, state):
    line = await Line.open(owner, doc)
    await line.send(Announce(doc, 7, state))
    assert await line.close_code() == 4400


async def test_p1_a_socket_has_sixteen_clients_and_only_where_it_subscribed(owner, editor, doc):
    outside, inside = await Line.open(editor), await Line.open(editor, doc)
    await outside.send(Announce(doc, 99, "{}"))
    for client in range(20):
        await inside.send(Announce(doc, client, "{}"))
    await outside.so_far()
    await inside.so_far()
    assert set(await present(owner, doc)) == set(range(16))


async def test_p2_the_last_state_of_everyone_in_a_crowd_arrives(owner, editor, doc):
    watcher, lines = await Line.open(owner, doc), [await Line.open(editor, doc) for _ in range(4)]
    seen = {}
    for state in ('{"at":1}', '{"at":2}'):
        for client in range(64):
            await lines[client % 4].send(Announce(doc, client, state))
        while seen != dict.fromkeys(range(64), state):
            seen |= {peer.client: peer.state for peer in (await watcher.next(Peers)).peers}


async def test_p2_an_entry_names_its_real_person_and_no_other_can_change_it(owner, editor, viewer, doc):
    first, second = await Line.open(owner, doc), await Line.open(editor, doc)
    await first.send(Announce(doc, 7, '{"name":"someone"}'))
    await heard(second, 7)
    for state in ('{"name":"taken"}', None):
        await second.send(Announce(doc, 7, state))
    await second.so_far()
    assert await present(viewer, doc) == {7: (owner.name, '{"name":"someone"}')}


@pytest.mark.parametrize("way", ["unsubscribes", "drops", "is removed"])
async def test_p3_a_state_goes_with_its_socket_and_is_never_stored(
    workspace, owner, editor, project, doc, way
):
    watcher, line = await Line.open(owner, doc), await Line.open(editor, doc)
    await line.send(Announce(doc, 7, "{}"))
    await heard(watcher, 7)
    if way == "unsubscribes":
        await line.send(Unsubscribe([doc]))
    elif way == "drops":
        line.socket.transport.abort()
    else:
        await owner.command("member.set", project_id=project, user=editor.name, role=None)
    assert (await heard(watcher, 7)).state is None
    assert (await present(owner, doc), await log_length(workspace, doc)) == ({}, 0)


async def test_p3_a_state_that_is_not_renewed_lapses(workspace, owner, doc, monkeypatch):
    monkeypatch.setattr(presence, "LIFETIME", 0.2)
    monkeypatch.setattr(presence, "RESERVED", 0)
    node = await InnerNode.start(workspace)
    line = await Line.open(owner, doc, url=node.url)
    await line.send(Announce(doc, 7, "{}"))
    while (await heard(line, 7)).state:
        pass
    await until(lambda: not node.engine.presence._seats)
