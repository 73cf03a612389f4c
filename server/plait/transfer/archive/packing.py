"""Streams a project as an archive, a few chats or files at a time. The same project gives the same bytes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import accumulate
from typing import Any
from uuid import UUID

import msgspec

from plait.chats.chat import Chat
from plait.chats.pages import Page, Post
from plait.crew import agents
from plait.files import archives, versions
from plait.files.archives import Member
from plait.node import Node
from plait.projects import indexes
from plait.projects.shape import ChatEntry, FileEntry
from plait.schedules import archiving as schedules
from plait.tables.shape import maps_of
from plait.transfer import references
from plait.transfer.archive import layout
from plait.transfer.archive.layout import ArchivedChat, ArchivedFile, ArchivedVersion, Manifest
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.problems import Refusal

_PAGES_AT_ONCE, _FILES_AT_ONCE, _STATE_BYTES_AT_ONCE = 50, 200, 2**22


def stream(node: Node, project: UUID) -> AsyncIterator[bytes]:
    return archives.zipped(node.blobs, _members(node, project))


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


async def _members(node: Node, project: UUID) -> AsyncIterator[Member]:
    """Chats go first, so every file and version that they name is there by the time that files are read."""
    async with node.engine.reading() as tx:
        manifest = Manifest(layout.FORMAT, project, "", False, [], [])
        manifest.name, manifest.private = await tx.sql.fetchrow(  # type: ignore[misc]
            "SELECT name, private FROM projects WHERE id = $1", project
        )
        chats = {UUID(id): entry for id, entry in (await indexes.chats(tx, project)).all().items()}
    waiting = sorted(chats, key=lambda id: (_depth(chats, id), id))
    while waiting:
        taken = await _some_chats(node, project, {id: chats[id] for id in waiting[:_PAGES_AT_ONCE]})
        del waiting[: len(taken)]
        for id, text in taken.items():
            if text:
                manifest.chats.append(id)
                yield layout.chat_member(id), chats[id].updated, text
    async with node.engine.reading() as tx:
        entries = (await indexes.files(tx, project)).all()
        manifest.agents = await agents.of_project(tx.sql, project)
        manifest.schedules = await schedules.of_project(tx.sql, project)
    by_path = sorted(entries, key=lambda id: (entries[id].path.casefold(), id))
    for start in range(0, len(by_path), _FILES_AT_ONCE):
        files = [ArchivedFile(UUID(id), entries[id], []) for id in by_path[start : start + _FILES_AT_ONCE]]
        histories = await _histories(node, project, [file.id for file in files])
        # The trash may be emptied meanwhile.
        for file in (file for file in files if file.id in histories):
            async for member in _versions(node, file, histories[file.id]):
                yield member
            manifest.files.append(file)
    yield layout.MANIFEST, 0, await asyncio.to_thread(lambda: msgspec.json.format(_json(manifest), indent=1))


def _depth(chats: dict[UUID, ChatEntry], id: UUID) -> int:
    parent = chats[id].parent
    return 1 + _depth(chats, parent) if parent in chats else 0


async def _some_chats(node: Node, project: UUID, entries: dict[UUID, ChatEntry]) -> dict[UUID, str | None]:
    """The first of these chats as JSON, or more if they are short. One that has left the project is None."""
    async with node.engine.reading() as tx:
        rows = await tx.sql.fetch(
            "SELECT id FROM chats WHERE id = ANY($1) AND project = $2", list(entries), project
        )
        heads = await log.load_all(tx.sql, [f"chat:{id}" for (id,) in rows])
        chats = {id: Chat(tx, id, new_doc(*heads[f"chat:{id}"])) for (id,) in rows}
        pages = {id: [*map(chat.page_id, range(chat.head.pages))] for id, chat in chats.items()}
        counts = accumulate(len(pages.get(id, ())) for id in entries)
        taken = list(entries)[: max(1, sum(count <= _PAGES_AT_ONCE for count in counts))]
        stored = await log.load_all(tx.sql, [page for id in taken for page in pages.get(id, ())])
        results = await tx.sql.fetch(
            "SELECT chat, id, result FROM tool_results WHERE chat = ANY($1) ORDER BY id", taken
        )

    def archived(id: UUID) -> str:
        opened = [Page(page, number, new_doc(*stored[page])) for number, page in enumerate(pages[id])]
        posts = [Post(page, message) for page in opened for message in page.messages.all().values()]
        messages = [references.whole(post) for post in sorted(posts, key=lambda post: post.message.number)]
        long = {key: result.decode() for chat, key, result in results if chat == id}
        return _json(ArchivedChat(entries[id], chats[id].head, messages, long))

    return await asyncio.to_thread(lambda: {id: archived(id) if id in chats else None for id in taken})


async def _histories(node: Node, project: UUID, files: list[UUID]) -> dict[UUID, list[Any]]:
    """Each file's versions, with what was typed last. Small states come along, and the rest are None."""
    pool = node.engine.pool
    for (file,) in await pool.fetch(f"{versions.TYPED_IN} AND f.id = ANY($1)", files):
        with suppress(Refusal):
            async with node.engine.transaction() as tx:
                await versions.note_typing(tx, file)
    histories: dict[UUID, list[Any]] = {}
    for file, *version in await pool.fetch(
        """SELECT id, CASE WHEN base IS NULL AND sum(length(state)) OVER (ORDER BY id, number) < $3 THEN state END,
            number, extract(epoch FROM at)::float, cause, authors, diverged, undoes, blob
        FROM files LEFT JOIN file_versions ON file = id WHERE id = ANY($1) AND project = $2 ORDER BY id, number""",
        *(files, project, _STATE_BYTES_AT_ONCE),
    ):
        histories.setdefault(file, []).extend([version] if version[1] else [])
    return histories


async def _versions(node: Node, file: ArchivedFile, history: list[Any]) -> AsyncIterator[Member]:
    for state, number, *fields in history:
        version = ArchivedVersion(f"history/{file.id}/{number}", number, *fields)
        try:
            snapshot = (
                versions.of_state(state) if state else await versions.load(node.engine.pool, file.id, number)
            )
        except Refusal:  # it has just been dropped for its age
            continue
        is_shown = number == history[-1][1] and _has_own_name(file.entry)
        if file.entry.kind == "table":
            yield (
                version.member,
                version.at,
                msgspec.json.encode(maps_of(snapshot.state), order="sorted").decode(),
            )
            if is_shown:
                yield f"tables/{file.entry.path}.csv", version.at, snapshot.content
        else:
            version.member = f"files/{file.entry.path}" if is_shown else version.member
            yield version.member, version.at, snapshot.content
        file.versions.append(version)


def _has_own_name(entry: FileEntry) -> bool:
    """Files in the trash can share a path, and on Windows a backslash would be a step out of the folder."""
    return not entry.trashed and "\\" not in entry.path
