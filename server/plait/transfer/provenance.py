"""Which chat holds each conversation that a person has imported. A key names it in every export."""

import hashlib
from collections.abc import Iterable
from uuid import UUID

from plait_sync.database import Pool, Sql
from plait_sync.frames import Person


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


async def find(sql: Pool | Sql, person: Person, keys: Iterable[str]) -> dict[str, UUID | None]:
    """Of those that were imported before. None stands for a chat that has been deleted."""
    named = {_digest(key): key for key in keys}
    rows = await sql.fetch(
        "SELECT key, chat FROM imported_chats WHERE person = $1 AND key = ANY($2)", person.id, list(named)
    )
    return {named[digest]: chat for digest, chat in rows}


async def note(sql: Sql, person: Person, key: str, chat: UUID) -> None:
    await sql.execute(
        "INSERT INTO imported_chats VALUES ($1, $2, $3) ON CONFLICT (person, key) DO UPDATE SET chat = $3",
        *(person.id, _digest(key), chat),
    )
