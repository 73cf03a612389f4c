"""What a file holds: text, which is a shared document, or other bytes, which stay whole."""

import codecs
from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

from plait.blobs.store import Blob, Blobs
from plait.files import paths
from plait_sync.problems import Refusal

MAX_TEXT_BYTES = 4 * 2**20
_SNIFFED_BYTES = 64 * 2**10

Reason = Literal["binary", "encoding", "too_large"]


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
    media_type = paths.media_type(path)
    small = blob.size <= MAX_TEXT_BYTES
    data = await blobs.read(blob, None if small else _SNIFFED_BYTES)
    is_media = (
        media_type.startswith(("image/", "audio/", "video/", "application/pdf")) and "svg" not in media_type
    )
    if is_media:
        return Binary(blob, "binary")
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data, final=small)
    except UnicodeDecodeError:
        return Binary(blob, "encoding" if media_type.startswith("text/") or b"\0" not in data else "binary")
    if "\0" in text:
        return Binary(blob, "binary")
    return text if small else Binary(blob, "too_large")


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
