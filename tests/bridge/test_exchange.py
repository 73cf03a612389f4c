"""The server's side of sync in one round trip."""

import io
import json
from uuid import uuid4

import msgspec
import pytest

from plait_bridge import exchange
from plait_sync import frames
from plait_sync.client_ids import fresh_client_id
from plait_sync.frames import Call, Edit, Interest, Subscribe, Synced
from tests.gate.peers import PycrdtPeer
from tests.sync.line import Line, kinds, text_of


def call(type, **fields):
    id = str(uuid4())
    return Call(id, json.dumps({"id": id, "type": type, **fields}))


def reading(*docs):
    return Subscribe([Interest(doc) for doc in docs])


async def post(account, body, query=""):
    response = await account.workspace.http.post(
        f"{account.workspace.url}/api/sync{query}",
        data=io.BytesIO(body),
        headers={"authorization": f"Bearer {account.token}"},
    )
    return response.status, await response.read()


async def trip(account, *steps):
    status, body = await post(account, frames.encode({"person": account.id, "steps": steps}))
    assert status == 200, body
    answer = msgspec.msgpack.decode(body, type=exchange.Response)
    return [frames.decode_from_server(frame) for frame in answer.frames], answer.complete


async def test_x1_work_for_someone_else_or_another_version_is_refused_whole(owner, editor):
    file = str(uuid4())
    steps = [[call("file.create", file_id=file, project_id=owner.project, path="a.md")]]
    assert (await post(owner, frames.encode({"person": editor.id, "steps": steps})))[0] == 401
    assert (await post(owner, frames.encode({"person": owner.id, "steps": steps}), "?protocol=0"))[0] == 426
    assert await owner.files() == {}


@pytest.mark.parametrize(
    "steps",
    [None, [None], [[{"type": "pong"}]], [[{"type": "subscribe", "docs": [{"doc": "A"}]}]], [[]] * 5001],
)
async def test_x1_a_malformed_request_is_told_so(owner, steps):
    status, body = await post(owner, frames.encode({"person": owner.id, "steps": steps}))
    assert status == 400 and b"Malformed" in body


async def test_x2_each_step_builds_on_the_last_and_a_repeat_changes_nothing(owner):
    file, typist = str(uuid4()), PycrdtPeer(fresh_client_id())
    doc, project = f"file:{file}", f"project:{owner.project}"
    watcher = await Line.open(owner, project)
    steps = [
        [call("file.create", file_id=file, project_id=owner.project, path="a.md")],
        [
            reading(doc),
            Edit(doc, 1, typist.splice(0, 0, "Hello")),
            Edit(doc, 2, typist.splice(5, 5, " there")),
        ],
        [call("file.rename", file_id=file, path="b.md")],
        [reading(project, "file:missing")],
    ]
    for _ in range(2):
        received, complete = await trip(owner, *steps)
        order = [kind for kind in kinds(received) if kind != "update"]
        assert complete and order[:3] == ["welcome", "done", "synced"]
        assert order[-4:] == ["saved", "done", "synced", "closed"]
        assert await owner.file_text(file) == "Hello there"
    assert [entry["path"] for entry in (await owner.files()).values()] == ["b.md"]
    assert (await watcher.next(frames.Update)).doc == project


@pytest.mark.parametrize("answer", ["failed", "rejected", "resync"])
async def test_x3_nothing_is_done_after_the_step_of_a_refusal(owner, viewer, answer):
    project = await owner.new_project(viewer=viewer)
    shared, own = f"file:{await owner.new_file(project=project)}", f"file:{await viewer.new_file()}"
    typist = PycrdtPeer(fresh_client_id())
    first, second = typist.splice(0, 0, "a"), typist.splice(1, 1, "b")
    refused = {
        "failed": [call("chat.create", chat_id=str(uuid4()), project_id=project)],
        "rejected": [reading(shared), Edit(shared, 1, first)],
        "resync": [reading(own), Edit(own, 1, second)],
    }[answer]
    later = call("file.create", file_id=str(uuid4()), project_id=viewer.project, path="later.md")
    received, complete = await trip(viewer, refused, [later])
    assert (kinds(received)[-1], complete, len(await viewer.files())) == (answer, False, 1)


async def test_x4_a_large_answer_stops_short_and_an_unchanged_document_costs_nothing(owner):
    text = "x" * 2**20
    docs = [f"file:{await owner.new_file(f'{number}.md', text)}" for number in range(10)]
    received, complete = await trip(owner, [reading(*docs)])
    cursors = {frame.doc: frame.cursor for frame in received if isinstance(frame, Synced)}
    assert not complete and list(cursors) == docs[:8]

    received, complete = await trip(owner, [Subscribe([Interest(doc, cursors.get(doc)) for doc in docs])])
    assert (
        complete
        and [frame.update and text_of(frame.update) for frame in received[1:]] == [None] * 8 + [text] * 2
    )
