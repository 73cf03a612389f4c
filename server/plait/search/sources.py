"""What is indexed: messages, the text of files, and the names of chats and files. Drafts never are."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from uuid import UUID

from plait.chats.chat import AGENT
from plait.chats.pages import Page, Post
from plait.chats.shape import IMPORTED, TextPart
from plait.documents import formats, reader
from plait.files import bulk, chat_folders, lines, paths, tree, versions
from plait.files.contents import Content
from plait.files.tree import File
from plait.node import Node
from plait.search import meaning
from plait.tables import shape as tables
from plait_search.cutting import cut
from plait_search.passages import MEANING, Passage, Reading
from plait_search.words import clean
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool
from plait_sync.frames import Person
from plait_sync.hub import in_thread_if_large
from plait_sync.problems import Refusal

SECTION = 6000
"""Words match together within a section of up to so many characters."""
_OVERLAP = 200
# Small embedding models read about 256 tokens.
_EMBEDDED = 1000

_PAGE_HEADING = re.compile(r"\A## (?:Page|Slide) \d+$", re.MULTILINE)

# Each LIMIT keeps the planner to a lookup, where it would read whole tables for one new message.
_STALE = f"""
WITH asked AS (SELECT unnest($1::text[]) COLLATE "C" AS prefix),
names AS (
    SELECT found.* FROM asked, LATERAL (
        SELECT id FROM documents WHERE id >= prefix AND id < prefix || '~'
        UNION SELECT source FROM search_sources WHERE source >= prefix AND source < prefix || '~') found
), marked AS (
    SELECT id, coalesce(chat.project, file.project) AS project, file.kind = 'blob' AS is_blob,
        CASE WHEN d.position = file.compared THEN file.uuid END AS settled,
        d.epoch || '.' || d.position || '.' || d.tag || CASE split_part(id, ':', 1)
            WHEN 'project' THEN ''
            WHEN 'page' THEN ' ' || chat.project
            WHEN 'file' THEN ' ' || file.project || ' ' || file.content || ' ' || $2
        END AS mark
    FROM names
    LEFT JOIN LATERAL (SELECT epoch, position, tag FROM documents WHERE id = names.id LIMIT 1) d ON true
    LEFT JOIN LATERAL (
        SELECT project FROM chats WHERE id = CASE WHEN names.id LIKE 'page:%' THEN substr(names.id, 6, 36)::uuid END
        LIMIT 1
    ) chat ON true
    LEFT JOIN LATERAL (
        SELECT id AS uuid, project, kind, compared, CASE kind WHEN 'blob'
            THEN (SELECT max(number) FROM file_versions WHERE file = files.id) || path ELSE '' END AS content
        FROM files WHERE id = CASE WHEN names.id LIKE 'file:%' THEN substr(names.id, 6, 36)::uuid END
            AND NOT trashed AND position('/{chat_folders.SCRATCH}/' IN '/' || folded_path) = 0
        LIMIT 1
    ) file ON true
)
SELECT DISTINCT id, mark, project, is_blob,
    coalesce((SELECT length(state) FROM document_snapshots WHERE doc = id), 0)
        + (SELECT coalesce(sum(length(update)), 0) FROM document_log WHERE doc = id),
    extract(epoch FROM coalesce((SELECT max(at) FROM file_versions WHERE file = settled), now()))::float
