"""Tells text from other bytes. The server and the folder mirror must agree on it."""

import codecs
from typing import Literal

from plait.files import paths

MAX_TEXT_BYTES = 4 * 2**20

Reason = Literal["binary", "encoding", "too_large"]


def why_not_text(path: str, size: int, data: bytes) -> Reason | None:
    """`data` is the whole file or, if that is too large for a text, its start."""
    media_type, small = paths.media_type(path), size <= MAX_TEXT_BYTES
    if media_type.startswith(("image/", "audio/", "video/", "application/pdf")) and "svg" not in media_type:
        return "binary"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, final=small)
    except UnicodeDecodeError:
        return "encoding" if media_type.startswith("text/") or b"\0" not in data else "binary"
    if b"\0" in data:
        return "binary"
    return None if small else "too_large"
