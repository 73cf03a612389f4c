from uuid import uuid4

from plait_sync.frames import Call, Done, Failed
from plait_sync.native import MAX_CALLS
from tests.sync.inside import locked, someone_waits_for_a_lock
from tests.sync.line import Line, kinds


async def test_m1_done_follows_the_commit_and_its_updates(workspace, owner, chat):
    index = f"project:{owner.project}"
    line = await Line.open(owner, index)
    async with locked(workspace, index):
        id = await line.start_call("chat.rename", chat_id=chat, title="Renamed")
        await someone_waits_for_a_lock(workspace)
        assert await line.so_far() == []
    assert await line.next(Done) == Done(id)
    assert b"Renamed" in line.received[-2].update


async def test_m1_done_follows_its_updates_on_a_node_that_was_behind(workspace, owner, chat):
    index = f"project:{owner.project}"
    line = await Line.open(owner, index)
    await workspace.sql(
        """WITH moved AS (UPDATE documents SET position = position + 1 WHERE id = $1 RETURNING id, position)
        INSERT INTO document_log SELECT id, position, '\\x0000' FROM moved""",
        index,
    )
    await line.call("chat.rename", chat_id=chat, title="Renamed")
    assert b"Renamed" in line.received[-2].update


async def test_m2_a_repeat_is_done_again_and_changes_nothing(owner, chat):
    first = {"id": str(uuid4()), "chat_id": chat, "title": "First"}
    assert isinstance(await (await Line.open(owner)).call("chat.rename", **first), Done)
    await owner.command("chat.rename", chat_id=chat, title="Second")
    line = await Line.open(owner, f"project:{owner.project}")
    assert await owner.command("chat.rename", **first) == first["id"]
    assert await line.call("chat.rename", **first) == Done(first["id"])
    assert (await line.call("chat.rename", **first | {"title": "Third"})).problem.code == "conflict"
    assert "update" not in kinds(line.received)


async def test_m3_a_command_that_fails_part_way_changes_nothing(workspace, owner, chat):
    line, file, id = await Line.open(owner, f"project:{owner.project}"), str(uuid4()), str(uuid4())
    fields = {"id": id, "file_id": file, "project_id": owner.project}
    assert not (await line.call("file.create", **fields, path="../outside")).problem.retry
    assert "update" not in kinds(line.received)
    assert await workspace.sql("SELECT FROM documents WHERE id = $1", f"file:{file}") == []
    assert await line.call("file.create", **fields, path="inside") == Done(id)


async def test_m3_a_command_that_cannot_be_read_fails_and_the_socket_stays(owner):
    line = await Line.open(owner)
    for command in ["", "[]", '{"type": "unknown"}', "[" * 100_000]:
        await line.send(Call("id", command))
        assert (await line.next(Failed)).problem.code == "invalid"


async def test_m4_a_call_that_waits_holds_up_no_other(workspace, owner, chat):
    line = await Line.open(owner)
    async with locked(workspace, f"chat:{chat}"):
        slow = await line.start_call("chat.rename", chat_id=chat, title="Slow")
        await someone_waits_for_a_lock(workspace)
        quick = await line.call("project.create", project_id=str(uuid4()), name="Quick")
        assert isinstance(quick, Done) and quick.id != slow
    assert await line.next(Done) == Done(slow)


async def test_m4_calls_past_the_limit_are_told_to_come_again(workspace, owner, chat):
    line = await Line.open(owner)
    async with locked(workspace, f"chat:{chat}"):
        ids = [await line.start_call("chat.rename", chat_id=chat, title="Many") for _ in range(MAX_CALLS + 1)]
        failed = await line.next(Failed)
        assert (failed.id, failed.problem.retry) == (ids.pop(), True)
    assert {(await line.next(Done)).id for _ in ids} == set(ids)