FROM marked
WHERE mark IS DISTINCT FROM (SELECT mark FROM search_sources WHERE source = id)
"""
EVERYTHING = ("file:", "page:", "project:")


class Source(NamedTuple):
    doc: str
    mark: str | None
    """Its cursor, with whatever else its passages depend on. None if it should have none."""
    project: UUID
    is_blob: bool
    size: int
    """The bytes that its document is stored in."""
    at: float
    """When a file last changed."""

    @property
    def thing(self) -> UUID:
        """The id of its file, chat or project."""
        return UUID(self.doc.split(":")[1])


async def stale(pool: Pool, prefixes: Iterable[str], model: str) -> list[Source]:
    """The documents, of those whose ids start so, that are not as they were when last read."""
    return [Source(*row) for row in await pool.fetch(_STALE, list(prefixes), model)]


async def read_page(source: Source, updates: list[bytes]) -> Reading:
    passages = await in_thread_if_large(source.size, lambda: list(_messages(source, updates)))
    return Reading(source.doc, source.mark, passages)


def _messages(source: Source, updates: list[bytes]) -> Iterator[Passage]:
    """An answer is indexed when it stops streaming."""
    page = Page(source.doc, int(source.doc.rpartition(":")[2]), new_doc(*updates))
    for message in sorted(page.messages.all().values(), key=lambda message: message.number):
        if message.status != "streaming":
            post, steps = Post(page, message), dict[int, str]()
            for index, part in enumerate(post.parts()):
                if isinstance(part, TextPart):
                    steps[part.step] = steps.get(part.step, "") + post.text_of(index, part)
            for line, text in cut(clean("\n\n".join(steps.values())), SECTION, _OVERLAP):
                yield Passage(
                    source.project, "message", message.id, text, message.at, _signed(message.author), line
                )


def _signed(author: Person) -> str:
    """Custom agents share one id, and so do the people whom archives name."""
    has_no_account = author.id in (AGENT.id, IMPORTED) and author != AGENT
    return f"{author.id} {clean(author.name)}" if has_no_account else author.id


async def pages_in(node: Node, path: str, content: Content) -> list[str]:
    """A file's text, with the lines that `read_file` counts. Refuses what cannot be read."""
    if isinstance(content, str):
        return [lines.plain(content)]
    if formats.format_of(path) == "image" or paths.media_type(path).startswith(
        ("image/", "audio/", "video/")
    ):
        return []
    return [lines.plain(page) for page in (await reader.read(node, path, content)).pages]


async def pages_of(node: Node, file: File) -> list[str]:
    """As it is now."""
    found = [content async for _, content in bulk.present(node.engine.pool, [file.id])]
    return await pages_in(node, file.path, found[0]) if found else []


async def read_text(node: Node, source: Source, updates: list[bytes], model: str) -> Reading:
    def decode() -> tuple[str, bool]:
        doc = new_doc(*updates)
        return lines.plain(versions.text_in(doc)), tables.is_table(doc)

    text, is_table = await in_thread_if_large(source.size, decode)
    # A table is asked by query.
    return await _reading(node, source, [text], "" if is_table else model)


async def read_blob(node: Node, source: Source, model: str) -> Reading:
    """One that can never be read is still found by its name. A refusal means that it may be readable later."""
    file = await tree.get(node.engine.pool, source.thing)
    try:
        pages = await pages_of(node, file)
    except Refusal:
        # The reader keeps the causes that last. Running out of time on a busy machine is not one.
        if formats.format_of(file.path) and not await node.engine.pool.fetch(
            """SELECT FROM readings
            WHERE blob = (SELECT blob FROM file_versions WHERE file = $1 ORDER BY number DESC LIMIT 1)""",
            file.id,
        ):
            raise
        pages = []
    return await _reading(node, source, [_PAGE_HEADING.sub("", page) for page in pages], model)


async def _reading(node: Node, source: Source, pages: list[str], model: str) -> Reading:
    mask = await meaning.mask_for(node, source.project) if model and pages else None
    passages = await in_thread_if_large(sum(map(len, pages)), lambda: list(_sections(source, pages, mask)))
    return Reading(source.doc, source.mark, passages, model=model)


def _sections(source: Source, pages: list[str], mask: Callable[[str], str] | None) -> Iterator[Passage]:
    file, above = source.thing, 0
    for number, page in enumerate(pages, 1):
        text = clean(page)
        pieces = [("file", piece) for piece in cut(text, SECTION, _OVERLAP)]
        # A piece of a secret is not recognised once it is cut.
        if mask:
            pieces += [(MEANING, piece) for piece in cut(mask(text), _EMBEDDED)]
        for kind, (line, piece) in pieces:
            yield Passage(
                source.project,
                kind,
                file,
                piece,
                source.at,
                "",
                above + line,
                number if len(pages) > 1 else 0,
            )
        above += page.count("\n") + 2
