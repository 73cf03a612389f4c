"""A project's folder tree. Rows decide, and the project's index shows them; its lock covers the whole tree."""

import time
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple
from uuid import UUID, uuid4

from plait.files import paths
from plait.projects import indexes
from plait.projects.shape import FileEntry, FileKind
from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal, not_found
from plait_sync.text import SharedText
from plait_sync.transaction import Transaction

_COLUMNS = "id, project, path, kind, trashed"
# "0" follows "/", so this is a range of the index, and a path's own characters mean nothing special.
_BELOW = "project = $1 AND NOT trashed AND folded_path > $2::text || '/' AND folded_path < $2::text || '0'"


class File(NamedTuple):
    id: UUID
    project: UUID
    path: str
    kind: FileKind
    trashed: bool


def doc_of(file: UUID) -> str:
    return f"file:{file}"


async def text_of(tx: Transaction, file: UUID) -> SharedText:
    return SharedText(await tx.open(doc_of(file)))


async def lock_files(tx: Transaction, files: Iterable[UUID]) -> None:
    """Call it before changing several: a change to one may lock the project, which comes after every file."""
    for file in sorted(files):
        await tx.open(doc_of(file))


async def in_use(sql: Pool | Sql, id: UUID, project: UUID) -> File | None:
    """None for a file that is in the trash, has gone from there, or has left the project with a chat."""
    row = await sql.fetchrow(
        f"SELECT {_COLUMNS} FROM files WHERE id = $1 AND project = $2 AND NOT trashed", id, project
    )
    return None if row is None else File(*row)


async def get(sql: Pool | Sql, id: UUID) -> File:
    row = await sql.fetchrow(f"SELECT {_COLUMNS} FROM files WHERE id = $1", id)
    if row is None:
        raise not_found()
    return File(*row)


async def find(sql: Pool | Sql, project: UUID, path: str) -> File | None:
    row = await sql.fetchrow(
        f"SELECT {_COLUMNS} FROM files WHERE project = $1 AND folded_path = $2 AND NOT trashed",
        *(project, paths.clean(path).casefold()),
    )
    return None if row is None else File(*row)


async def below(sql: Pool | Sql, project: UUID, folder: str | None = None) -> list[File]:
    """Everything in a folder or in the project, at any depth, by path."""
    where, arguments = (_BELOW, [folder.casefold()]) if folder else ("project = $1 AND NOT trashed", [])
    rows = await sql.fetch(
        f"SELECT {_COLUMNS} FROM files WHERE {where} ORDER BY folded_path", project, *arguments
    )
    return [File(*row) for row in rows]


async def with_suffixes(sql: Pool | Sql, project: UUID, suffixes: list[str]) -> list[File]:
    """The project's files whose names end so, in any letter case."""
    rows = await sql.fetch(
        f"""SELECT {_COLUMNS} FROM files WHERE project = $1 AND NOT trashed AND kind <> 'folder'
        AND '.' || split_part(folded_path, '.', -1) = ANY($2)""",
        *(project, suffixes),
    )
    return [File(*row) for row in rows]


async def in_trash(sql: Pool | Sql, project: UUID) -> list[File]:
    rows = await sql.fetch(
        f"SELECT {_COLUMNS} FROM files WHERE project = $1 AND trashed ORDER BY path", project
    )
    return [File(*row) for row in rows]


async def _free_path(tx: Transaction, project: UUID, path: str, file: UUID) -> str:
    """Makes the folders above a path, and numbers a name that is taken: two offline devices can pick the same."""
    await indexes.files(tx, project)
    *folders, name = paths.clean(path).split("/")
    above = ""
    for folder in folders:
        for number in count(1):
            candidate = above + (folder if number == 1 else f"{folder} {number}")
            found = await find(tx.sql, project, candidate)
            if found is None:
                await _insert(tx, project, uuid4(), candidate, "folder")
            elif found.id == file:
                if found.kind == "folder":
                    raise Refusal(
                        "conflict", "A folder cannot move into itself or into a folder that it holds."
                    )
                continue
            elif found.kind != "folder":
                continue
            above = f"{found.path if found else candidate}/"
            break
    taken = await find(tx.sql, project, above + name)
    if taken is None or taken.id == file:
        return above + name
    stem, suffix = above + PurePosixPath(name).stem, PurePosixPath(name).suffix
    # Thousands of chats can have one title, and of pasted images one name. "0" to ":" spans the digits.
    numbered = await tx.sql.fetchval(
        """SELECT array_agg(folded_path) FROM files WHERE project = $1 AND NOT trashed AND id <> $3
        AND folded_path > $2::text || ' 0' AND folded_path < $2::text || ' :'
        AND strpos(substr(folded_path, length($2)), '/') = 0""",
        *(project, stem.casefold(), file),
    )
    others, candidates = set(numbered or ()), (f"{stem} {number}{suffix}" for number in count(2))
    return paths.clean(next(it for it in candidates if it.casefold() not in others))


