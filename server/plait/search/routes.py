"""Search over HTTP."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import UUID

from litestar import get
from litestar.params import Parameter
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.chats.chat import AGENT
from plait.node import Node
from plait.search import finding
from plait.search.finding import Kind, Readable
from plait_search import unmarking
from plait_search.matching import Match, Query, excerpt
from plait_search.passages import Filter

MAX_QUERY = 500
MAX_HITS = 200
_BEFORE, _AFTER = 32, 180
# Documents are read into Markdown.
_MARKDOWN = (".md", ".markdown", ".docx", ".pptx", ".xlsx", ".epub", ".pdf")

Marks = list[tuple[int, int]]


class Hit(Struct):
    kind: Kind
    id: UUID
    title: str
    """The chat's title, or the file's path."""
    snippet: str
    """Plain text. For a match in a name, it is the name."""
    marks: Marks
    """Where the snippet matches, in UTF-16 units."""
    title_marks: Marks
    project: UUID
    chat: UUID | None
    page: int
    """A message's page of its chat, or the page, slide or sheet of a document that has several."""
    line: int
    """Of the match, counting from 1. It is 0 for a match in a name."""
    author: str
    at: float


class Hits(Struct):
    hits: list[Hit]
    more: bool
    indexing: bool
    """Whether some things have not been read yet, as after an import."""


@get("/search", summary="Chats, messages and files that have every word, among those that you may read")
async def search(
    node: Node,
    session: Session,
    q: Annotated[str, Parameter(max_length=MAX_QUERY)] = "",
    project: UUID | None = None,
    kind: Kind | None = None,
    author: Literal["me", "agent"] | None = None,
    since: datetime | None = None,
    limit: Annotated[int, Parameter(ge=1, le=MAX_HITS)] = 20,
) -> Hits:
    pool, person, query = node.engine.pool, session.person, Query(q)
    if project:
        await rights.require(pool, person, "project", project, "viewer")
    if not query.words:
        return Hits([], more=False, indexing=False)
    mine = "SELECT array_agg(project) FROM members WHERE person = $1"
    within = Filter(
        [project] if project else await pool.fetchval(mine, person.id),
        [kind] if kind else [],
        {"me": person.id, "agent": AGENT.id, None: ""}[author],
        since.replace(tzinfo=since.tzinfo or UTC).timestamp() if since else 0,
    )
    matches, behind = await finding.find(node, person.id, query, within, limit + 1)
    hits = await asyncio.to_thread(lambda: [_hit(query, *found) for found in matches[:limit]])
    return Hits(hits, len(matches) > limit, behind)


def _snippet(query: Query, row: Readable, match: Match) -> str:
    """What was found in a link's address or a TeX command shows only in the source."""
    if row.kind == "message" or row.title.casefold().endswith(_MARKDOWN):
        text = unmarking.blocks_around(row.text, match.start, match.start + _AFTER)
        if shown := query.match(text):
            return excerpt(text, shown.start, _BEFORE, _AFTER)
    return excerpt(row.text, match.start, _BEFORE, _AFTER)


def _hit(query: Query, row: Readable, match: Match) -> Hit:
    snippet = _snippet(query, row, match) if row.line else row.title
    return Hit(
        *(row.kind, row.id, row.title, snippet),
        marks=_marks(query, snippet),
        title_marks=[] if row.kind == "message" else _marks(query, row.title),
        project=row.project,
        chat=row.chat,
        page=row.page,
        line=row.line and row.line + row.text.count("\n", 0, match.start),
        author=row.author or (AGENT.name if row.kind == "message" else ""),
        at=row.at,
    )


def _marks(query: Query, text: str) -> Marks:
    def units(position: int) -> int:
        return len(text[:position].encode("utf-16-le")) // 2

    return [(units(start), units(end)) for start, end in query.marks(text)]
