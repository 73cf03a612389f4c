"""Reads many files, with a few queries for each batch of them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from plait.blobs.store import Blob
from plait.files import tree, versions
from plait.files.contents import Binary, Content
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool

_BATCH_FILES, _BATCH_BYTES = 200, 2**20


async def present(pool: Pool, files: Sequence[UUID]) -> AsyncIterator[tuple[UUID, Content]]:
    """Each file's content, in order. Folders are left out, and so are files that have gone meanwhile."""
    for start in range(0, len(files), _BATCH_FILES):
        rows = await pool.fetch(
            """SELECT id, blob, coalesce(size, 0), reason FROM unnest($1::uuid[]) WITH ORDINALITY asked (id, rank)
            LEFT JOIN LATERAL (
                SELECT blob, size, reason FROM file_versions WHERE file = id ORDER BY number DESC LIMIT 1) newest ON true
            ORDER BY rank""",
            files[start : start + _BATCH_FILES],
        )
        batch: dict[UUID, Binary | None] = {}
        text_bytes = 0
        for id, blob, size, reason in rows:
            batch[id] = blob and Binary(Blob(blob, size), reason)
            text_bytes += 0 if blob else size
            if text_bytes >= _BATCH_BYTES or id == rows[-1]["id"]:
                stored = await log.load_all(pool, map(tree.doc_of, batch))
                for found in await asyncio.to_thread(_decoded, batch, stored):
                    yield found
                batch, text_bytes = {}, 0


def _decoded(batch: dict[UUID, Binary | None], stored: dict[str, list[bytes]]) -> list[tuple[UUID, Content]]:
    return [
        (id, binary or versions.text_in(new_doc(*updates)))
        for id, binary in batch.items()
        if (updates := stored.get(tree.doc_of(id))) is not None
    ]
