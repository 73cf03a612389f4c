"""Serves the web app, compressed ahead of time where the browser accepts that."""

import mimetypes
from pathlib import Path
from typing import Any

from litestar import Request, get
from litestar.response import File

from plait.node import Node
from plait_sync.problems import Refusal

_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob: https: http:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)

# The page that holds HTML previews carries the rest of its policy itself; these work only as headers.
_STAGE_HEADERS = {
    "content-security-policy": "sandbox allow-scripts; frame-ancestors 'self'",
    # Covers what a content policy does not: WebRTC, preconnect and DNS prefetch.
    "connection-allowlist": "()",
}


@get(["/", "/{path:path}"], include_in_schema=False)
async def web_app(request: Request[Any, Any, Any], node: Node, path: str = "") -> File:
    root = Path(node.config.static)
    name = path.strip("/")
    file = root / name
    if ".." in name or not name.isprintable() or len(name.encode()) > 200 or not file.is_file():
        if name.partition("/")[0] in ("api", "assets", "sync", "yjs"):
            raise Refusal(
                "not_found", "There is nothing at this address. The API is described at /api/openapi.json."
            )
        file = root / "index.html"
    if not file.is_file():
        raise Refusal("not_found", "The web app is not built. Run `make run` in the checkout.")
    headers = {
        # Assets are named by their content.
        "cache-control": "public, max-age=31536000, immutable" if name.startswith("assets/") else "no-cache",
        "content-security-policy": _POLICY,
        "vary": "accept-encoding",
    }
    if file.match("assets/stage-*.html"):
        headers |= _STAGE_HEADERS
    media_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    for encoding, suffix in (("br", ".br"), ("gzip", ".gz")):
        if encoding in request.headers.get("accept-encoding", "") and Path(f"{file}{suffix}").is_file():
            file, headers["content-encoding"] = Path(f"{file}{suffix}"), encoding
            break
    return File(
        file, media_type=media_type, headers=headers, content_disposition_type="inline", chunk_size=2**20
    )
