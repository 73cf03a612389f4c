"""Asks the index, and keeps of its answer what the person may read at this moment."""

import asyncio
from collections.abc import Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from plait.node import Node
from plait.search import service
from plait_search import index, passages
from plait_search.index import Proposed
from plait_search.matching import Match, Query
from plait_search.meili import MeiliError, Missing
from plait_search.passages import Filter
from plait_sync.database import Pool

Kind = Literal["chat", "message", "file"]

_CANDIDATES = 100
_ROUNDS = 5

# A passage's own project may be out of date, so the thing's is used.
_READABLE = """
SELECT p.id, p.kind, p.thing, members.project, chat.id, coalesce(file.path, title.text, ''), p.text, p.at,
    coalesce(author.name, substring(p.author FROM ' (.*)'), ''), p.line, coalesce(message.page, p.page)
FROM unnest($1::bigint[]) WITH ORDINALITY asked (id, rank)
JOIN passages p USING (id)
LEFT JOIN messages message ON p.kind = 'message' AND message.id = p.thing
LEFT JOIN chats chat ON chat.id = CASE p.kind WHEN 'chat' THEN p.thing ELSE message.chat END
LEFT JOIN files file ON p.kind IN ('file', 'meaning') AND file.id = p.thing AND NOT file.trashed
JOIN members ON members.project = coalesce(chat.project, file.project) AND person = $2
LEFT JOIN LATERAL (
    SELECT text FROM passages WHERE source = 'project:' || chat.project AND thing = chat.id LIMIT 1) title ON true
LEFT JOIN people author ON author.id = CASE WHEN length(p.author) = 36 AND strpos(p.author, ' ') = 0 THEN p.author::uuid END
WHERE members.project = ANY($3) AND (SELECT NOT disabled FROM people WHERE id = $2)
ORDER BY rank
"""


class Readable(NamedTuple):
    passage: int
    kind: Kind
    id: UUID
    project: UUID
    chat: UUID | None
    title: str
    text: str
    at: float
    author: str
    line: int
    page: int


class Found(NamedTuple):
    matches: list[tuple[Readable, Match]]
    behind: bool


async def readable(pool: Pool, ids: list[int], person: str, projects: Sequence[UUID]) -> list[Readable]:
    return [Readable(*row) for row in await pool.fetch(_READABLE, ids, person, projects)]


async def propose(
    node: Node, queries: list[list[str]], within: Filter, limit: int, offset: int = 0
) -> tuple[list[Proposed], bool]:
    """With whether the indexer has a backlog."""
    # A rebuilt index can replace the one that was just looked up.
    for _ in range(2):
        meili, name, behind = await service.locate(node)
        try:
            return await index.propose(meili, name, queries, within, limit, offset), behind
        except MeiliError as error:
            if not isinstance(error, Missing):
                break
    raise service.unavailable("Meilisearch does not answer. Try again shortly.")


async def find(node: Node, person: str, query: Query, within: Filter, wanted: int) -> Found:
    """One match for each chat, message or file that has every word: the closest first, then names, then the newest."""
    best: dict[UUID, tuple[Readable, Match]] = {}
    size = max(_CANDIDATES, 2 * wanted)

    async def consider(ids: list[int]) -> tuple[int, set[int]]:
        """How many of these passages the person may read, and which of those match."""
        rows = await readable(node.engine.pool, ids, person, within.projects)
        matches = await asyncio.to_thread(_matches, query, rows, within.since)
        for row, match in matches:
            best[row.id] = min(best.get(row.id, (row, match)), (row, match), key=_within_thing)
        return len(rows), {row.passage for row, _ in matches}

    for round in range(_ROUNDS):
        (proposed,), behind = await propose(node, [query.words], within, size, round * size)
        count, matched = await consider(proposed.passages)
        # Meilisearch counts a word's length in bytes, so a Russian one is followed by a long tail of false typos.
        is_tail = count == size and matched.isdisjoint(proposed.passages[size // 2 :])
        if len(best) >= wanted or len(proposed.passages) < size or is_tail:
            break
    # Meilisearch knows no order of words, so a phrase may lie in what it left out, even elsewhere in the same text.
    if query.phrase and sum(not match.cost for _, match in best.values()) < wanted:
        await consider(await passages.with_phrase(node.engine.pool, query.phrase, within, 2 * wanted))
    return Found(sorted(best.values(), key=lambda found: _rank(query, *found))[:wanted], behind)


def _matches(query: Query, rows: list[Readable], since: float) -> list[tuple[Readable, Match]]:
    return [(row, match) for row in rows if row.at >= since and (match := query.match(row.text))]


def _within_thing(found: tuple[Readable, Match]) -> tuple[int, bool]:
    """A match in a file's text has a place to jump to, and its name is shown anyway."""
    return found[1].cost, not found[0].line


def _rank(query: Query, row: Readable, match: Match) -> tuple[int, bool, float]:
    is_named = not row.line or (row.kind == "file" and query.match(row.title) is not None)
    return match.cost, not is_named, -row.at
