"""Tools that find files: by listing, and by what they say."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.tool import Arguments, Later, Outcome, Outside, tool
from plait.chats.chat import Chat
from plait.documents import formats
from plait.files import bulk, chat_folders, contents, paths, tree, versions
from plait.files.tree import File
from plait.node import Node
from plait.search import sources
from plait_sync.hub import in_thread_if_large
from plait_sync.problems import Refusal

LISTED = 150
MAX_MATCHES = 60
MATCHES_PER_FILE = 10
SEARCH_SECONDS = 30
_AROUND_CHARACTERS = 100
_NAMED_UNREAD = 10

Folder = Annotated[str, Meta(description="A folder to keep within. Leave it out for the whole project.")]


async def within(chat: Chat, path: str) -> list[File]:
    """Other chats' scratch files show only when asked for by path."""
    if path.strip("/. "):
        top = await places.existing(chat, path)
        return await tree.below(chat.tx.sql, top.project, top.path) if top.kind == "folder" else [top]
    working = await chat_folders.existing(chat)
    return [
        file
        for file in await tree.below(chat.tx.sql, chat.head.project)
        if not places.is_scratch(file.path) or (working and paths.is_within(file.path, working.path))
    ]


class ListFiles(Arguments):
    path: Folder = ""
    offset: Annotated[int, Meta(ge=1, description="The entry to start at, counting from 1.")] = 1
    trash: Annotated[bool, Meta(description="List the project's trash instead.")] = False


@tool("reads", untrusted=True)
async def list_files(arguments: ListFiles, work: Work) -> Outcome:
    """List files and folders at every depth, with kinds and sizes, and name this chat's working folder and
    attached folders. A long list comes in parts, and its last line says where the next part starts."""
    chat = work.chat
    files = await (
        tree.in_trash(chat.tx.sql, chat.head.project) if arguments.trash else within(chat, arguments.path)
    )
    shown = files[arguments.offset - 1 :][:LISTED]
    sizes = await versions.sizes(chat.tx.sql, [file.id for file in shown])
    listing = [_entry(file, sizes.get(file.id)) for file in shown] or ["There are no files."]
    if (following := arguments.offset + len(shown)) <= len(files):
        listing.append(f"({len(files)} entries in all; go on with offset {following}.)")
    return Outcome("\n".join(filter(None, [await chat_folders.describe(chat), *listing])))


def _entry(file: File, size: int | None) -> str:
    if file.kind == "folder":
        return f"/{file.path}/"
    kind = file.kind if file.kind != "blob" else formats.format_of(file.path) or "binary"
    return f"/{file.path} ({kind}{f', {contents.size_in_words(size)}' if size else ''})"


class SearchFiles(Arguments):
    query: Annotated[
        str, Meta(min_length=1, max_length=200, description="A word or an exact phrase. It is not a pattern.")
    ]
    path: Folder = ""


@tool("reads", untrusted=True)
async def search_files(arguments: SearchFiles, work: Work) -> Later:
    """Find every place of an exact word or phrase, in any letter case, in the names of files and the lines of
    texts and documents (PDF, DOCX, XLSX, PPTX, EPUB, ZIP). Each match gives a line number to use as read_file's
    offset. To find what the files say about a subject, use search_project."""
    files = [file for file in await within(work.chat, arguments.path) if file.kind != "folder"]
    # Texts are quick, so they go before documents that may have to be converted.
    files.sort(key=lambda file: file.kind != "text")

    async def search(outside: Outside) -> Outcome:
        return Outcome(await _search(outside.node, files, arguments.query.casefold(), outside.mask))

    return search


async def _search(node: Node, files: list[File], query: str, mask: Callable[[str], str]) -> str:
    report: list[str] = []
    unread: list[str] = []
    by_id, searched = {file.id: file for file in files}, 0
    with suppress(TimeoutError):
        async with asyncio.timeout(SEARCH_SECONDS):
            async for id, content in bulk.present(node.engine.pool, list(by_id)):
                if len(report) >= MAX_MATCHES:
                    break
                file = by_id[id]
                try:
                    text = "\n\n".join(await sources.pages_in(node, file.path, content))
                    found = await in_thread_if_large(len(text), _matches, text, query, mask)
                except Refusal:
                    found = []
                    unread.append(f"/{file.path}")
                if found or query in file.path.rpartition("/")[2].casefold():
                    report += [places.link(file), *found]
                searched += 1
            else:
                searched = len(files)
    report = report or ["Nothing matches."]
    if unread:
        more = f" and {len(unread) - _NAMED_UNREAD} more" if len(unread) > _NAMED_UNREAD else ""
        report.append(f"(Unreadable, so not searched: {', '.join(unread[:_NAMED_UNREAD])}{more}.)")
    if searched < len(files):
        report.append(f"(Stopped with {len(files) - searched} files to go. Narrow the query or the path.)")
    return "\n".join(report)


def _matches(text: str, query: str, mask: Callable[[str], str]) -> list[str]:
    """A line is masked before it is cut, since no mask knows a piece of a secret."""
    found: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if query in line.casefold() and (at := (line := mask(line)).casefold().find(query)) >= 0:
            if len(found) == MATCHES_PER_FILE:
                return [*found, "  (and more)"]
            excerpt = line[max(0, at - _AROUND_CHARACTERS) : at + len(query) + _AROUND_CHARACTERS]
            found.append(f"  {number}: {excerpt.strip()}")
    return found
