"""Versions of a file that were handed out, so that text edited elsewhere can be merged back from them."""

import asyncio
import hashlib
from uuid import UUID, uuid5

from plait import commands, rights
from plait.files import tree
from plait_sync import text
from plait_sync.database import Pool, Sql
from plait_sync.engine import Engine
from plait_sync.frames import Person
from plait_sync.problems import Refusal

KEPT_PER_FILE = 200


async def _keep(sql: Pool | Sql, file: UUID, version: str, state: bytes) -> None:
    await sql.execute(
        """WITH old AS (
            DELETE FROM file_versions WHERE file = $1 AND version <> $2 AND version IN (
                SELECT version FROM file_versions WHERE file = $1 ORDER BY used DESC OFFSET $4))
        INSERT INTO file_versions VALUES ($1, $2, $3) ON CONFLICT (file, version) DO UPDATE SET used = now()""",
        *(file, version, state, KEPT_PER_FILE),
    )


async def read(engine: Engine, person: Person, file: UUID) -> tuple[str, str]:
    """A file's text and the name of that version."""
    async with engine.reading() as tx:
        await rights.require(tx.sql, person, "file", file, "viewer")
        doc = await tx.open(tree.doc_of(file))
        content, state, version = (
            str(text.SharedText(doc)),
            doc.get_update(),
            tx.head(tree.doc_of(file)).cursor,
        )
    await _keep(engine.pool, file, version, state)
    return content, version


async def write(engine: Engine, person: Person, file: UUID, content: str, base: str | None) -> str:
    """Merges in the difference from version `base`, or from the present text, and names the text as written.

    The same text from the same version is one command, so a retry adds nothing.
    """
    await rights.require(engine.pool, person, "file", file, "editor")
    base = base or (await read(engine, person, file))[1]
    state = await engine.pool.fetchval(
        "SELECT state FROM file_versions WHERE file = $1 AND version = $2", file, base
    )
    if state is None:
        raise Refusal(
            "conflict", "If-Match names no version that is kept. Get the file again and redo the change."
        )
    merged = await asyncio.to_thread(text.merge, state, content)
    id = uuid5(file, f"{person.id} {base} {hashlib.sha256(content.encode()).hexdigest()}")
    async with engine.transaction() as tx:
        if await commands.is_first(tx, id, person, b""):
            await rights.require(tx.sql, person, "file", file, "editor")
            (await tx.open(tree.doc_of(file))).apply_update(merged.update)
            await _keep(tx.sql, file, id.hex, merged.state)
    return id.hex
