import asyncio
from uuid import uuid4

from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.frames import Access, Closed, Interest, Saved, Subscribe, Synced, Unsubscribe, Update
from plait_sync.records import Records
from plait_sync.session import MAX_DOCUMENTS
from tests.support.account import records
from tests.sync.inside import InnerNode, compact, locked
from tests.sync.line import Line, kinds, text_of


async def test_r1_each_document_gets_one_answer_and_hidden_looks_like_missing(owner, editor, doc):
    hidden = [f"file:{await owner.new_file()}", f"person:{owner.id}", f"draft:{owner.id}:{uuid4()}"]
    docs = [doc, f"file:{uuid4()}", *hidden, doc]
    line = await Line.open(editor)
    await line.send(Subscribe([Interest(id) for id in docs]))
    answers = await line.so_far()
    assert [answer.doc for answer in answers] == docs
    assert kinds(answers) == ["synced", *["closed"] * 4, "synced"]
    assert len({answer.problem for answer in answers[1:-1]}) == 1


async def test_r1_a_bad_vector_closes_only_its_document(owner, doc):
    line = await Line.open(owner)
    assert (await line.subscribe(doc, vector=b"\xff")).problem.code == "invalid"
    assert isinstance(await line.subscribe(doc), Synced)


async def test_r1_a_socket_holds_five_thousand_documents(owner, doc):
    line, drafts = await Line.open(owner), [f"draft:{owner.id}:{uuid4()}" for _ in range(MAX_DOCUMENTS)]
    for start in range(0, MAX_DOCUMENTS, 1000):
        await line.send(Subscribe([Interest(draft) for draft in drafts[start : start + 1000]]))
    assert kinds(await line.so_far()) == ["synced"] * 5000
    assert (await line.subscribe(doc)).problem.code == "too_large"
    await line.send(Unsubscribe(drafts[:1]))
    assert isinstance(await line.subscribe(doc), Synced)


async def test_r2_a_cursor_names_one_commit_even_when_a_restore_reuses_its_position(
    workspace, owner, doc, author
):
    line = await Line.open(owner, doc)
    await line.post(doc, author.splice(0, 0, "before the restore"))
    lost = (await line.next(Update)).cursor
    await line.socket.close()
    await workspace.sql("DELETE FROM document_log WHERE doc = $1", doc)
    await workspace.sql("UPDATE documents SET position = 0 WHERE id = $1", doc)
    node = await InnerNode.start(workspace)
    device = await owner.connect(node.url)
    (await device.open(doc)).text.append("after it")
    await device.settled()
    synced = await (await Line.open(owner, url=node.url)).subscribe(doc, lost, author.vector())
    assert text_of(synced.update) == "after it"


async def test_r3_a_device_gets_only_what_it_lacks(owner, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, first := author.splice(0, 0, "known "))
    old, vector = (await line.subscribe(doc)).cursor, author.vector()
    assert (await line.subscribe(doc, old, vector)).update is None
    await line.edit(doc, author.splice(6, 6, "new"))
    for cursor in (old, None, "nonsense"):
        update = (await line.subscribe(doc, cursor, vector)).update
        assert b"known" not in update
        assert text_of(first, update) == "known new"


async def test_r3_deleted_text_is_never_sent_to_a_new_reader(workspace, owner, viewer, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, start := author.splice(0, 0, "The key is "))
    vector = author.vector()
    await line.edit(doc, author.splice(11, 11, "hunter2."))
    assert b"hunter2" in (await line.subscribe(doc)).update
    await line.edit(doc, author.splice(11, 18, "gone"))
    for _ in ("from the log", "from the snapshot"):
        for url in (None, (await InnerNode.start(workspace)).url):
            reader = await Line.open(viewer, doc, url=url)
            partial = await reader.subscribe(doc, vector=vector)
            assert text_of(start, partial.update) == text_of(reader.updates(doc)[0]) == "The key is gone."
            assert b"hunter2" not in b"".join(reader.updates(doc))
        await compact(workspace, doc)


async def test_r4_the_server_says_what_it_has_of_a_document_that_devices_write(owner, project, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, author.splice(0, 0, "sent "))
    author.splice(5, 5, "unsent")
    missing = author.since((await line.subscribe(doc, vector=author.vector())).vector)
    assert b"sent " not in missing
    assert isinstance(await line.edit(doc, missing), Saved)
    assert line.text(doc) == "sent unsent"
    assert (await line.subscribe(f"project:{project}")).vector is None


