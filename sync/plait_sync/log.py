"""Storage: a head, a snapshot and a gapless log for each document."""

import asyncio
import secrets
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct

from plait_sync import crash
from plait_sync.bus import CHANNEL, Bus
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool, Sql

EPOCH_CHANCE = 2**20 - 1
"""The bits of an epoch that are random. Those above are the second in which it began."""


class Head(Struct, frozen=True, gc=False):
    epoch: int
    position: int
    tag: int
    """Random for each commit, since a restored backup uses positions again."""
    fence: int

    @property
    def cursor(self) -> str:
        return f"{self.epoch:x}.{self.position:x}.{self.tag:x}"

    def shares_epoch(self, cursor: str) -> bool:
        return cursor.startswith(f"{self.epoch:x}.")


class Entry(Struct, gc=False):
    """An update to append, if `guard` can be locked and, given a fence, still has that one."""

    doc: str
    update: bytes
    guard: str
    fence: int | None = None
    authors: Collection[str] = ()
    new_fence: int | None = None


class Loaded(NamedTuple):
    head: Head
    updates: list[bytes]
    whole: bool
    """Whether the updates make the document from nothing, and so replace what the caller had."""


def _random() -> int:
    return secrets.randbits(48)


def new_epoch() -> int:
    return int(time.time()) << EPOCH_CHANCE.bit_length() | _random() & EPOCH_CHANCE


async def create(sql: Pool | Sql, docs: list[str]) -> None:
    await sql.execute(
        "INSERT INTO documents (id, epoch) SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING",
        sorted(docs),
        new_epoch(),
    )


async def delete(sql: Sql, docs: list[str]) -> None:
    await sql.execute("DELETE FROM documents WHERE id = ANY($1)", docs)
    await sql.execute("DELETE FROM document_log WHERE doc = ANY($1)", docs)


async def heads(sql: Pool | Sql, docs: Iterable[str]) -> dict[str, Head]:
    rows = await sql.fetch(
        "SELECT id, epoch, position, tag, fence FROM documents WHERE id = ANY($1)", [*docs]
    )
    return {row[0]: Head(*row[1:]) for row in rows}


async def tails(sql: Pool | Sql, known: dict[str, Head]) -> dict[str, tuple[Head, list[bytes]]]:
    """Each head, with the updates since the known one. Where those are many, large or compacted, it gives none."""
    rows = await sql.fetch(
        """SELECT id, d.epoch, d.position, tag, fence,
            CASE WHEN d.epoch = k.epoch AND d.position - k.position BETWEEN 1 AND 64 THEN ARRAY(
                SELECT update FROM document_log l
                WHERE doc = id AND l.position > k.position AND length(update) < 16384 ORDER BY l.position) END
        FROM unnest($1::text[], $2::bigint[], $3::bigint[]) k(id, epoch, position) JOIN documents d USING (id)""",
        list(known),
        [head.epoch for head in known.values()],
        [head.position for head in known.values()],
    )
    return {
        doc: (
            Head(epoch, position, tag, fence),
            updates if updates and len(updates) == position - known[doc].position else [],
        )
        for doc, epoch, position, tag, fence, updates in rows
    }


async def lock(sql: Sql, doc: str) -> Head | None:
    row = await sql.fetchrow(
        "SELECT epoch, position, tag, fence FROM documents WHERE id = $1 FOR NO KEY UPDATE", doc
    )
    return None if row is None else Head(*row)


async def load(sql: Pool | Sql, doc: str, since: Head | None = None) -> Loaded | None:
    """The head, and the updates that lead to it from `since` or, where the log no longer does, from nothing."""
    row = await sql.fetchrow(
        """
        SELECT d.epoch, d.position, d.tag, d.fence, s.state, ARRAY(
            SELECT update FROM document_log WHERE doc = d.id AND position > known ORDER BY position), known = 0
        FROM documents d
        CROSS JOIN LATERAL (SELECT CASE WHEN d.epoch = $2 THEN $3::bigint ELSE 0 END AS known) k
        LEFT JOIN document_snapshots s ON s.doc = d.id AND s.position > known
        WHERE d.id = $1
        """,
        doc,
        since and since.epoch,
        since and since.position,
    )
    if row is None:
        return None
    *head, snapshot, updates, from_nothing = row
    if snapshot is None:
        return Loaded(Head(*head), updates, from_nothing)
    return Loaded(Head(*head), [snapshot, *updates], True)


async def load_all(sql: Pool | Sql, docs: Iterable[str]) -> dict[str, list[bytes]]:
    """The updates that make each of these documents from nothing."""
    rows = await sql.fetch(
        """SELECT d.id, s.state, ARRAY(
            SELECT update FROM document_log WHERE doc = d.id AND position > coalesce(s.position, 0) ORDER BY position)
        FROM documents d LEFT JOIN document_snapshots s ON s.doc = d.id WHERE d.id = ANY($1)""",
        list(docs),
    )
    return {doc: updates if state is None else [state, *updates] for doc, state, updates in rows}