async def _insert(tx: Transaction, project: UUID, id: UUID, path: str, kind: FileKind) -> None:
    if not await tx.sql.fetchval(
        "INSERT INTO files VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING 1",
        *(id, project, path, path.casefold(), kind),
    ):
        if (await get(tx.sql, id)).project != project:
            raise not_found()
        raise Refusal("conflict", "This file id is taken. Choose a new one.")
    (await indexes.files(tx, project))[id] = FileEntry(path, time.time(), kind)


async def create(tx: Transaction, project: UUID, id: UUID, path: str, kind: FileKind = "text") -> File:
    path = await _free_path(tx, project, path, id)
    await _insert(tx, project, id, path, kind)
    if kind != "folder":
        await tx.open(doc_of(id), create=True)
    return File(id, project, path, kind, False)


async def _locked(tx: Transaction, id: UUID) -> File:
    await indexes.files(tx, (await get(tx.sql, id)).project)
    return await get(tx.sql, id)


async def _update(tx: Transaction, top: File, files: list[File], path: str, *, trashed: bool) -> File:
    """Puts `top` at `path`, with `files` below it as they were."""
    entries, rows = await indexes.files(tx, top.project), []
    for file in [top, *files]:
        entry = entries[file.id]
        entry.path = paths.clean("/".join([path, *file.path.split("/")[top.path.count("/") + 1 :]]))
        entry.trashed, entry.trashed_with = trashed, top.id if trashed and file is not top else None
        entries[file.id] = entry
        rows.append((file.id, entry.path, entry.path.casefold(), trashed, entry.trashed_with))
    await tx.sql.executemany(
        "UPDATE files SET path = $2, folded_path = $3, trashed = $4, trashed_with = $5 WHERE id = $1", rows
    )
    return top._replace(path=path, trashed=trashed)


async def move(tx: Transaction, id: UUID, path: str) -> File:
    file = await _locked(tx, id)
    if file.trashed:
        raise Refusal("conflict", f"{file.path} is in the trash. Restore it first.")
    path = await _free_path(tx, file.project, path, id)
    return await _update(tx, file, await below(tx.sql, file.project, file.path), path, trashed=False)


async def path_in(tx: Transaction, project: UUID, folder_id: UUID | None, path: str) -> str:
    """The folder is named by its id, so the path follows it wherever it has gone meanwhile."""
    if folder_id is None:
        return path
    await indexes.files(tx, project)
    folder = await get(tx.sql, folder_id)
    if folder.project != project:
        raise not_found()
    if folder.kind != "folder" or folder.trashed:
        raise Refusal("conflict", f"{folder.path} is not a folder, or is in the trash.")
    return f"{folder.path}/{path}"


async def move_into(tx: Transaction, id: UUID, folder_id: UUID | None) -> File:
    file = await _locked(tx, id)
    return await move(tx, id, await path_in(tx, file.project, folder_id, file.path.rpartition("/")[2]))


async def trash(tx: Transaction, id: UUID) -> File:
    """A text in the trash stays open to edits that are still on their way."""
    file = await _locked(tx, id)
    if file.trashed:
        return file
    return await _update(tx, file, await below(tx.sql, file.project, file.path), file.path, trashed=True)


async def restore(tx: Transaction, id: UUID) -> File:
    file = await _locked(tx, id)
    if not file.trashed:
        return file
    rows = await tx.sql.fetch(
        f"SELECT {_COLUMNS} FROM files WHERE trashed_with IN ($1, (SELECT trashed_with FROM files WHERE id = $1))",
        id,
    )
    inside = [
        other for row in rows if (other := File(*row)).id != id and paths.is_within(other.path, file.path)
    ]
    return await _update(tx, file, inside, await _free_path(tx, file.project, file.path, id), trashed=False)


async def hand_over(tx: Transaction, folder: File, project: UUID, path: str) -> None:
    """Moves a folder, with what it holds outside the trash, to another project. Lock both projects first."""
    inside = await below(tx.sql, folder.project, folder.path)
    path = await _free_path(tx, project, path, folder.id)
    old, new = await indexes.files(tx, folder.project), await indexes.files(tx, project)
    ids = [file.id for file in (folder, *inside)]
    for id in ids:
        new[id] = old[id]
        old.discard(id)
    # As trash they take no path in the new project until they get their own.
    await tx.sql.execute("UPDATE files SET project = $2, trashed = true WHERE id = ANY($1)", ids, project)
    await _update(tx, folder._replace(project=project), inside, path, trashed=False)


async def reinstate(tx: Transaction, project: UUID, id: UUID, entry: FileEntry) -> None:
    """Makes an empty file or folder as an archive lists it. One in the trash needs no folders and takes no path."""
    entries = await indexes.files(tx, project)
    path = paths.clean(entry.path) if entry.trashed else await _free_path(tx, project, entry.path, id)
    kind = "text" if entry.kind == "blob" else entry.kind
    within = entry.trashed_with if entry.trashed else None
    if not await tx.sql.fetchval(
        "INSERT INTO files VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING 1",
        *(id, project, path, path.casefold(), kind, entry.trashed, within),
    ):
        raise Refusal("conflict", "This file's id is taken.")
    entries[id] = FileEntry(path, entry.created, kind, entry.trashed, within)
    if kind != "folder":
        await tx.open(doc_of(id), create=True)
