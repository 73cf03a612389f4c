"""Checks a ZIP, which Office files and books also are, before anything in it is expanded."""

import zlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from plait.documents.formats import Unreadable

MAX_BYTES = 300 * 2**20
MAX_ENTRIES = 10_000
MAX_DEPTH = 3
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
"""All that `zipfile` raises on a broken archive."""

MAX_RATIO = 200
_ANY_RATIO_BYTES = 10 * 2**20

ENCRYPTED = "It is encrypted. Save a copy without the password."


class OverExpanding(Unreadable):
    """Ends the reading of the outermost file too."""


class Allowance:
    """What one file, with every archive inside it, may still expand to."""

    def __init__(self) -> None:
        self._bytes, self._entries = MAX_BYTES, MAX_ENTRIES

    def open(self, data: bytes, depth: int) -> ZipFile:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            # Office wraps a file with a password in the container of its old formats.
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise Unreadable(ENCRYPTED)
            raise Unreadable("It is in an old Office format. Save it as DOCX, XLSX or PPTX.")
        if depth >= MAX_DEPTH:
            raise OverExpanding(f"It has archives nested over {MAX_DEPTH} deep. Unpack it first.")
        archive = ZipFile(BytesIO(data))
        entries = archive.infolist()
        size = sum(entry.file_size for entry in entries)
        self._bytes -= size
        self._entries -= len(entries)
        if self._entries < 0:
            raise OverExpanding(f"It expands to over {MAX_ENTRIES:,} files. Send the ones that matter.")
        if self._bytes < 0:
            raise OverExpanding(f"It expands to over {MAX_BYTES // 2**20} MB. Send the part that matters.")
        if size > max(_ANY_RATIO_BYTES, MAX_RATIO * len(data)):
            raise OverExpanding(f"It expands to over {MAX_RATIO} times its size, as a ZIP bomb does.")
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable(ENCRYPTED)
        return archive