async def mentioning(sql: Sql, docs: Iterable[str], texts: Iterable[str]) -> set[str]:
    """The documents that may hold one of these texts, if it was written in one piece. None is decoded."""
    rows = await sql.fetch(
        """SELECT doc FROM (
            SELECT doc, state FROM document_snapshots WHERE doc = ANY($1)
            UNION ALL SELECT doc, update FROM document_log WHERE doc = ANY($1)) stored
        WHERE EXISTS (SELECT FROM unnest($2::bytea[]) text WHERE position(text IN state) > 0)""",
        list(docs),
        [text.encode() for text in texts],
    )
    return {doc for (doc,) in rows}


# Locked documents are skipped: waiting for one would deadlock with the command that holds it.
_APPEND = """
WITH batch AS MATERIALIZED (
    SELECT doc, update, authors, coalesce(guard, doc) AS guard, fence, new_fence, n
    FROM unnest($1::text[], $2::bytea[], $3::text[], $4::text[], $5::bigint[], $6::bigint[])
        WITH ORDINALITY b(doc, update, authors, guard, fence, new_fence, n)
), held AS MATERIALIZED (
    SELECT id, fence FROM documents WHERE id = ANY(ARRAY(SELECT guard FROM batch)) FOR NO KEY UPDATE SKIP LOCKED
), moved AS (
    UPDATE documents d SET position = d.position + 1, tag = $7, fence = coalesce(b.new_fence, d.fence)
    FROM batch b JOIN held ON held.id = b.guard AND (b.fence IS NULL OR b.fence = held.fence)
    WHERE d.id = b.doc
    RETURNING b.n, d.id, d.epoch, d.position, d.fence, b.update, b.authors
), logged AS (
    INSERT INTO document_log SELECT id, position, update FROM moved
), credited AS (
    INSERT INTO document_authors SELECT id, unnest(string_to_array(authors, ' ')) FROM moved
    ON CONFLICT DO NOTHING
)
SELECT n - 1, epoch, position, fence, (SELECT count(pg_notify($8, p)) FROM unnest($9::text[]) p) FROM moved
"""


async def append(sql: Pool | Sql, bus: Bus, entries: list[Entry]) -> dict[int, Head]:
    """Appends in one round trip, and returns the new heads by the index of each entry that went in."""
    docs, tag = [entry.doc for entry in entries], _random()
    # Devices' edits need no fences. Each value is costly to encode, and `unnest` pads a short array with nulls.
    fenced = entries if any(e.guard != e.doc or e.fence is not None or e.new_fence for e in entries) else ()
    rows = await sql.fetch(
        _APPEND,
        docs,
        [entry.update for entry in entries],
        [" ".join(entry.authors) for entry in entries],
        [entry.guard for entry in fenced],
        [entry.fence for entry in fenced],
        [entry.new_fence for entry in fenced],
        tag,
        CHANNEL,
        bus.news_of(docs),
    )
    return {index: Head(epoch, position, tag, fence) for index, epoch, position, fence, _ in rows}


def collect(updates: list[bytes]) -> tuple[bytes, bytes]:
    """The state that updates lead to, without deleted content, and its vector."""
    doc = new_doc(*updates)
    return doc.get_update(), doc.get_state()


async def longer_than(pool: Pool, entries: int, size: int, among: Iterable[str] | None) -> list[str]:
    """The documents whose log has more entries or more bytes than these."""
    where, docs = ("", []) if among is None else ("WHERE doc = ANY($3)", [list(among)])
    rows = await pool.fetch(
        f"SELECT doc FROM document_log {where} GROUP BY doc HAVING count(*) > $1 OR sum(length(update)) > $2",
        entries,
        size,
        *docs,
    )
    return [doc for (doc,) in rows]


async def compact(pool: Pool, doc: str) -> None:
    loaded = await load(pool, doc)
    if loaded is None:
        return
    head, updates, _ = loaded
    state, _ = await asyncio.to_thread(collect, updates)
    crash.point("compaction.before_commit")
    await pool.execute(
        """
        WITH kept AS (
            INSERT INTO document_snapshots
            SELECT id, $2, $3 FROM documents WHERE id = $1 AND epoch = $4 FOR KEY SHARE
            ON CONFLICT (doc) DO UPDATE SET position = $2, state = $3 WHERE document_snapshots.position < $2
            RETURNING doc)
        DELETE FROM document_log WHERE doc IN (SELECT doc FROM kept) AND position <= $2
        """,
        doc,
        head.position,
        state,
        head.epoch,
    )
