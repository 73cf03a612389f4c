"""A file's bytes, versions and differences over HTTP."""

import hashlib
import re
from collections.abc import AsyncIterator
from typing import Annotated, Any
from uuid import UUID, uuid4, uuid5

from litestar import Request, Response, get, put
from litestar.params import Parameter
from litestar.response import Stream
from msgspec import Struct

from plait import commands, rights
from plait.accounts.tokens import Session
from plait.blobs import uploads
from plait.chats.chat import Chat
from plait.files import archives, contents, responses, reverting, tree, versions, writing
from plait.files.versions import Author, Snapshot, Version
from plait.node import Node
from plait_sync.problems import Refusal

VERSIONS_PER_PAGE = 100

Number = Annotated[int | None, Parameter(ge=0, lt=2**31)]


class TurnDifference(Struct):
    """The text without and with a turn's changes. None stands for content that is not text."""

    before: str | None
    after: str | None


@get(
    "/files/{id:uuid}/content",
    summary="A file's bytes, or a folder's as a ZIP; the ETag names the version",
    opt={"takes_pass": True},
)
async def read_file(
    id: UUID,
    request: Request[Any, Any, Any],
    node: Node,
    session: Session,
    version: Number = None,
    download: bool = False,
) -> Stream:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        file = await tree.get(tx.sql, id)
        if file.kind == "folder":
            if file.trashed:
                raise Refusal("conflict", f"{file.path} is in the trash. Restore it first.")
            return archives.send(node, file, await tree.below(tx.sql, file.project, file.path))
        snapshot = await (versions.current(tx, id) if version is None else versions.load(tx.sql, id, version))
        is_live = version is None and file.kind != "blob"
        etag = tx.head(tree.doc_of(id)).cursor if is_live else f"v{snapshot.version}"
    if is_live:
        await writing.remember_read(node.engine.pool, id, etag, snapshot.state, by=session.person)
    name = f"{file.path.removesuffix('.csv')}.csv" if file.kind == "table" else file.path
    return responses.send(request, node.blobs, name, snapshot.content, etag, download=download)


async def _base(node: Node, file: UUID, etag: str) -> Snapshot:
    if numbered := re.fullmatch(r"v(\d{1,9})", etag):
        return await versions.load(node.engine.pool, file, int(numbered[1]))
    if read := await writing.recall_read(node.engine.pool, file, etag):
        return read
    raise Refusal(
        "conflict", "If-Match names no version that is kept. Get the file again and redo the change."
    )


@put(
    "/files/{id:uuid}/content",
    status_code=204,
    request_max_body_size=None,
    summary="Write a file, keeping what others are typing; with If-Match, merge the difference from that version",
)
async def write_file(
    id: UUID, request: Request[Any, Any, Any], node: Node, session: Session
) -> Response[None]:
    pool, person, digest = node.engine.pool, session.person, hashlib.sha256()
    await rights.require(pool, person, "file", id, "editor")
    condition = request.headers.get("if-match", "")
    etag = condition.removeprefix("W/").strip('"*')
    base = await _base(node, id, etag) if etag else None
    uploads.check_size(node, request.content_length or 0)

    async def body() -> AsyncIterator[bytes]:
        size = 0
        async for piece in request.stream():
            uploads.check_size(node, size := size + len(piece))
            digest.update(piece)
            yield piece

    blob, file = await node.blobs.put(pool, body()), await tree.get(pool, id)
    content = await contents.replacing(node.blobs, blob, file.path, file.kind)
    # The same bytes from the same version are one command, so a retry adds nothing.
    command = uuid5(id, f"{person.id} {etag} {digest.hexdigest()}") if etag else uuid4()
    async with node.engine.transaction() as tx:
        if await commands.is_first(tx, command, person, b""):
            await rights.require(tx.sql, person, "file", id, "editor")
            if not condition and isinstance(content, str):
                base = await writing.before_others_typed(tx, id, person, content)
            written = await writing.write(tx, id, content, Author(person, "upload"), base)
            if written.state:
                await writing.remember_read(tx.sql, id, command.hex, written.state, by=person)
        etag = command.hex if isinstance(content, str) else f"v{await versions.newest(tx.sql, id)}"
    return Response(None, headers={"etag": f'"{etag}"'})


@get("/files/{id:uuid}/versions", summary="Up to 100 of a file's versions, newest first")
async def list_versions(id: UUID, node: Node, session: Session, before: Number = None) -> list[Version]:
    async with node.engine.transaction() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        if (await tree.get(tx.sql, id)).kind != "folder":
            await versions.note_typing(tx, id)
        return await versions.listed(tx.sql, id, before, VERSIONS_PER_PAGE)


@get(
    "/chats/{id:uuid}/messages/{message:uuid}/changes/{file:uuid}", summary="What a turn did to a file's text"
)
async def turn_difference(
    id: UUID, message: UUID, file: UUID, node: Node, session: Session
) -> TurnDifference:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "chat", id, "viewer")
        for change in (await (await Chat.load(tx, id)).find(message)).message.changes:
            if change.file == file and change.versions:
                without, after = await reverting.difference(tx.sql, file, change.versions)
                return TurnDifference(
                    *(side if isinstance(side, str) else None for side in (without, after.content))
                )
    raise Refusal("not_found", "That answer did not change that file's content.")


ROUTES = [read_file, write_file, list_versions, turn_difference]
