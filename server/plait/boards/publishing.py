"""A board's life. Its row decides who may read it, and the project's index shows it; that lock covers both."""

import secrets
import time
from uuid import UUID

from plait import rights
from plait.audit import log as audit
from plait.boards import copies
from plait.boards.copies import Copy
from plait.projects import indexes
from plait.projects.shape import Audience, BoardEntry
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


async def publish(
    tx: Transaction,
    project: UUID,
    id: UUID,
    *,
    name: str,
    audience: Audience,
    expires: float | None,
    sources: list[UUID],
    taken: list[Copy],
    publisher: Person,
) -> None:
    entries = await indexes.boards(tx, project)
    if entries.get(id) is None and not await tx.sql.fetchval(
        "INSERT INTO boards (id, project, name) VALUES ($1, $2, '') ON CONFLICT DO NOTHING RETURNING 1",
        id,
        project,
    ):
        await rights.require(tx.sql, publisher, "board", id, "viewer")
        raise Refusal("conflict", "This board was revoked, or its id is taken. Publish to a new board.")
    count = sum(copy.path is not None for copy in taken)
    entry = BoardEntry(
        name, audience, expires, list(dict.fromkeys(sources)), count, time.time(), publisher.name
    )
    await save(tx, project, id, entry)
    await copies.store(tx.sql, id, taken)
    await audit.record(tx.sql, publisher, "board.published", entry.name, audience, project=project)


async def save(tx: Transaction, project: UUID, id: UUID, entry: BoardEntry) -> None:
    """Closing a board to outsiders forgets its secret, so a link given out before never works again."""
    entry.name = " ".join(entry.name.replace("\0", " ").split())
    (await indexes.boards(tx, project))[id] = entry
    await tx.sql.execute(
        """UPDATE boards SET name = $2, expires = to_timestamp($3), published = to_timestamp($4),
        secret = CASE WHEN $5 THEN coalesce(secret, $6) END WHERE id = $1""",
        *(id, entry.name, entry.expires, entry.published, entry.audience == "link", secrets.token_hex(20)),
    )


async def revoke(tx: Transaction, project: UUID, id: UUID) -> None:
    (await indexes.boards(tx, project)).discard(id)
    await tx.sql.execute("UPDATE boards SET revoked = true, secret = NULL, name = '' WHERE id = $1", id)
    await copies.store(tx.sql, id, [])
