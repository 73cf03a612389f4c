"""A board's files, and their text as HTML: drawn by a child process when first read, then kept with the copy."""

import asyncio
from contextlib import suppress
from html import escape
from typing import NamedTuple
from urllib.parse import quote
from uuid import UUID
from weakref import WeakValueDictionary

import msgspec

from plait.boards.access import Visit
from plait.boards.job import MEDIA_KEY, PAGE_KEY, Drawing
from plait.documents import confinement
from plait.exports import references
from plait.node import Node

MAX_DRAWN_BYTES = 2**20
_MAX_OUTPUT_BYTES = 16 * 2**20

_drawing: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


class Item(NamedTuple):
    id: UUID
    file: UUID
    source: str
    path: str | None
    size: int
    blob: UUID | None

    def page(self, key: str) -> str:
        return f"/boards/{key}/files/{quote(self.path or '')}"

    def raw(self, key: str) -> str:
        return f"/boards/{key}/raw/{self.file}"


async def items_of(node: Node, board: UUID) -> list[Item]:
    rows = await node.engine.pool.fetch(
        "SELECT id, file, source, path, size, blob FROM board_files WHERE board = $1 ORDER BY lower(path)",
        board,
    )
    return [Item(*row) for row in rows]


async def text_of(node: Node, item: Item) -> str | None:
    """None if the board has been published again or revoked since the item was listed."""
    data = await node.engine.pool.fetchval("SELECT text FROM board_files WHERE id = $1", item.id)
    return None if data is None else str(data, "utf-8")


async def drawn(node: Node, visit: Visit, item: Item, items: list[Item]) -> str:
    async with _drawing.setdefault(item.id, asyncio.Lock()):
        html = await node.engine.pool.fetchval("SELECT drawn FROM board_files WHERE id = $1", item.id)
        if html is None:
            html = await _draw(await text_of(node, item) or "", item, items)
            await node.engine.pool.execute("UPDATE board_files SET drawn = $2 WHERE id = $1", item.id, html)
    # A text's own quotes are escaped, and its own addresses dropped, so these match only what was put there.
    return (
        str(html, "utf-8")
        .replace(f'<a href="/boards/{PAGE_KEY}/', f'<a href="/boards/{visit.key}/')
        .replace(f' src="/boards/{MEDIA_KEY}/', f' src="/boards/{visit.media_key}/')
    )


async def _draw(text: str, item: Item, items: list[Item]) -> bytes:
    """What cannot be drawn stays plain, and is kept so, or its readers could keep the server drawing."""
    text, html = text.removeprefix("\ufeff"), b""
    if item.size <= MAX_DRAWN_BYTES:
        named = [(name, other) for other in items for name in references.names(other.file, other.source)]
        job = Drawing(
            item.source,
            text,
            pages={name: other.page(PAGE_KEY) for name, other in named if other.path},
            images={name: other.raw(MEDIA_KEY) for name, other in named},
        )
        async with confinement.slots:
            with suppress(TimeoutError):
                request = msgspec.msgpack.encode(job)
                html = await confinement.run("plait.boards.child", request, max_bytes=_MAX_OUTPUT_BYTES)
    return html or f"<pre><code>{escape(text)}</code></pre>".encode()
