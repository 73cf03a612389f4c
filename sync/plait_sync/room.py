"""One document's readers on this node, and what they have been sent."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from plait_sync.frames import Peer, Person
from plait_sync.gate import Outline
from plait_sync.log import Head
from plait_sync.map_gate import MapOutline
from plait_sync.problems import Problem

if TYPE_CHECKING:
    from plait_sync.edits import EditQueue


class Reader(Protocol):
    """A socket's session. Its class frames each broadcast once, for all readers of that class."""

    person: Person
    write: Callable[[bytes], None]

    @staticmethod
    def frame_update(doc: str, cursor: str, update: bytes) -> bytes: ...
    @staticmethod
    def frame_peers(doc: str, peers: list[Peer]) -> bytes: ...
    def saved(self, doc: str, seq: int) -> None: ...
    def resync(self, doc: str, seq: int, vector: bytes) -> None: ...
    def expel(self, doc: str, problem: Problem) -> None: ...


class Room:
    __slots__ = (
        "busy",
        "doc",
        "edits",
        "gate",
        "head",
        "holders",
        "outline",
        "readers",
        "watchers",
        "witnesses",
    )

    def __init__(self, doc: str, head: Head) -> None:
        self.doc = doc
        self.head = head
        self.holders = 0
        self.readers: dict[type[Reader], set[Reader]] = {}
        self.watchers: list[Callable[[Head | None], None]] = []
        self.witnesses: dict[object, list[tuple[str, bytes]]] = {}
        self.outline: Outline | MapOutline | None = None
        self.edits: EditQueue | None = None
        self.busy = asyncio.Lock()
        self.gate = asyncio.Lock()

    def enter(self, reader: Reader) -> None:
        self.readers.setdefault(type(reader), set()).add(reader)

    def leave(self, reader: Reader) -> None:
        self.readers.get(type(reader), set()).discard(reader)

    def relay(self, head: Head, update: bytes, *, admitted_here: bool = False) -> int:
        """Sends a committed update to every reader, and returns how many there are."""
        self.head = head
        if self.outline is not None and not admitted_here:
            self.outline.absorb(update)
        cursor, sent = head.cursor, 0
        for kind, readers in self.readers.items():
            if readers:
                frame = kind.frame_update(self.doc, cursor, update)
                for reader in readers:
                    reader.write(frame)
                sent += len(readers)
        for missed in self.witnesses.values():
            missed.append((cursor, update))
        for watcher in self.watchers:
            watcher(head)
        return sent

    def show(self, peers: list[Peer]) -> None:
        for kind, readers in self.readers.items():
            frame = kind.frame_peers(self.doc, peers)
            for reader in readers:
                reader.write(frame)

    def close(self, problem: Problem) -> None:
        for reader in [reader for readers in self.readers.values() for reader in readers]:
            reader.expel(self.doc, problem)
        for watcher in self.watchers:
            watcher(None)

    @contextmanager
    def witness(self) -> Iterator[list[tuple[str, bytes]]]:
        """Gathers the cursors and updates that are relayed while someone waits for a load."""
        key = object()
        try:
            yield self.witnesses.setdefault(key, [])
        finally:
            del self.witnesses[key]
