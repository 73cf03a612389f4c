"""A file's bytes over HTTP."""

from typing import Any
from uuid import UUID

from litestar import Request, Response, get, put

from plait.accounts.tokens import Session
from plait.files import tree, versions
from plait.node import Node
from plait_sync.problems import Refusal


@get(
    "/files/{id:uuid}/content", media_type="text/plain", summary="A file's bytes; the ETag names the version"
)
async def read_file(id: UUID, node: Node, session: Session) -> Response[bytes]:
    content, version = await versions.read(node.engine, session.person, id)
    return Response(content.encode(), headers={"etag": f'"{version}"', "content-security-policy": "sandbox"})


@put(
    "/files/{id:uuid}/content",
    status_code=204,
    request_max_body_size=tree.MAX_TEXT_BYTES,
    summary="Write a file; with If-Match, merge the difference from that version",
)
async def write_file(
    id: UUID, request: Request[Any, Any, Any], node: Node, session: Session
) -> Response[None]:
    try:
        content = (await request.body()).decode()
    except UnicodeDecodeError as error:
        raise Refusal(
            "invalid", f"The file is not UTF-8 text (see byte {error.start}). Save it as UTF-8."
        ) from None
    base = request.headers.get("if-match", "").removeprefix("W/").strip('"*')
    version = await versions.write(node.engine, session.person, id, content, base or None)
    return Response(None, headers={"etag": f'"{version}"'})


ROUTES = [read_file, write_file]
