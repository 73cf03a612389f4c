"""Importing, exporting and the preview of a move, over HTTP."""

from collections.abc import AsyncIterator
from typing import Any
from uuid import UUID

from litestar import Request, Response, get, post
from litestar.exceptions import InternalServerException
from litestar.response import Stream

from plait import rights
from plait.accounts.tokens import Session
from plait.audit import log as audit
from plait.chats.chat import Chat
from plait.files import paths, responses
from plait.node import Node
from plait.projects import indexes
from plait.transfer import importing, markdown, progress, sharing
from plait.transfer.archive import packing
from plait.transfer.shape import ImportReport, MovePreview
from plait_sync.problems import Refusal


async def _body(request: Request[Any, Any, Any]) -> AsyncIterator[bytes]:
    try:
        async for piece in request.stream():
            yield piece
    except InternalServerException:  # Litestar's word for a client that has gone
        raise Refusal("invalid", "The upload was cut off. Choose the file again.") from None


@post(
    "/import",
    status_code=200,
    request_max_body_size=None,
    summary="Import a ChatGPT, Claude or Open WebUI export, or a project's archive; a repeat adds nothing",
)
async def import_file(
    request: Request[Any, Any, Any], node: Node, session: Session, restore: bool = False
) -> ImportReport:
    return await importing.run(node, session, _body(request), request.content_length or 0, restore=restore)


@get("/import", summary="How far your newest import has come")
async def import_progress(node: Node, session: Session) -> ImportReport | None:
    return await progress.newest(node.engine.pool, session.person)


def _download(name: str, suffix: str) -> dict[str, str]:
    return {
        "content-disposition": responses.disposition("attachment", paths.as_name(name) + suffix),
        "content-security-policy": responses.POLICY,
    }


@get("/chats/{id:uuid}/export", summary="The active branch as Markdown")
async def export_chat(id: UUID, node: Node, session: Session) -> Response[str]:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "chat", id, "viewer")
        messages = await markdown.read(chat := await Chat.load(tx, id))
    title = (await indexes.titles(node.engine, chat.head.project, [id])).get(id) or "Chat"
    text = await markdown.write(title, messages)
    return Response(text, media_type="text/markdown", headers=_download(title, ".md"))


@get(
    "/projects/{id:uuid}/export",
    opt={"takes_pass": True},
    summary="The project's chats and files, with their history, as a ZIP",
)
async def export_project(id: UUID, node: Node, session: Session) -> Stream:
    async with node.engine.transaction() as tx:
        await rights.require(tx.sql, session.person, "project", id, "viewer")
        await audit.record(tx.sql, session.person, "project.exported", project=id)
        name = await tx.sql.fetchval("SELECT name FROM projects WHERE id = $1", id)
    return Stream(packing.stream(node, id), media_type="application/zip", headers=_download(name, ".zip"))


@get("/chats/{id:uuid}/move", summary="What moving the chat to project `to` would share")
async def preview_move(id: UUID, to: UUID, node: Node, session: Session) -> MovePreview:
    async with node.engine.transaction() as tx:
        move = await sharing.plan(tx, session.person, id, to)
    async with node.engine.reading() as tx:
        await sharing.mark_memory(tx, move)
    return move.preview


ROUTES = [import_file, import_progress, export_chat, export_project, preview_move]
