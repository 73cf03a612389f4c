"""Sends a file's content so that a browser can show it but never run it."""

import re
from typing import Any
from urllib.parse import quote

from litestar import Request
from litestar.response import Stream

from plait.blobs.store import Blobs
from plait.files import contents, paths
from plait.files.contents import Content

POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'; font-src data:"
)


def disposition(kind: str, path: str) -> str:
    return f"{kind}; filename*=UTF-8''{quote(path.rpartition('/')[2], safe='')}"


def send(
    request: Request[Any, Any, Any], blobs: Blobs, path: str, content: Content, etag: str, *, download: bool
) -> Stream:
    """Honours one byte range, which players need in order to seek."""
    size, media_type = contents.size_of(content), paths.media_type(path)
    if isinstance(content, str) and "svg" not in media_type:
        # Served under its own type, a person's file could be loaded as this site's script or style.
        media_type = "text/plain"
    elif not media_type.startswith(("image/", "audio/", "video/", "application/pdf")):
        media_type = "application/octet-stream"
    headers = {
        "etag": f'"{etag}"',
        "accept-ranges": "bytes",
        "content-security-policy": POLICY,
        # An SVG still shows in an image. Opened as a page, its preconnect hints would escape the policy.
        "content-disposition": disposition(
            "attachment" if download or "svg" in media_type else "inline", path
        ),
    }
    start, end, status = 0, size, 200
    asked = re.fullmatch(r"bytes=(\d{0,15})-(\d{0,15})", request.headers.get("range", ""))
    if asked and any(asked.groups()) and request.headers.get("if-range", headers["etag"]) == headers["etag"]:
        start = int(asked[1]) if asked[1] else max(0, size - int(asked[2]))
        end = min(size, int(asked[2]) + 1) if all(asked.groups()) else size
        if start < end:
            status, headers["content-range"] = 206, f"bytes {start}-{end - 1}/{size}"
        else:
            status, headers["content-range"], start, end = 416, f"bytes */{size}", 0, 0
    headers["content-length"] = str(end - start)
    return Stream(
        contents.stream(blobs, content, start, end),
        status_code=status,
        media_type=media_type,
        headers=headers,
    )
