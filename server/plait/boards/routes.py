"""Serves boards, each response in a sandbox and never from a cache, and gives editors the link to share."""

from typing import Any
from uuid import UUID

from litestar import Request, Response, get
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.blobs.store import Blob
from plait.boards import access, drawings, pages
from plait.files import responses
from plait.files.contents import Binary
from plait.node import Node
from plait_sync.problems import not_found

_POLICY = (
    "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; "
    "media-src 'self'; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-dns-prefetch-control": "off",
    "x-robots-tag": "noindex, nofollow",
}


class BoardLink(Struct):
    path: str


@get("/boards/{id:uuid}/link", summary="The address to give a board's readers")
async def board_link(id: UUID, node: Node, session: Session) -> BoardLink:
    await rights.require(node.engine.pool, session.person, "board", id, "editor")
    key = await node.engine.pool.fetchval(
        "SELECT coalesce(secret, id::text) FROM boards WHERE id = $1 AND NOT revoked", id
    )
    if key is None:
        raise not_found()
    return BoardLink(f"/boards/{key}")


@get(["/boards", "/boards/{address:path}"], include_in_schema=False, response_headers=_HEADERS)
async def show_board(request: Request[Any, Any, Any], node: Node, address: str = "") -> Response[Any]:
    """Whatever the reason for a refusal, its page is the same."""
    words = pages.RUSSIAN if request.headers.get("accept-language", "").startswith("ru") else pages.ENGLISH
    key, _, rest = address.strip("/").partition("/")
    visit = await access.admit(node, request.headers, key, for_media=rest.startswith("raw/"))
    items = await drawings.items_of(node, visit.board) if visit else []
    listed = [item for item in items if item.path]
    if visit and not rest and len(listed) > 1:
        return _page(pages.index(words, visit, listed))
    for item in items:
        if visit and item.path and rest in ("", f"files/{item.path}"):
            drawn = await drawings.drawn(node, visit, item, items) if pages.is_drawn(item) else ""
            return _page(pages.file(words, visit, item, drawn, is_alone=len(listed) == 1))
        if rest == f"raw/{item.file}":
            content = (
                Binary(Blob(item.blob, item.size), "binary")
                if item.blob
                else await drawings.text_of(node, item)
            )
            if content is not None:
                return responses.send(request, node.blobs, item.source, content, item.id.hex, download=True)
    return _page(pages.missing(words), 404)


def _page(html: str, status: int = 200) -> Response[str]:
    headers = {"content-security-policy": _POLICY}
    return Response(html, status_code=status, media_type="text/html", headers=headers)
