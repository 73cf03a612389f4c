"""Removes the blobs that nothing names any more: first the row, then the chunks, so a crash leaves no row empty."""

import asyncpg

from plait.blobs.store import Blobs
from plait_sync.database import Sql

LOCK = 0x706C616975
"""The advisory lock that clean-up holds alone and that backups share, so no chunk goes while it is being copied."""

_BATCH = 1000
# A row that goes with its blob, such as what was read from it, does not keep it.
_HOLDERS = """SELECT format('NOT EXISTS (SELECT FROM %s WHERE %I = blobs.id)', conrelid::regclass, attname)
    FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE contype = 'f' AND confrelid = 'blobs'::regclass AND confdeltype <> 'c'"""
# A device may stay offline for long between an upload and the command that uses it.
_OLD = "created < now() - CASE WHEN person IS NULL THEN interval '1 day' ELSE interval '30 days' END"


async def sweep(sql: Sql, blobs: Blobs) -> int:
    """Call it holding `LOCK`. Returns how many blobs went."""
    unused = " AND ".join([_OLD, *(test for (test,) in await sql.fetch(_HOLDERS))])
    try:
        await sql.execute(
            f"""WITH gone AS (DELETE FROM blobs WHERE {unused} RETURNING id)
            INSERT INTO discarded_blobs SELECT id FROM gone ON CONFLICT (id) DO UPDATE SET due = now()"""
        )
    except asyncpg.ForeignKeyViolationError:
        return 0  # One was taken up just now. The rest go next time.
    # A restored copy of this site may have taken the store over, and then needs what is in it.
    if await blobs.mark() != await sql.fetchval("SELECT store_mark FROM installation"):
        return 0
    removed = 0
    while due := await sql.fetch("SELECT id FROM discarded_blobs WHERE due <= now() LIMIT $1", _BATCH):
        for (id,) in due:
            await blobs.remove(id)
            await sql.execute("DELETE FROM discarded_blobs WHERE id = $1", id)
        removed += len(due)
    return removed


async def discard_strays(sql: Sql, blobs: Blobs) -> None:
    """Chunks that came after a restored backup have no row. They stay 30 days, for whoever must look for them."""
    stored = list(await blobs.sizes())
    await sql.execute(
        """INSERT INTO discarded_blobs
        SELECT id, now() + interval '30 days' FROM (SELECT unnest($1::uuid[]) EXCEPT SELECT id FROM blobs) s(id)
        ON CONFLICT DO NOTHING""",
        stored,
    )
