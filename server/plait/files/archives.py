"""Streams ZIPs, holding little of one at a time."""

import asyncio
import io
import time
from collections.abc import AsyncIterable, AsyncIterator
from zipfile import ZipFile, ZipInfo

from litestar.response import Stream

from plait.blobs.store import Blobs
from plait.files import bulk, contents, responses
from plait.files.contents import Content
from plait.files.tree import File
from plait.node import Node

_SENT_AT_ONCE = 2**16
_EARLIEST_IN_A_ZIP = 315_532_800

Member = tuple[str, float, Content | None]
"""A name, a time, and the content, which a folder lacks."""


class _Outlet(io.BytesIO):
    """Since it cannot seek, `zipfile` writes sizes after the data, and never goes back to what has been taken."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def take(self) -> bytes:
        held = self.getvalue()
        self.truncate(self.seek(0))
        return held


async def zipped(blobs: Blobs, members: AsyncIterable[Member]) -> AsyncIterator[bytes]:
    """Uncompressed: most of a large one is images and documents, and none of it then looks like a ZIP bomb."""
    outlet = _Outlet()
    with ZipFile(outlet, "w") as archive:
        async for name, at, content in members:
            if content is None:
                archive.mkdir(name)
                continue
            info = ZipInfo(name, time.gmtime(max(at, _EARLIEST_IN_A_ZIP))[:6])
            info.file_size = contents.size_of(content)
            with archive.open(info, "w") as member:
                async for piece in contents.stream(blobs, content):
                    member.write(piece)
                    if len(outlet.getbuffer()) >= _SENT_AT_ONCE:
                        yield outlet.take()
                        # Sending waits only for a slow reader, and other requests need their turn.
                        await asyncio.sleep(0)
    yield outlet.take()


async def _members(node: Node, folder: File, files: list[File]) -> AsyncIterator[Member]:
    depth, now = folder.path.count("/"), time.time()
    # On Windows a backslash would be a step out of the folder.
    names = {file.id: "/".join(file.path.split("/")[depth:]).replace("\\", "_") for file in files}
    for file in files:
        if file.kind == "folder":
            yield names.pop(file.id), now, None
    async for id, content in bulk.present(node.engine.pool, list(names)):
        yield names[id], now, content


def send(node: Node, folder: File, files: list[File]) -> Stream:
    headers = {"content-disposition": responses.disposition("attachment", f"{folder.path}.zip")}
    return Stream(
        zipped(node.blobs, _members(node, folder, files)), media_type="application/zip", headers=headers
    )
