"""A project's files by path. Paths that differ only in letter case are the same path."""

import time
import unicodedata
from itertools import count
from pathlib import PurePosixPath
from uuid import UUID

from plait.projects import indexes
from plait.projects.shape import FileEntry
from plait_sync.problems import Refusal
from plait_sync.text import SharedText
from plait_sync.transaction import Transaction

MAX_PATH_CHARACTERS = 500
MAX_TEXT_BYTES = 8 * 2**20


def doc_of(file: UUID) -> str:
    return f"file:{file}"


async def text_of(tx: Transaction, file: UUID) -> SharedText:
    return SharedText(await tx.open(doc_of(file)))


def check_size(text: str) -> None:
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise Refusal("too_large", f"A text file holds up to {MAX_TEXT_BYTES // 2**20} MB.")


def clean_path(path: str) -> str:
    names = [name.strip() for name in unicodedata.normalize("NFC", path).split("/")]
    cleaned = "/".join(name for name in names if name not in ("", "."))
    if not cleaned or len(cleaned) > MAX_PATH_CHARACTERS:
        raise Refusal("invalid", f"A file's path needs 1 to {MAX_PATH_CHARACTERS} characters.")
    if ".." in names or any(unicodedata.category(character) == "Cc" for character in cleaned):
        raise Refusal(
            "invalid", "A file's path cannot hold `..` as a folder, a line break or a control character."
        )
    return cleaned


async def find(tx: Transaction, project: UUID, path: str) -> tuple[UUID, str] | None:
    row = await tx.sql.fetchrow(
        "SELECT id, path FROM files WHERE project = $1 AND folded_path = $2 AND NOT trashed",
        project,
        clean_path(path).casefold(),
    )
    return None if row is None else (row[0], row[1])


async def paths(tx: Transaction, project: UUID) -> list[tuple[UUID, str]]:
    rows = await tx.sql.fetch(
        "SELECT id, path FROM files WHERE project = $1 AND NOT trashed ORDER BY folded_path", project
    )
    return [(id, path) for id, path in rows]


async def _free_path(tx: Transaction, project: UUID, path: str, file: UUID) -> str:
    """Two devices can pick one path while offline, and both files must stay."""
    await indexes.files(tx, project)  # its lock keeps the path free until the commit
    wanted = PurePosixPath(clean_path(path))
    for number in count(1):
        candidate = str(wanted if number == 1 else wanted.with_name(f"{wanted.stem} {number}{wanted.suffix}"))
        taken = await find(tx, project, candidate)
        if taken is None or taken[0] == file:
            break
    return candidate


async def create(tx: Transaction, project: UUID, file: UUID, path: str) -> str:
    path = await _free_path(tx, project, path, file)
    if not await tx.sql.fetchval(
        "INSERT INTO files VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1",
        *(file, project, path, path.casefold()),
    ):
        raise Refusal("conflict", "This file id is taken. Choose a new one.")
    await tx.open(doc_of(file), create=True)
    (await indexes.files(tx, project))[file] = FileEntry(path, time.time())
    return path


async def place(
    tx: Transaction, project: UUID, file: UUID, *, path: str | None = None, trashed: bool | None = None
) -> None:
    """Moves a file, to or from the trash too. Its text stays open to edits that are still on their way."""
    entries = await indexes.files(tx, project)
    entry = entries[file]
    entry.trashed = entry.trashed if trashed is None else trashed
    entry.path = entry.path if path is None else clean_path(path)
    if not entry.trashed:
        entry.path = await _free_path(tx, project, entry.path, file)
    await tx.sql.execute(
        "UPDATE files SET path = $2, folded_path = $3, trashed = $4 WHERE id = $1",
        *(file, entry.path, entry.path.casefold(), entry.trashed),
    )
    entries[file] = entry
