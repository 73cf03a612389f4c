"""Streams a folder as a ZIP, holding little of it at a time."""

import time
import zipfile
from collections.abc import AsyncIterator

from litestar.response import Stream

from plait.files import bulk, contents, responses
from plait.files.tree import File
from plait.node import Node

_SENT_AT_ONCE = 2**16


class Outlet:
    """Takes what `zipfile` writes. Having no `seek`, it makes that write sizes after the data."""

    def __init__(self) -> None:
        self._held = bytearray()

    @property
    def is_full(self) -> bool:
        return len(self._held) >= _SENT_AT_ONCE

    def write(self, data: bytes) -> int:
        self._held += data
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


async def _zipped(node: Node, folder: File, files: list[File]) -> AsyncIterator[bytes]:
    outlet, depth = Outlet(), folder.path.count("/")
    # On Windows a backslash would be a step out of the folder.
    names = {file.id: "/".join(file.path.split("/")[depth:]).replace("\\", "_") for file in files}
    with zipfile.ZipFile(outlet, "w") as archive:
        for file in files:
            if file.kind == "folder":
                archive.mkdir(names.pop(file.id))
        async for id, content in bulk.present(node.engine.pool, list(names)):
            info = zipfile.ZipInfo(names[id], time.localtime()[:6])
            info.file_size = contents.size_of(content)
            with archive.open(info, "w") as member:
                async for piece in contents.stream(node.blobs, content):
                    member.write(piece)
                    if outlet.is_full:
                        yield outlet.take()
    yield outlet.take()


def send(node: Node, folder: File, files: list[File]) -> Stream:
    headers = {"content-disposition": responses.disposition("attachment", f"{folder.path}.zip")}
    return Stream(_zipped(node, folder, files), media_type="application/zip", headers=headers)
