"""What a file holds: text, which is a shared document, or other bytes, which stay whole."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from plait.blobs.store import Blob, Blobs
from plait.files.sniffing import MAX_TEXT_BYTES, Reason, why_not_text
from plait.projects.shape import FileKind
from plait.tables import delimited, limits
from plait_sync.problems import Refusal

_SNIFFED_BYTES = 64 * 2**10


class Binary(NamedTuple):
    blob: Blob
    reason: Reason

    @property
    def explanation(self) -> str:
        return {
            "binary": "It is not a text file.",
            "encoding": "It is not UTF-8, so it is kept as it is. Save it as UTF-8 to edit it here.",
            "too_large": f"It is over {MAX_TEXT_BYTES // 2**20} MB, the most that opens as text.",
        }[self.reason]


Content = str | Binary


def check_size(text: str, *, beside: int = 0) -> None:
    if len(text.encode()) + beside > MAX_TEXT_BYTES:
        raise Refusal("too_large", f"A text file holds up to {MAX_TEXT_BYTES // 2**20} MB.")


async def classify(blobs: Blobs, blob: Blob, path: str) -> Content:
    """Text keeps its byte order mark and line ends, so it downloads as it came."""
    data = await blobs.read(blob, None if blob.size <= MAX_TEXT_BYTES else _SNIFFED_BYTES)
    reason = why_not_text(path, blob.size, data)
    return Binary(blob, reason) if reason else data.decode()


async def replacing(blobs: Blobs, blob: Blob, path: str, kind: FileKind) -> Content:
    """What new bytes are to a file that exists. A table takes more CSV than a text file could hold."""
    if kind != "table":
        # A text stays one under any name, such as a picture's.
        return await classify(blobs, blob, "" if kind == "text" else path)
    limits.check_file(blob.size)
    return delimited.decoded(await blobs.read(blob))


def size_of(content: Content) -> int:
    return len(content.encode()) if isinstance(content, str) else content.blob.size


def size_in_words(size: int) -> str:
    if size < 2**10:
        return f"{size} bytes"
    return f"{size / 2**10:.1f} KB" if size < 2**20 else f"{size / 2**20:.1f} MB"


async def stream(
    blobs: Blobs, content: Content, start: int = 0, end: int | None = None
) -> AsyncIterator[bytes]:
    if isinstance(content, str):
        yield content.encode()[start:end]
    else:
        async for piece in blobs.stream(content.blob, start, end):
            yield piece
