"""A file's history. Every write by the server makes a version, after one for whatever people typed before it."""

import asyncio
import hashlib
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from uuid import UUID

import msgspec
from msgspec import Struct
from pycrdt import Doc

from plait.blobs.store import Blob
from plait.files import states, tree
from plait.files.computing import compute
from plait.files.contents import Binary, Content, size_of
from plait.projects import indexes
from plait.projects.shape import BlobEntry
from plait.tables import delimited
from plait.tables import shape as tables
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.text import SharedText
from plait_sync.transaction import Transaction
from plait_sync.updates import EMPTY_UPDATE

Cause = Literal["typing", "upload", "agent", "restore", "revert"]
TYPED_IN = "SELECT f.id FROM files f JOIN documents d ON d.id = 'file:' || f.id WHERE position <> compared"
"""The files that may have changed since their newest version."""
_NO_TEXT = hashlib.sha256().digest()


class Version(Struct):
    number: int
    at: float
    cause: Cause
    authors: list[str]
    size: int
    is_text: bool
    diverged: bool
    """Whether it was made from an older version than the one before it, whose changes it therefore lacks."""


class Author(NamedTuple):
    person: Person
    cause: Cause
    own_versions: Sequence[int] = ()
    """Versions of the same piece of work. If the last is by the same author, a write replaces it."""


class Snapshot(NamedTuple):
    """A file at one moment, from which a change can be merged back."""

    content: Content
    """For a table, its CSV."""
    state: bytes
    version: int
    """For a binary file, the version that this is."""


async def newest(sql: Pool | Sql, file: UUID) -> int:
    number: int = await sql.fetchval(
        "SELECT coalesce(max(number), 0) FROM file_versions WHERE file = $1", file
    )
    return number


async def listed(sql: Pool | Sql, file: UUID, before: int | None, limit: int) -> list[Version]:
    rows = await sql.fetch(
        """SELECT number, extract(epoch FROM at)::float, cause, authors, size, blob IS NULL, diverged
        FROM file_versions WHERE file = $1 AND number < coalesce($2, number + 1) ORDER BY number DESC LIMIT $3""",
        *(file, before, limit),
    )
    return [Version(*row) for row in rows]


async def sizes(sql: Pool | Sql, files: list[UUID]) -> dict[UUID, int]:
    """As of each file's newest version."""
    rows = await sql.fetch(
        """SELECT id, size FROM unnest($1::uuid[]) id,
        LATERAL (SELECT size FROM file_versions WHERE file = id ORDER BY number DESC LIMIT 1) newest""",
        files,
    )
    return {row["id"]: row["size"] for row in rows}


async def made_by_agent(sql: Pool | Sql, file: UUID) -> list[int]:
    rows = await sql.fetch(
        "SELECT number FROM file_versions WHERE file = $1 AND cause = 'agent' ORDER BY number", file
    )
    return [number for (number,) in rows]


def _absence(number: int) -> Refusal:
    return Refusal("not_found", f"The file has no version {number}. Old versions are not kept for ever.")


async def load(sql: Pool | Sql, file: UUID, number: int) -> Snapshot:
    """Version 0 is the empty text that every file starts as."""
    if number == 0:
        return Snapshot("", EMPTY_UPDATE, 0)
    row = await sql.fetchrow(
        f"SELECT blob, size, reason, {states.COLUMNS} FROM file_versions WHERE file = $1 AND number = $2::bigint",
        file,
        number,
    )
    if row is None:
        raise _absence(number)
    blob, size, reason, *stored = row
    if blob:
        return Snapshot(Binary(Blob(blob, size), reason), EMPTY_UPDATE, number)
    return await asyncio.to_thread(of_state, await states.unpack(*stored), number)


def text_in(doc: Doc[Any]) -> str:
    return delimited.write(tables.read(tables.maps_in(doc))) if tables.is_table(doc) else str(SharedText(doc))


def of_state(state: bytes, version: int = 0) -> Snapshot:
    return Snapshot(text_in(new_doc(state)), state, version)


async def state_of(sql: Pool | Sql, file: UUID, number: int) -> bytes:
    """Like `load`, without working out the content."""
    row = await sql.fetchrow(
        f"SELECT {states.COLUMNS} FROM file_versions WHERE file = $1 AND number = $2", file, number
    )
    if row is None and number:
        raise _absence(number)
    return (row and await states.unpack(*row)) or EMPTY_UPDATE


