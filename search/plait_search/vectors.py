"""The passages' embeddings, in pgvector."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

import asyncpg
import msgspec

from plait_search.passages import MEANING
from plait_sync.database import Pool

Vector = list[float]


class Unembedded(NamedTuple):
    project: UUID
    texts: dict[int, str]


async def prepare(pool: Pool) -> bool:
    """Whether the database can hold vectors. No migration makes the table, since one without pgvector must work."""
    try:
        await pool.execute(
            """CREATE EXTENSION IF NOT EXISTS vector;
            CREATE TABLE IF NOT EXISTS passage_vectors (
                passage bigint PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
                model text NOT NULL,
                embedding vector NOT NULL)"""
        )
    except (asyncpg.FeatureNotSupportedError, asyncpg.UndefinedFileError, asyncpg.InsufficientPrivilegeError):
        return False
    return True


async def exist(pool: Pool) -> bool:
    return bool(await pool.fetchval("SELECT to_regclass('passage_vectors') IS NOT NULL"))


async def unembedded(
    pool: Pool, limit: int, but_projects: list[UUID], but_passages: list[int]
) -> Unembedded | None:
    """Some of one project's, the newest first."""
    rows = await pool.fetch(
        f"""SELECT project, id, text FROM passages WHERE kind = '{MEANING}' AND NOT embedded AND project <> ALL($2)
        AND id <> ALL($3) ORDER BY id DESC LIMIT $1""",
        *(limit, but_projects, but_passages),
    )
    if not rows:
        return None
    return Unembedded(rows[0][0], {id: text for project, id, text in rows if project == rows[0][0]})


async def put(pool: Pool, model: str, ids: Sequence[int], vectors: Sequence[Vector]) -> None:
    """Passages that are given no vector are not offered again."""
    await pool.execute(
        """WITH done AS (UPDATE passages SET embedded = true WHERE id = ANY($2) AND NOT embedded RETURNING id)
        INSERT INTO passage_vectors SELECT id, $1, embedding::vector
        FROM unnest($2::bigint[], $3::text[]) new (id, embedding) JOIN done USING (id) WHERE embedding IS NOT NULL
        ON CONFLICT (passage) DO UPDATE SET model = excluded.model, embedding = excluded.embedding""",
        *(model, ids, [_written(vector) for vector in vectors]),
    )


async def nearest(pool: Pool, model: str, vector: Vector, things: Collection[UUID], limit: int) -> list[int]:
    """An exact scan of these things' passages: an approximate index loses answers under such a filter."""
    rows = await pool.fetch(
        f"""SELECT id FROM passages JOIN passage_vectors ON passage = id
        WHERE thing = ANY($3) AND kind = '{MEANING}' AND model = $1 AND vector_dims(embedding) = $5
        ORDER BY embedding <=> $2::text::vector LIMIT $4""",
        *(model, _written(vector), list(things), limit, len(vector)),
    )
    return [id for (id,) in rows]


def _written(vector: Vector) -> str:
    return msgspec.json.encode(vector).decode()
