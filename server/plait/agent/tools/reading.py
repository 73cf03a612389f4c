"""The tool that reads a text, a document or an image."""

import asyncio
from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.results import PIECE_CHARACTERS
from plait.agent.tools.tool import Arguments, Later, Outcome, Outside, ToolError, tool
from plait.documents import reader
from plait.files import lines, versions, writing
from plait.files.contents import Binary
from plait.files.tree import File
from plait.files.versions import Snapshot
from plait.speech import sounds, transcribing


class ReadFile(Arguments):
    path: Path
    offset: Annotated[int, Meta(ge=1, description="The line to start at, counting from 1.")] = 1
    limit: Annotated[int, Meta(ge=1, description="The most lines to read.")] = 2000
    page: Annotated[
        int,
        Meta(
            ge=0,
            description="Read only this page of a PDF, slide of a deck, sheet of a workbook or file of a ZIP, "
            "counting from 1. The offset then counts within it. 0 reads them all.",
        ),
    ] = 0
    rendered: Annotated[bool, Meta(description="For HTML: read what the page says, not its source.")] = False


@tool("reads", untrusted=True, seconds=1800)
async def read_file(arguments: ReadFile, work: Work) -> Outcome | Later:
    """Read a text file as it is at this moment, with what people have typed. PDF, DOCX, XLSX, PPTX, EPUB and ZIP
    files come as Markdown, an image is shown to you, and audio or video is transcribed.
    A long file comes in parts, and the first line of the
    result says where the next part starts."""
    file = await places.existing(work.chat, arguments.path)
    snapshot = await versions.current(work.chat.tx, file.id)
    content = snapshot.content
    if isinstance(content, str) and not arguments.rendered:
        await _remember(work, file, snapshot, is_start=arguments.offset == 1)
        return Outcome(_part(file, [content], arguments))
    payer = work.payer

    async def listen(outside: Outside) -> Outcome:
        try:
            transcript = await transcribing.transcribe(outside.node, content, payer)
        except (sounds.Unusable, sounds.EngineError) as error:
            raise ToolError(f"{file.path} was not transcribed. {error}") from None
        return Outcome(_part(file, [transcript.timed], arguments))

    if sounds.has_sound(file.path):
        return listen
    reader.format_for(file.path, content)

    async def convert(outside: Outside) -> Outcome:
        reading = await reader.read(outside.node, file.path, content)
        if reading.image and isinstance(content, Binary):
            return Outcome(f"{places.link(file)} is an image.", image=content.blob.id)
        return Outcome(await asyncio.to_thread(_part, file, reading.pages, arguments))

    return convert


async def _remember(work: Work, file: File, snapshot: Snapshot, *, is_start: bool) -> None:
    """Parts read from different versions add up to none that a whole new text could be merged from."""
    sql, name = work.chat.tx.sql, work.chat.doc_id
    if is_start:
        await writing.remember_read(sql, file.id, name, snapshot.state)
    elif (earlier := await writing.recall_read(sql, file.id, name)) and earlier.content != snapshot.content:
        await writing.forget_read(sql, file.id, name)


def _part(file: File, pages: list[str], arguments: ReadFile) -> str:
    heading, page = [places.link(file)], arguments.page
    if page > len(pages):
        raise ToolError(f"{file.path} has no page {page}: its last is {len(pages)}.")
    if len(pages) > 1:
        heading.append(f"page {page} of {len(pages)}" if page else f"{len(pages)} pages")
    text = lines.split(lines.plain(pages[page - 1] if page else "\n\n".join(pages)))
    first = end = arguments.offset - 1
    if first and first >= len(text):
        raise ToolError(f"{file.path} has only {len(text)} lines{' on that page' if page else ''}.")
    size, last = 0, min(len(text), first + arguments.limit)
    while end < last and (end == first or size + len(text[end]) < PIECE_CHARACTERS):
        size += len(text[end])
        end += 1
    heading.append(f"lines {first + 1} to {end} of {len(text)}" if text else "empty")
    more = f"; go on with offset {end + 1}" if end < len(text) else ""
    return f"{', '.join(heading)}{more}:\n{''.join(text[first:end])}"
