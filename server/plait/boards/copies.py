"""Takes the copy that a board shows. Text is copied, because a version can still be replaced while a turn runs."""

import hashlib
import posixpath
from typing import NamedTuple
from uuid import UUID, uuid4

from plait.exports import illustrations, references
from plait.files import chat_folders, contents, paths, tree, versions
from plait.files.contents import Content
from plait.files.tree import File
from plait_sync.database import Sql
from plait_sync.problems import Refusal, not_found
from plait_sync.transaction import Transaction

MAX_FILES = 500
MAX_TEXT_BYTES = 32 * 2**20


class Copy(NamedTuple):
    file: File
    path: str | None
    content: Content


async def take(tx: Transaction, project: UUID, sources: list[UUID]) -> list[Copy]:
    """The files, what the folders hold, and the images that any of them shows."""
    listed = await _listed(tx.sql, project, sources)
    # What the files have in common, such as a chat's title, is not the readers' business.
    top = posixpath.commonpath([posixpath.dirname(file.path) for file in listed])
    images = await illustrations.candidates(tx.sql, project)
    copies: dict[UUID, Copy] = {}
    text_bytes, shown = 0, []

    async def add(file: File, path: str | None) -> Content:
        nonlocal text_bytes
        _check_count(len(copies) + 1)
        content = (await versions.current(tx, file.id)).content
        text_bytes += contents.size_of(content) if isinstance(content, str) else 0
        if text_bytes > MAX_TEXT_BYTES:
            raise Refusal(
                "too_large", f"A board holds up to {MAX_TEXT_BYTES // 2**20} MB of text. Publish fewer files."
            )
        copies[file.id] = Copy(file, path, content)
        return content

    for file in sorted(listed):
        content = await add(file, file.path.removeprefix(top).removeprefix("/"))
        if isinstance(content, str) and (
            references.is_markdown(file.path) or paths.media_type(file.path) == "text/html"
        ):
            shown += await illustrations.shown_in(content, file.path, images)
    for image in sorted(set(shown) - listed):
        await add(image, None)
    return list(copies.values())


async def _listed(sql: Sql, project: UUID, sources: list[UUID]) -> set[File]:
    files: set[File] = set()
    for id in set(sources):
        source = await tree.get(sql, id)
        if source.project != project:
            raise not_found()
        if source.trashed:
            raise Refusal("conflict", f"{source.path} is in the trash. Restore it, or publish without it.")
        inside = await tree.below(sql, project, source.path) if source.kind == "folder" else [source]
        files.update(
            file
            for file in inside
            if file.kind != "folder"
            and chat_folders.SCRATCH not in file.path[len(source.path) :].casefold().split("/")
        )
        _check_count(len(files))
    if not files:
        raise Refusal("invalid", "There are no files to publish. Choose a file, or a folder that holds some.")
    return files


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise Refusal("too_large", f"A board holds up to {MAX_FILES} files. Publish fewer.")


def digest(copies: list[Copy]) -> str:
    """Changes with anything that a reader of the board would see."""
    whole = hashlib.sha256()
    for file, path, content in copies:
        held = hashlib.sha256(content.encode()).hexdigest() if isinstance(content, str) else content.blob.id
        whole.update(f"{file.id}\0{path}\0{held}\0".encode())
    return whole.hexdigest()


async def store(sql: Sql, board: UUID, copies: list[Copy]) -> None:
    """Puts these in place of whatever the board held."""
    await sql.execute("DELETE FROM board_files WHERE board = $1", board)
    await sql.executemany(
        "INSERT INTO board_files VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        [
            (
                *(board, uuid4(), file.id, file.path, path, contents.size_of(content)),
                *((content.encode(), None) if isinstance(content, str) else (None, content.blob.id)),
            )
            for file, path, content in copies
        ],
    )
