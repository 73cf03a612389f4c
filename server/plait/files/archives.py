"""Streams a folder as a ZIP, one piece of one file at a time."""

import time
import zipfile
from collections.abc import AsyncIterator

from litestar.response import Stream

from plait.files import contents, responses, versions
from plait.files.tree import File
from plait.node import Node


class Outlet:
    """Takes what `zipfile` writes. Having no `seek`, it makes that write sizes after the data."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


async def _zipped(node: Node, folder: File, files: list[File]) -> AsyncIterator[bytes]:
    outlet = Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for file in files:
            # On Windows a backslash would be a step out of the folder.
            name = "/".join(file.path.split("/")[folder.path.count("/") :]).replace("\\", "_")
            if file.kind == "folder":
                archive.mkdir(name)
                continue
            async with node.engine.reading() as tx:
                content = (await versions.current(tx, file.id)).content
            info = zipfile.ZipInfo(name, time.localtime()[:6])
            info.file_size = contents.size_of(content)
            with archive.open(info, "w") as member:
                async for piece in contents.stream(node.blobs, content):
                    member.write(piece)
                    yield outlet.take()
    yield outlet.take()


def send(node: Node, folder: File, files: list[File]) -> Stream:
    headers = {"content-disposition": responses.disposition("attachment", f"{folder.path}.zip")}
    return Stream(_zipped(node, folder, files), media_type="application/zip", headers=headers)
