from uuid import UUID

import pytest

from plait.agent.attachments import presented
from plait.chats.shape import FilePart
from tests.operating.inside import chunks_of, clean
from tests.support.account import Refused, records
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until

PICTURE = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


async def age(workspace, project, days):
    """Moves all that has happened to a project's files into the past."""
    await clean(workspace)
    for statement in [
        "UPDATE files SET trashed_at = trashed_at - {} WHERE project = $1",
        "UPDATE file_versions SET at = at - {} FROM files WHERE id = file AND project = $1",
        "UPDATE file_reads SET used = used - {} FROM files WHERE id = file AND project = $1",
        """UPDATE blobs SET created = created - {}
        WHERE id IN (SELECT blob FROM file_versions JOIN files f ON f.id = file WHERE project = $1)""",
    ]:
        await workspace.sql(statement.format(f"interval '{days} days'"), project)


async def paths(owner, project):
    return sorted(entry["path"] for entry in (await owner.files(project)).values())


async def versions(workspace, file):
    return [
        n for (n,) in await workspace.sql("SELECT number FROM file_versions WHERE file = $1 ORDER BY 1", file)
    ]


async def test_the_trash_is_emptied_after_its_time_and_chats_that_named_it_go_on(
    workspace, owner, project, model
):
    chat = await owner.new_chat(project)
    attachments = [
        await owner.attachment("dot.gif", PICTURE),
        await owner.attachment("brief.txt", b"Be brief."),
    ]
    await owner.ask(chat, "Look", attachments=attachments)
    late, kept = (
        await owner.new_file("late/a.md", "A", project),
        await owner.new_file("kept.md", "K", project),
    )
    device = await owner.connect()
    replica, site = await device.open(f"file:{late}"), await device.open("site")
    assert records(site, "retention")["retention"] == {"trash": 30, "versions": 365}
    for id, entry in (await owner.files(project)).items():
        if entry["path"] in ("Chats", "late", "kept.md"):
            await owner.command("file.delete", file_id=id)
    everything = await paths(owner, project)

    await age(workspace, project, 29)
    await clean(workspace)
    assert await paths(owner, project) == everything
    replica.text.append(" typed offline")
    await device.settled()
    await owner.command("file.restore", file_id=kept)
    await age(workspace, project, 2)
    await clean(workspace, trash_days=0)
    assert await paths(owner, project) == everything
    await clean(workspace)
    assert await paths(owner, project) == ["kept.md", "late", "late/a.md"]
    assert not chunks_of(workspace, attachments[0]["upload_id"])

    answer = await owner.ask(chat, "And now?", attachments=[await owner.attachment("new.txt", b"New.")])
    assert answer["status"] == "done"

    await age(workspace, project, 29)
    await clean(workspace)
    assert "late" not in await paths(owner, project)
    await until(lambda: replica.problem)
    assert not await workspace.sql("SELECT FROM document_log WHERE doc = $1", f"file:{late}")
    with pytest.raises(Refused, match="not_found"):
        await owner.command("file.restore", file_id=late)


async def test_a_version_stays_for_its_time_after_it_was_replaced_and_a_board_keeps_its_blob(
    workspace, owner, project
):
    file = await owner.upload_file("data.bin", b"\0first", project)

    async def write(data):
        assert (await owner.request("PUT", f"/api/files/{file}/content", data=data)).ok
        [(blob,)] = await workspace.sql(
            "SELECT blob FROM file_versions WHERE file = $1 ORDER BY -number LIMIT 1", file
        )
        return blob

    second, published = await write(b"\0second"), await write(b"\0third")
    await owner.command(
        "board.publish",
        board_id=str(second),
        project_id=project,
        name="Data",
        file_ids=[file],
        audience="project",
        expires=None,
    )
    await write(b"\0fourth")
    await age(workspace, project, 366)
    await write(b"\0fifth")
    await clean(workspace, version_days=0)
    assert await versions(workspace, file) == [1, 2, 3, 4, 5]
    await clean(workspace)
    assert await versions(workspace, file) == [1, 4, 5]
    assert (bool(chunks_of(workspace, second)), bool(chunks_of(workspace, published))) == (False, True)
    assert await owner.file_bytes(file, "?version=4") == b"\0fourth"


async def test_a_revert_that_needs_a_dropped_version_of_a_table_is_refused(workspace, owner, project, model):
    chat, columns = await owner.new_chat(project), [{"name": "Task"}]
    model.reply(ToolCall("create_table", {"path": "/Tasks", "columns": columns, "rows": [{"Task": "Paint"}]}))
    await owner.ask(chat, "List the tasks")
    [table] = [id for id, entry in (await owner.files(project)).items() if entry["kind"] == "table"]
    model.reply(ToolCall("edit_rows", {"path": "/Tasks", "add": [{"Task": "Sweep"}]}))
    answer = await owner.ask(chat, "Add one")
    assert (rows := await owner.file_text(table)).split()[1:] == ["Paint", "Sweep"]
    await age(workspace, project, 366)
    await clean(workspace)
    with pytest.raises(Refused, match="not kept for ever"):
        await owner.command("turn.revert", chat_id=chat, message_id=answer["id"])
    assert await owner.file_text(table) == rows


async def test_a_message_can_be_shown_to_a_model_after_its_attachments_version_is_dropped(
    workspace, owner, project
):
    """A task is handed files at whatever version they have."""
    file = await owner.new_file("brief.md", "First", project)
    for text in (b"Second", b"Third"):
        assert (await owner.request("PUT", f"/api/files/{file}/content", data=text)).ok
    handed = FilePart(file=UUID(file), version=2, path="brief.md", size=6, media_type="text/markdown")
    pool = (await workspace.engine()).pool
    assert "Second" in (await presented(pool, [handed])).text
    await age(workspace, project, 366)
    await clean(workspace)
    assert "read_file reads it" in (await presented(pool, [handed])).text


async def test_what_was_read_can_be_merged_from_until_long_after_the_file_changed(workspace, owner, project):
    """A mirror reads a table again only when it changes."""
    file = await owner.new_file("notes.md", "One\n", project)
    address = f"/api/files/{file}/content"
    base = {"if-match": (await owner.request("GET", address)).headers["etag"]}
    for days, text, status in [(400, b"One\nTwo\n", 204), (89, b"Zero\nOne\n", 204), (2, b"Late", 409)]:
        await age(workspace, project, days)
        await clean(workspace)
        assert (await owner.request("PUT", address, data=text, headers=base)).status == status


async def test_no_table_can_keep_a_file_from_leaving_the_trash(workspace):
    assert not await workspace.sql(
        "SELECT conname FROM pg_constraint WHERE confrelid = 'files'::regclass AND confdeltype NOT IN ('c', 'n')"
    )
