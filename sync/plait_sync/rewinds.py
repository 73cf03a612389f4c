"""What the engine does about a database that was put back to an earlier moment."""

import re

from plait_sync import log
from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal, not_found

_EPOCH = re.compile(r"([0-9a-f]{1,15})\.")


async def record(sql: Sql) -> None:
    """Gives every document a new epoch. Devices replace what the server writes, and merge what they write."""
    # Epochs begin with their second, so those that were lost lie between the newest that is left and now.
    until = log.new_epoch() | log.EPOCH_CHANCE
    await sql.execute(
        "INSERT INTO rewinds SELECT coalesce(max(epoch), 0) & ~$2::bigint, $1 FROM documents",
        until,
        log.EPOCH_CHANCE,
    )
    await sql.execute(
        """UPDATE documents SET epoch = greatest(epoch + 1, $1), fence = fence + 1""",
        log.new_epoch() + log.EPOCH_CHANCE + 1,
    )


async def absence(pool: Pool, cursor: str | None) -> Refusal:
    """Why a device cannot have a document. It depends on the cursor alone, so it does not tell what exists."""
    epoch = _EPOCH.match(cursor or "")
    if epoch and await pool.fetchval(
        "SELECT 1 FROM rewinds WHERE $1 BETWEEN since AND until", int(epoch[1], 16)
    ):
        return Refusal("conflict", "The server was restored from a backup that is older than this.")
    return not_found()
