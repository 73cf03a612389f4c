"""Tools that move, delete and restore files and folders."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.chat import Chat
from plait.chats.shape import Change
from plait.files import contents, tree, versions, writing
from plait.files.tree import File

_VERSIONS_NAMED = 20


class MoveFile(Arguments):
    path: Path
    to: Annotated[
        str,
        Meta(
            description='Its new path, or a folder to move it into, ending in "/". A bare name renames it where it is.'
        ),
    ]


@tool("changes")
async def move_file(arguments: MoveFile, work: Work) -> Outcome:
    """Move or rename a file or a folder. Its links and history go with it. It never overwrites."""
    chat = work.chat
    file = await places.writable(chat, arguments.path)
    path = await _destination(chat, file, arguments.to)
    await places.check_free(chat, path, file.id)
    moved = await tree.move(chat.tx, file.id, path)
    change = Change("moved", moved.path, file.id, was=file.path)
    if places.is_scratch(file.path):
        # To people, a file that leaves the scratch folder is new.
        made = await versions.made_by_agent(chat.tx.sql, file.id)
        change = Change("created", moved.path, file.id, made)
    return Outcome(f"Moved {file.path} to {places.link(moved)}.", [change])


async def _destination(chat: Chat, file: File, to: str) -> str:
    above, _, name = file.path.rpartition("/")
    if to.endswith("/"):
        return await places.for_new(chat, to + name)
    if (folder := await places.find(chat, to)) and folder.kind == "folder" and folder.id != file.id:
        return f"{folder.path}/{name}"
    is_rename = "/" not in to and not places.is_scratch(file.path)
    return await places.for_new(chat, f"/{above}/{to}" if is_rename else to)


class DeleteFile(Arguments):
    path: Path


async def _state(arguments: DeleteFile, work: Work) -> str:
    """Differs once the file, or anything in the folder, has changed."""
    sql, top = work.chat.tx.sql, await places.writable(work.chat, arguments.path)
    files = [top, *await tree.below(sql, top.project, top.path)]
    rows = await sql.fetch(
        """SELECT f.id, d.position, (SELECT max(number) FROM file_versions WHERE file = f.id AND blob IS NOT NULL)
        FROM files f LEFT JOIN documents d ON d.id = 'file:' || f.id WHERE f.id = ANY($1) ORDER BY f.id""",
        [file.id for file in files],
    )
    return hashlib.sha256(repr([tuple(row) for row in rows]).encode()).hexdigest()


@tool("changes", target=_state)
async def delete_file(arguments: DeleteFile, work: Work) -> Outcome:
    """Move a file, or a folder with all that it holds, to the trash, from where it can be restored. A person is
    asked to approve this first."""
    file = await places.writable(work.chat, arguments.path)
    await tree.trash(work.chat.tx, file.id)
    return Outcome(f"Moved {file.path} to the trash.", [Change("deleted", file.path, file.id)])


class RestoreFile(Arguments):
    path: Path
    version: Annotated[int, Meta(ge=0, lt=2**31, description="The number of the version to go back to.")] = 0


@tool("changes")
async def restore_file(arguments: RestoreFile, work: Work) -> Outcome:
    """Bring a file or folder back from the trash or, with `version`, give a file an earlier version's content as a
    new version. For a file that is not in the trash, leave `version` out to list its versions."""
    chat, tx = work.chat, work.chat.tx
    if not arguments.version and (trashed := await _in_trash(chat, arguments.path)):
        await places.check_writable(chat, trashed.path)
        file = await tree.restore(tx, trashed.id)
        return Outcome(f"Restored {places.link(file)}.", [Change("restored", file.path, file.id)])
    if not arguments.version:
        return Outcome(await _history(chat, await places.existing(chat, arguments.path)))
    file = await places.writable(chat, arguments.path)
    # A version of its own, so that the turn's earlier writes can still be gone back to.
    author = places.author(work, file.id)._replace(own_versions=())
    version = await writing.restore(tx, file.id, arguments.version, author)
    await writing.forget_read(tx.sql, file.id, chat.doc_id)
    return Outcome(
        f"{places.link(file)} now has the content of version {arguments.version}.",
        [Change("edited", file.path, file.id, [version])],
    )


async def _in_trash(chat: Chat, path: str) -> File | None:
    """Of several that had one path, the one written last. A live file there is what the path means."""
    for meaning in await places.meanings(chat, path):
        if await tree.find(chat.tx.sql, chat.head.project, meaning):
            return None
        id = await chat.tx.sql.fetchval(
            """SELECT id FROM files WHERE project = $1 AND folded_path = $2 AND trashed
            ORDER BY (SELECT max(at) FROM file_versions WHERE file = id) DESC NULLS LAST LIMIT 1""",
            *(chat.head.project, meaning.casefold()),
        )
        if id:
            return await tree.get(chat.tx.sql, id)
    return None


async def _history(chat: Chat, file: File) -> str:
    if file.kind == "folder":
        raise ToolError(f"{file.path} is a folder that is not in the trash.")
    await versions.note_typing(chat.tx, file.id)
    listed = await versions.listed(chat.tx.sql, file.id, None, _VERSIONS_NAMED)
    return "\n".join(
        [
            f"{places.link(file)} is not in the trash, and nothing was changed. Its newest versions:",
            *(
                f"{v.number}: {datetime.fromtimestamp(v.at, UTC):%Y-%m-%d %H:%M} UTC, {v.cause}, "
                f"{', '.join(v.authors)}, {contents.size_in_words(v.size)}"
                for v in listed
            ),
        ]
    )
