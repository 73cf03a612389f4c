"""Has a child process read a file, and keeps what a blob gave. Never call it inside a transaction."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncIterator
from contextlib import suppress
from uuid import UUID

import msgspec

from plait.blobs.store import Blob
from plait.documents import formats
from plait.documents.formats import Format, Reading
from plait.files import contents
from plait.files.contents import Binary, Content
from plait.node import Node
from plait_sync.problems import Refusal

AT_ONCE = 2
_MAX_OUTPUT_BYTES = 5 * formats.MAX_CHARACTERS
# None of the server's secrets, and no pool of threads whose stacks would count as memory.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

_slots = asyncio.Semaphore(AT_ONCE)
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
        async with _slots:
            reading, _ = await _in_child(contents.stream(node.blobs, content), format)
    if reading.problem:
        raise _refusal(path, reading.problem)
    return reading


async def image(node: Node, blob: UUID) -> Reading:
    size = await node.engine.pool.fetchval("SELECT size FROM blobs WHERE id = $1", blob)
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
    async with _slots:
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
    command = (sys.executable, "-I", "-m", "plait.documents.child", format)
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=_ENVIRONMENT
    )
    assert child.stdin and child.stdout
    output = bytearray()
    try:
        async with asyncio.timeout(formats.SECONDS):
            async for piece in pieces:
                child.stdin.write(piece)
                await child.stdin.drain()
            child.stdin.close()
            while len(output) <= _MAX_OUTPUT_BYTES and (piece := await child.stdout.read(2**20)):
                output += piece
        return _decode(output), True
    except TimeoutError:
        return Reading(problem=f"Reading it takes over {formats.SECONDS} s. Split it into parts."), False
    except (msgspec.DecodeError, ConnectionError):
        return Reading(problem="It is damaged, or too complex to read in the memory allowed."), False
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
