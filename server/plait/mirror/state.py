"""What the folder and the project last agreed on. Whatever differs from it on either side is a change."""

import sqlite3
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from plait.mirror.folder import Signature
from plait.projects.shape import FileKind
from plait_sync.client_ids import new_doc
from plait_sync.problems import Refusal
from plait_sync.text import SharedText


class Base(Struct):
    """The version that a local file was last seen to hold, and that its next change is made from."""

    kind: FileKind
    digest: bytes
    size: int
    mark: str
    """The document's cursor or the version's number. Empty while the project may lack this content."""
    state: bytes = b""
    """A text's document. For a table, the bytes that are still to be sent."""
    etag: str = ""
    csv: bytes = b""
    """A table's content, packed."""

    @property
    def text(self) -> str:
        return str(SharedText(new_doc(self.state)))


def packed(csv: bytes) -> bytes:
    return zlib.compress(csv, 1)


def unpacked(csv: bytes) -> str:
    return zlib.decompress(csv).decode(errors="replace")


class Step(Struct, array_like=True):
    """A version that the file has held."""

    data: bytes
    """What a text's document gained since the step before, or a table's packed content."""
    etag: str


class Record(Struct):
    id: str
    local: str
    is_folder: bool = False
    inode: int = 0
    base: Base | None = None
    signature: Signature | None = None
    """While the file has this, it holds the base."""
    change: Literal["being_written", "to_send", "not_text"] | None = None
    """How the file differed from its base at the last look. An edit of a text goes into the base at once."""
    listed: bool = False
    """The project's index has been seen to hold it."""
    moved: bool = False
    """It was moved here, and the project has not been told."""
    incoming: Base | None = None
    """What the staged file holds that is about to take its place."""
    moving_to: str | None = None
    """Where the mirror is about to move it."""
    trail: list[Step] = []
    """From the last save to the base, if the mirror has updated the file since."""
    stale_save: bytes = b""
    """The last save's digest, if that was made from an older version than the file held."""


class State:
    """Changes last once they are committed."""

    def __init__(self, path: Path, project: str, stack: ExitStack) -> None:
        self._sql = sqlite3.connect(path)
        stack.callback(self._sql.close)
        self._sql.executescript(
            """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, project TEXT, record BLOB);
            CREATE TABLE IF NOT EXISTS seen (only INTEGER PRIMARY KEY, index_vector BLOB)"""
        )
        self._project = project
        self.records: dict[str, Record] = {}
        self._unsaved: set[str] = set()
        for id, owner, data in self._sql.execute("SELECT * FROM records"):
            if owner != project:
                raise Refusal("conflict", f"This folder mirrors project {owner}. Choose another folder.")
            self.records[id] = msgspec.msgpack.decode(data, type=Record)
        self.at = {record.local: record for record in self.records.values()}
        seen = self._sql.execute("SELECT index_vector FROM seen").fetchone()
        self.index_vector: bytes = seen[0] if seen else b"\0"
        """How much of the project's index had been seen when records were last marked as listed."""

    def save(self, record: Record) -> None:
        self.records[record.id] = self.at[record.local] = record
        self._unsaved.add(record.id)

    def forget(self, record: Record) -> None:
        """The two sides then meet as strangers: the project's file is fetched, and a local one that differs is kept."""
        self._vacate(record)
        self.records.pop(record.id, None)
        self._unsaved.add(record.id)

    def relocate(self, record: Record, local: str) -> None:
        """A folder takes along what it holds."""
        old = record.local
        inside = (
            [r for r in self.records.values() if r.local.startswith(f"{old}/")] if record.is_folder else []
        )
        for each in [record, *inside]:
            self._vacate(each)
            each.local = local + each.local[len(old) :]
            self.save(each)

    def _vacate(self, record: Record) -> None:
        if self.at.get(record.local) is record:
            del self.at[record.local]

    def commit(self) -> None:
        if not self._unsaved:
            return
        with self._sql:
            self._sql.execute("INSERT OR REPLACE INTO seen VALUES (1, ?)", (self.index_vector,))
            for id in self._unsaved:
                if record := self.records.get(id):
                    row = (id, self._project, msgspec.msgpack.encode(record))
                    self._sql.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)
                else:
                    self._sql.execute("DELETE FROM records WHERE id = ?", (id,))
        self._unsaved.clear()
