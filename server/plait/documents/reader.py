"""Has a child process read a file, and keeps what a blob gave. Never call it inside a transaction."""

from collections.abc import AsyncIterator
from uuid import UUID

import msgspec

from plait.blobs.store import Blob
from plait.documents import confinement, formats
from plait.documents.formats import Format, Reading
from plait.files import contents
from plait.files.contents import Binary, Content
from plait.node import Node
from plait_sync.problems import Refusal

_MAX_OUTPUT_BYTES = 5 * formats.MAX_CHARACTERS

_decode = msgspec.msgpack.Decoder(Reading).decode


def format_for(path: str, content: Content) -> Format:
    """Refuses, with the cause, what no format covers."""
    if format := formats.format_of(path):
        return format
    if isinstance(content, str) or content.reason == "too_large":
        return "text"
    if content.reason == "encoding":
        raise _refusal(path, "It is not UTF-8 text. Save it as UTF-8.")
    raise _refusal(path, "It is not text, a PDF, DOCX, XLSX, PPTX, EPUB or ZIP file, or a common image.")


async def read(node: Node, path: str, content: Content) -> Reading:
    format = format_for(path, content)
    if isinstance(content, Binary):
        reading = await _of_blob(node, content.blob, format)
    elif format == "text":
        reading = Reading([content.removeprefix("\ufeff")])
    else:
        async with confinement.slots:
            reading, _ = await _in_child(contents.stream(node.blobs, content), format)
    if reading.problem:
        raise _refusal(path, reading.problem)
    return reading


async def image(node: Node, blob: UUID) -> Reading:
    size = await node.engine.pool.fetchval("SELECT size FROM blobs WHERE id = $1", blob)
    if size is None:
        return Reading(problem="It has since been deleted.")
    return await _of_blob(node, Blob(blob, size), "image")


def _refusal(path: str, cause: str) -> Refusal:
    return Refusal("invalid", f"{path.rpartition('/')[2]} cannot be read. {cause}")


async def _kept(node: Node, blob: Blob, format: Format) -> Reading | None:
    kept = await node.engine.pool.fetchval(
        "SELECT reading FROM readings WHERE blob = $1 AND format = $2", blob.id, format
    )
    return _decode(kept) if kept else None


async def _of_blob(node: Node, blob: Blob, format: Format) -> Reading:
    if reading := await _kept(node, blob, format):
        return reading
    async with confinement.slots:
        if reading := await _kept(node, blob, format):
            return reading
        reading, is_lasting = await _in_child(node.blobs.stream(blob), format)
        if is_lasting:
            await node.engine.pool.execute(
                "INSERT INTO readings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                *(blob.id, format, msgspec.msgpack.encode(reading)),
            )
        return reading


async def _in_child(pieces: AsyncIterator[bytes], format: Format) -> tuple[Reading, bool]:
    """With whether the result lasts: running out of time, or being killed, may be due to a busy machine."""
    try:
        output = await confinement.run("plait.documents.child", pieces, format, max_bytes=_MAX_OUTPUT_BYTES)
    except TimeoutError:
        return Reading(problem=f"Reading it takes over {formats.SECONDS} s. Split it into parts."), False
    if not output:
        return Reading(problem="It is damaged, or too complex to read in the memory allowed."), False
    return _decode(output), True
