"""Searchable text, in PostgreSQL. The indexes name these rows and nothing else, so they cannot show stale text.

What an index knows of a passage never changes: an edit removes it and adds another. Additions and removals are
numbered by one sequence, which makes them a log that an index follows.
"""

import asyncio
import hashlib
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

import msgspec

from plait_search import words
from plait_sync.database import Pool

MEANING = "meaning"
"""The kind of the passages that are embedded. Those of every other kind are indexed by word."""

_DAY = 24 * 3600
# A transaction must not fall silent for long while their pairs are worked out.
_COPIED_AT_ONCE = 300

Key = tuple[str, bytes]
"""A passage's source and digest."""


class Passage(NamedTuple):
    project: UUID
    kind: str
    thing: UUID
    text: str
    at: float
    author: str = ""
    """An id to filter by. Where that does not tell who it is, a space and a name follow."""
    line: int = 0
    """Where it starts in the thing's text, counting from 1. It is 0 for the thing's name."""
    page: int = 0


class Filter(NamedTuple):
    projects: Sequence[UUID]
    kinds: Sequence[str] = ()
    author: str = ""
    since: float = 0


class Reading(NamedTuple):
    """All the passages that a source has now or, given `things`, all that it has of those."""

    source: str
    mark: str | None
    """Names the state that was read. None for a source that is gone."""
    passages: Sequence[Passage] = ()
    things: Collection[UUID] | None = None
    model: str = ""
    """What its passages of meaning are for. Another model needs them embedded again."""


def _digest(passage: Passage, model: str) -> bytes:
    # A name's date follows its thing's. Text keeps the date at which it was first seen.
    day = 0 if passage.line else passage.at // _DAY
    fixed = (*passage[:4], passage.author, day, model if passage.kind == MEANING else "")
    return hashlib.blake2b(msgspec.msgpack.encode(fixed), digest_size=16).digest()


def _by_digest(readings: list[Reading]) -> dict[Key, Passage]:
    """The last first. Of those that say the same, the earliest stands."""
    return {
        (reading.source, _digest(passage, reading.model)): passage
        for reading in readings
        for passage in reversed(reading.passages)
    }


def _rows(added: list[tuple[Key, Passage]]) -> list[tuple[object, ...]]:
    return [(*key, *it, [] if it.kind == MEANING else words.pairs(it.text)) for key, it in added]


async def store(pool: Pool, readings: list[Reading]) -> bool:
    """Writes what differs, in one commit with the marks, and returns whether any passage came or went."""
    wanted = await asyncio.to_thread(_by_digest, readings)
    whole = [reading.source for reading in readings if reading.things is None]
    parts = [(reading.source, thing) for reading in readings for thing in reading.things or ()]
    async with pool.acquire() as sql, sql.transaction():
        # Writers take turns, so numbers commit in order.
        await sql.execute("SELECT FROM search_state FOR UPDATE")
        gone, moved = [], []
        for id, source, digest, line, page in await sql.fetch(
            """SELECT id, source, digest, line, page FROM passages WHERE source = ANY($1)
            UNION ALL SELECT id, source, digest, line, page
            FROM unnest($2::text[], $3::uuid[]) part (source, thing) JOIN passages USING (source, thing)""",
            *(whole, [source for source, _ in parts], [thing for _, thing in parts]),
        ):
            if (kept := wanted.pop((source, digest), None)) is None:
                gone.append(id)
            elif (kept.line, kept.page) != (line, page):
                moved.append((id, kept.line, kept.page))
        if gone:
            await sql.execute(
                """WITH gone AS (DELETE FROM passages WHERE id = ANY($1) RETURNING id, kind)
                INSERT INTO passage_removals (passage) SELECT id FROM gone WHERE kind <> $2""",
                *(gone, MEANING),
            )
        if moved:
            await sql.executemany("UPDATE passages SET line = $2, page = $3 WHERE id = $1", moved)
        added = list(reversed(wanted.items()))
        for start in range(0, len(added), _COPIED_AT_ONCE):
            await sql.copy_records_to_table(
                "passages",
                columns=["source", "digest", *Passage._fields, "pairs"],
                records=await asyncio.to_thread(_rows, added[start : start + _COPIED_AT_ONCE]),
            )
        await sql.execute(
            """WITH read AS (SELECT * FROM unnest($1::text[], $2::text[]) read (source, mark)),
            gone AS (DELETE FROM search_sources s USING read WHERE s.source = read.source AND read.mark IS NULL)
            INSERT INTO search_sources SELECT * FROM read WHERE mark IS NOT NULL
            ON CONFLICT (source) DO UPDATE SET mark = excluded.mark""",
            *([reading.source for reading in readings], [reading.mark for reading in readings]),
        )
    return bool(gone or wanted)


async def with_phrase(pool: Pool, phrase: str, within: Filter, limit: int) -> list[int]:
    """Those in which each two neighbouring words of a phrase are neighbours: names first, then the newest."""
    rows = await pool.fetch(
        f"""WITH paired AS MATERIALIZED (
            SELECT id, project, kind, thing, author, at, line FROM passages WHERE pairs @> $1 AND kind <> '{MEANING}')
        SELECT min(id) FROM paired WHERE project = ANY($2) AND (kind = ANY($3) OR cardinality($3) = 0)
            AND $4 IN ('', split_part(author, ' ', 1)) AND at >= $5
        GROUP BY thing ORDER BY min(line) > 0, max(at) DESC LIMIT $6""",
        *(words.pairs(phrase), *within, limit),
    )
    return [id for (id,) in rows]
