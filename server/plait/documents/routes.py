"""A document's text over HTTP."""

from uuid import UUID

from litestar import get
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.documents import formats, reader
from plait.files import tree, versions
from plait.files.routes import Number
from plait.node import Node
from plait_sync.problems import Refusal


class FileText(Struct):
    markdown: str


@get("/files/{id:uuid}/text", summary="A PDF, Office file, book, web page or archive as Markdown")
async def read_text(id: UUID, node: Node, session: Session, version: Number = None) -> FileText:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        file = await tree.get(tx.sql, id)
        snapshot = await (versions.current(tx, id) if version is None else versions.load(tx.sql, id, version))
    if formats.format_of(file.path) == "image":
        raise Refusal("invalid", f"{file.path} is an image, which has no text.")
    return FileText((await reader.read(node, file.path, snapshot.content)).markdown)


ROUTES = [read_text]
