"""Streams a project as an archive, a chat or a version at a time. The same project gives the same bytes."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from uuid import UUID
from zipfile import ZipFile, ZipInfo

import msgspec

from plait.chats.chat import Chat
from plait.crew import agents
from plait.files import contents, versions
from plait.files.archives import Outlet
from plait.files.contents import Content
from plait.node import Node
from plait.projects import indexes
from plait.projects.shape import ChatEntry, FileEntry
from plait.schedules import archiving as schedules
from plait.tables.shape import maps_of
from plait.transfer import references
from plait.transfer.archive import layout
from plait.transfer.archive.layout import ArchivedChat, ArchivedFile, ArchivedVersion, Manifest
from plait_sync.problems import Refusal

_EARLIEST_IN_A_ZIP = 315_532_800

Member = tuple[str, float, Content | bytes]


async def stream(node: Node, project: UUID) -> AsyncIterator[bytes]:
    """Uncompressed: most of a large project is images and documents, and none of it then looks like a ZIP bomb."""
    outlet = Outlet()
    with ZipFile(outlet, "w") as archive:
        async for name, at, content in _members(node, project):
            info = ZipInfo(name, time.gmtime(max(at, _EARLIEST_IN_A_ZIP))[:6])
            info.file_size = len(content) if isinstance(content, bytes) else contents.size_of(content)
            with archive.open(info, "w") as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    async for piece in contents.stream(node.blobs, content):
                        member.write(piece)
                        yield outlet.take()
            yield outlet.take()
    yield outlet.take()


async def _members(node: Node, project: UUID) -> AsyncIterator[Member]:
    """Chats go first, so every file and version that they name is there by the time that files are read."""
    async with node.engine.reading() as tx:
        manifest = Manifest(layout.FORMAT, project, "", False, [], [])
        manifest.name, manifest.private = await tx.sql.fetchrow(  # type: ignore[misc]
            "SELECT name, private FROM projects WHERE id = $1", project
        )
        chats = {UUID(id): entry for id, entry in (await indexes.chats(tx, project)).all().items()}
    for id in sorted(chats, key=lambda id: (_depth(chats, id), id)):
        if archived := await _chat(node, project, id, chats[id]):
            manifest.chats.append(id)
            yield layout.chat_member(id), archived.entry.updated, msgspec.json.encode(archived)
    async with node.engine.reading() as tx:
        files = (await indexes.files(tx, project)).all()
        manifest.agents = await agents.of_project(tx.sql, project)
        manifest.schedules = await schedules.of_project(tx.sql, project)
    for key, entry in sorted(files.items(), key=lambda item: (item[1].path.casefold(), item[0])):
        file = ArchivedFile(UUID(key), entry, [])
        # The trash may be emptied meanwhile.
        with suppress(Refusal):
            if entry.kind != "folder":
                async for member in _versions(node, project, file):
                    yield member
            manifest.files.append(file)
    yield layout.MANIFEST, 0, msgspec.json.format(msgspec.json.encode(manifest), indent=1)


def _depth(chats: dict[UUID, ChatEntry], id: UUID) -> int:
    parent = chats[id].parent
    return 1 + _depth(chats, parent) if parent in chats else 0


async def _chat(node: Node, project: UUID, id: UUID, entry: ChatEntry) -> ArchivedChat | None:
    async with node.engine.reading() as tx:
        if not await tx.sql.fetchval("SELECT 1 FROM chats WHERE id = $1 AND project = $2", id, project):
            return None
        chat = await Chat.load(tx, id)
        rows = await tx.sql.fetch("SELECT id, result FROM tool_results WHERE chat = $1 ORDER BY id", id)
        messages = [references.whole(post) for post in await chat.every_post()]
        return ArchivedChat(entry, chat.head, messages, {id: result.decode() for id, result in rows})


async def _versions(node: Node, project: UUID, file: ArchivedFile) -> AsyncIterator[Member]:
    async with node.engine.transaction() as tx:
        await versions.note_typing(tx, file.id)
        rows = await tx.sql.fetch(
            """SELECT number, extract(epoch FROM at)::float, cause, authors, diverged, undoes, blob
            FROM file_versions JOIN files f ON f.id = file WHERE file = $1 AND project = $2 ORDER BY number""",
            *(file.id, project),
        )
    for number, *fields in rows:
        version = ArchivedVersion(f"history/{file.id}/{number}", number, *fields)
        try:
            snapshot = await versions.load(node.engine.pool, file.id, number)
        except Refusal:  # it has just been dropped for its age
            continue
        is_shown = number == rows[-1]["number"] and _has_own_name(file.entry)
        if file.entry.kind == "table":
            yield version.member, version.at, msgspec.json.encode(maps_of(snapshot.state), order="sorted")
            if is_shown:
                yield f"tables/{file.entry.path}.csv", version.at, snapshot.content
        else:
            version.member = f"files/{file.entry.path}" if is_shown else version.member
            yield version.member, version.at, snapshot.content
        file.versions.append(version)


def _has_own_name(entry: FileEntry) -> bool:
    """Files in the trash can share a path, and on Windows a backslash would be a step out of the folder."""
    return not entry.trashed and "\\" not in entry.path