async def current(tx: Transaction, id: UUID) -> Snapshot:
    file = await tree.get(tx.sql, id)
    if file.kind == "folder":
        raise Refusal("invalid", f"{file.path} is a folder.")
    if file.kind == "blob":
        return await load(tx.sql, id, await newest(tx.sql, id))
    doc = await tx.open(tree.doc_of(id))
    if file.kind == "table":
        return await compute(tx.sql, of_state, doc.get_update())
    return Snapshot(str(SharedText(doc)), doc.get_update(), 0)


async def _digest(tx: Transaction, file: UUID) -> bytes:
    """A table's covers its types and views, which its CSV lacks."""
    doc = await tx.open(tree.doc_of(file))
    if tables.is_table(doc):
        state = doc.get_update()
        return await compute(tx.sql, lambda: _table_digest(tables.maps_of(state)))
    return hashlib.sha256(str(SharedText(doc)).encode()).digest()


def _table_digest(maps: tables.Maps) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(maps, order="deterministic")).digest()


def _table_facts(state: bytes) -> tuple[str, bytes]:
    maps = tables.maps_of(state)
    return delimited.write(tables.read(maps)), _table_digest(maps)


async def note_typing(tx: Transaction, file: UUID) -> None:
    """Makes a version of what devices have written since the last one, if they have."""
    doc_id = tree.doc_of(file)
    now = await _digest(tx, file)
    digest = await tx.sql.fetchval(
        "SELECT digest FROM file_versions WHERE file = $1 AND blob IS NULL ORDER BY number DESC LIMIT 1", file
    )
    names = await tx.sql.fetch(
        """WITH typists AS (DELETE FROM document_authors WHERE doc = $1 RETURNING person)
        SELECT name FROM typists JOIN people ON id = person::uuid ORDER BY name""",
        doc_id,
    )
    if now != (digest or _NO_TEXT):
        await _add_text(tx, file, await newest(tx.sql, file) + 1, "typing", [name for (name,) in names])


async def add_text(tx: Transaction, file: UUID, author: Author) -> int:
    """Makes a version of the open document. Call `note_typing` before changing it."""
    number = await newest(tx.sql, file)
    replaces = number in author.own_versions and await tx.sql.fetchval(
        "DELETE FROM file_versions WHERE file = $1 AND number = $2 AND blob IS NULL AND authors = $3 RETURNING 1",
        *(file, number, [author.person.name]),
    )
    number += not replaces
    await _add_text(tx, file, number, author.cause, [author.person.name])
    return number


async def _add_text(tx: Transaction, file: UUID, number: int, cause: Cause, authors: list[str]) -> None:
    doc = await tx.open(tree.doc_of(file))
    state = doc.get_update()
    if tables.is_table(doc):
        content, digest = await compute(tx.sql, _table_facts, state)
    else:
        content, digest = str(SharedText(doc)), await _digest(tx, file)
    await tx.sql.execute(
        """INSERT INTO file_versions (file, number, cause, authors, size, digest, state, base)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)""",
        *(file, number, cause, authors, size_of(content), digest, *await states.pack(tx.sql, file, state)),
    )
    await _show(tx, file, None)


async def add_binary(tx: Transaction, file: UUID, content: Binary, author: Author, *, diverged: bool) -> int:
    number = await newest(tx.sql, file) + 1
    await tx.sql.execute(
        """INSERT INTO file_versions (file, number, cause, authors, size, blob, reason, diverged)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)""",
        *(
            file,
            number,
            author.cause,
            [author.person.name],
            content.blob.size,
            content.blob.id,
            content.reason,
        ),
        diverged,
    )
    await _show(tx, file, BlobEntry(content.blob.size, number, content.reason))
    return number


async def _show(tx: Transaction, id: UUID, blob: BlobEntry | None) -> None:
    file = await tree.get(tx.sql, id)
    if blob or file.kind == "blob":
        entries = await indexes.files(tx, file.project)
        entry = entries[id]
        entry.kind, entry.blob = "blob" if blob else "text", blob
        entries[id] = entry
        await tx.sql.execute("UPDATE files SET kind = $2 WHERE id = $1", id, entry.kind)
