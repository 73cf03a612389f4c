"""Reads an uploaded ZIP within limits. Nothing is ever unpacked under a name that the ZIP gives."""

import asyncio
import io
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from plait.documents.containers import MAX_RATIO, ZIP_DAMAGE
from plait.transfer.splitting import Broken

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_ANY_RATIO_BYTES = 64 * 2**20
_MAX_DIRECTORY_BYTES = 24 * 2**20
_PIECE_BYTES = 2**20


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except ZIP_DAMAGE:
        raise Broken(
            "This is not a ZIP, or it is damaged or incomplete. Download or pack it again."
        ) from None


class Allowance:
    """What one upload, with the ZIPs inside it, may still expand to."""

    def __init__(self, upload_bytes: int, limit_bytes: int, advice: str) -> None:
        self._most = self._left = min(max(_ANY_RATIO_BYTES, MAX_RATIO * upload_bytes), limit_bytes)
        self._advice = advice

    def refusal(self, cause: str) -> Broken:
        return Broken(f"The ZIP {cause}. {self._advice}")

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise self.refusal(f"expands to over {self._most // 2**20:,} MB")

    def check_read(self, size: int) -> None:
        """`zipfile` reads the whole list of entries at once, and keeps several times its size in memory."""
        if size > min(_MAX_DIRECTORY_BYTES, max(self._most // 16, _PIECE_BYTES)):
            raise self.refusal("holds too many files")


class _Bounded(io.BufferedReader):
    allowance: Allowance

    def read(self, size: int | None = -1, /) -> bytes:
        self.allowance.check_read(size or 0)
        return super().read(size)

    def seek(self, offset: int, whence: int = 0, /) -> int:
        if offset < 0 and whence == io.SEEK_SET:
            raise BadZipFile
        return super().seek(offset, whence)


class Zip:
    def __init__(self, file: IO[bytes], allowance: Allowance) -> None:
        bounded = _Bounded(cast(io.RawIOBase, file))
        self.allowance = bounded.allowance = allowance
        with reading():
            self._zip = ZipFile(bounded)
        self.entries = {
            name: entry
            for entry in self._zip.infolist()
            if not (name := entry.filename.replace("\\", "/")).endswith("/")
            and not name.startswith("__MACOSX/")
        }

    def enter_folder_of(self, name: str) -> bool:
        """Whether that file is at the top or, in a ZIP that was unpacked and packed again, one folder down."""
        tops = [path[: -len(name)] for path in self.entries if name in (path, path.partition("/")[2])]
        if tops:
            top = min(tops, key=len)
            self.entries = {path[len(top) :]: it for path, it in self.entries.items() if path.startswith(top)}
        return bool(tops)

    def admit(self, entry: ZipInfo) -> ZipInfo:
        """Call it for each reading of an entry, which gives no more than its stated size."""
        if entry.flag_bits & 1:
            raise self.allowance.refusal("has a password")
        # The other methods expand a piece at one go, whatever it grows to.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self.allowance.refusal("uses an unusual compression")
        self.allowance.take(entry.file_size)
        return entry

    def open(self, admitted: ZipInfo) -> IO[bytes]:
        with reading():
            return self._zip.open(admitted)

    def entry(self, name: str, most: int) -> ZipInfo:
        if name not in self.entries:
            raise Broken(f"The archive lacks {name}.")
        if self.entries[name].file_size > most:
            raise Broken(f"{name} is over {most // 2**20:,} MB.")
        return self.entries[name]

    def pieces(self, entry: ZipInfo) -> Iterator[bytes]:
        with self.open(self.admit(entry)) as member, reading():
            while piece := member.read(_PIECE_BYTES):
                yield piece

    async def stream(self, entry: ZipInfo) -> AsyncIterator[bytes]:
        pieces = self.pieces(entry)
        while piece := await asyncio.to_thread(next, pieces, b""):
            yield piece

    async def read(self, name: str, most: int) -> bytes:
        return b"".join([piece async for piece in self.stream(self.entry(name, most))])