async def test_r5_a_replica_that_is_ahead_of_the_only_writer_is_reset(owner, project, doc, author):
    line, index = await Line.open(owner), f"project:{project}"
    current = await line.subscribe(index)
    author.apply(current.update)
    assert not (await line.subscribe(index, vector=author.vector())).reset
    author.splice(0, 0, "lost in a restore")
    again = await line.subscribe(index, vector=author.vector())
    assert (again.reset, again.update) == (True, current.update)
    assert not (await line.subscribe(doc, "another.epoch.0", author.vector())).reset


async def test_r5_an_open_replica_is_replaced_when_its_document_is_rebuilt(workspace, owner, project):
    device, id = await owner.connect(), f"project:{project}"
    replica = await device.open(id)
    Records(rebuilt := new_doc(), "rebuilt", dict)["mark"] = {}
    async with (await workspace.engine()).transaction() as tx:
        await log.delete(tx.sql, [id])
        (await tx.open(id, create=True)).apply_update(rebuilt.get_update())
    await device.until(lambda: records(replica, "rebuilt"))
    assert replica.doc.get_state() == rebuilt.get_state()


async def test_r6_every_commit_arrives_once_and_in_order(owner, viewer, doc, author):
    writer, reader = await Line.open(owner, doc), await Line.open(viewer, doc, doc)
    for index in range(20):
        await writer.edit(doc, author.splice(index, index, "abcdefghij"[index % 10]))
    await reader.so_far()
    updates = [frame for frame in reader.received if isinstance(frame, Update)]
    assert updates == [frame for frame in writer.received if isinstance(frame, Update)]
    texts = [text_of(*(frame.update for frame in updates[: index + 1])) for index in range(len(updates))]
    assert texts == [("abcdefghij" * 2)[: index + 1] for index in range(20)]
    await reader.send(Unsubscribe([doc]))
    await reader.so_far()
    await writer.edit(doc, author.splice(0, 0, "unseen"))
    assert await reader.so_far() == []


async def test_r6_nothing_is_shown_or_saved_before_the_commit(workspace, owner, viewer, doc, author):
    other = f"file:{await owner.new_file()}"
    writer, reader = await Line.open(owner, doc, other), await Line.open(viewer, doc)
    async with locked(workspace, doc):
        seq = await writer.post(doc, update := author.splice(0, 0, "held"))
        assert (await writer.edit(other, update)).doc == other
        assert await reader.so_far() == []
        assert (await Line.open(viewer, doc)).text(doc) == writer.text(doc) == ""
    await writer.saved(seq)
    assert text_of((await reader.next(Update)).update) == "held"


async def test_r7_a_change_of_role_is_in_force_once_the_command_is_done(owner, editor, project, doc, author):
    line, update = await Line.open(editor, doc), author.splice(0, 0, "mine")
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    assert (await line.edit(doc, update)).problem.code == "forbidden"
    assert line.received[-2] == Access(doc, writable=False)
    await owner.command("member.set", project_id=project, user=editor.name, role="editor")
    assert isinstance(await line.edit(doc, update), Saved)
    assert Access(doc, writable=True) in line.received


async def test_r7_a_removed_member_gets_nothing_that_is_written_afterwards(
    owner, editor, project, doc, author
):
    shared = [doc, f"project:{project}", f"chat:{await owner.new_chat(project)}"]
    writer, removed = (
        await Line.open(owner, doc),
        await Line.open(editor, *shared, f"project:{editor.project}"),
    )
    await writer.call("member.set", project_id=project, user=editor.name, role=None)
    await writer.edit(doc, author.splice(0, 0, "private"))
    # The removal's own commit may reach the project's index first.
    told = [
        frame for frame in await removed.so_far() if not isinstance(frame, Update) or frame.doc != shared[1]
    ]
    assert kinds(told) == ["closed"] * 3
    assert {(frame.doc, frame.problem.retry) for frame in told} == {(id, False) for id in shared}
    assert isinstance(await removed.subscribe(doc), Closed)


async def test_r7_a_member_who_is_removed_while_a_document_opens_never_gets_it(
    workspace, owner, editor, project, doc
):
    node, loading, go_on = await InnerNode.start(workspace), asyncio.Event(), asyncio.Event()
    load = node.engine.hub.state

    async def slowly(room):
        loading.set()
        await go_on.wait()
        return await load(room)

    node.engine.hub.state = slowly
    admin, line = await Line.open(owner, url=node.url), await Line.open(editor, url=node.url)
    await line.send(Subscribe([Interest(doc)]))
    await loading.wait()
    await admin.call("member.set", project_id=project, user=editor.name, role=None)
    go_on.set()
    assert kinds(await line.so_far()) == ["closed"]
