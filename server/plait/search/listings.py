"""The names of a project's chats and files. Its index changes with every turn, so only changed entries are read."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from cachetools import LRUCache
from pycrdt import Map

from plait.files import chat_folders
from plait.projects.shape import ChatEntry, FileEntry
from plait.search.sources import Source
from plait_search.passages import Passage, Reading
from plait_search.words import clean
from plait_sync import log
from plait_sync.database import Pool
from plait_sync.hub import in_thread_if_large
from plait_sync.records import Records
from plait_sync.transaction import REPLICA_CACHE_BYTES, Replica


class Listings:
    def __init__(self) -> None:
        self._replicas: LRUCache[str, Replica] = LRUCache(REPLICA_CACHE_BYTES, lambda replica: replica.size)

    def forget(self) -> None:
        self._replicas.clear()

    def holds(self, doc: str) -> bool:
        return doc in self._replicas

    async def read(self, pool: Pool, source: Source) -> tuple[Reading, list[str]]:
        """With the prefixes of the documents that may have come, gone or moved. The reading must be stored."""
        replica = self._replicas.pop(source.doc, None)
        loaded = await log.load(pool, source.doc, replica.head if replica else None)
        if loaded is None:
            return Reading(source.doc, None), []
        if replica is None or loaded.whole:
            replica, things = (
                await in_thread_if_large(source.size, Replica, loaded.head, loaded.updates),
                None,
            )
            chats, files = (set(replica.doc.get(name, type=Map)) for name in ("chats", "files"))
            for kind, thing in await pool.fetch(
                "SELECT kind, thing FROM passages WHERE source = $1", source.doc
            ):
                (chats if kind == "chat" else files).add(str(thing))
        else:
            chats, files = _changed_keys(replica, loaded)
            things = [UUID(id) for id in chats | files]
        if replica.size <= self._replicas.maxsize:
            self._replicas[source.doc] = replica
        size = source.size if things is None else 0
        names = await in_thread_if_large(size, lambda: list(_names(source.thing, replica, chats, files)))
        affected = [*(f"page:{id}:" for id in chats), *(f"file:{id}" for id in files)]
        return Reading(source.doc, source.mark, names, things), affected


def _changed_keys(replica: Replica, loaded: log.Loaded) -> tuple[set[str], set[str]]:
    chats, files = set[str](), set[str]()
    chat_map: Map[Any] = replica.doc.get("chats", type=Map)
    file_map: Map[Any] = replica.doc.get("files", type=Map)
    of_chats = chat_map.observe(lambda event: chats.update(event.keys))  # type: ignore[attr-defined]
    of_files = file_map.observe(lambda event: files.update(event.keys))  # type: ignore[attr-defined]
    replica.catch_up(loaded.head, loaded.updates)
    chat_map.unobserve(of_chats)
    file_map.unobserve(of_files)
    return chats, files


def _names(project: UUID, replica: Replica, chats: set[str], files: set[str]) -> Iterator[Passage]:
    chat_entries = Records[ChatEntry](replica.doc, "chats", ChatEntry)
    for id in chats:
        if chat := chat_entries.get(id):
            yield Passage(project, "chat", UUID(id), clean(chat.title), chat.updated, chat.creator)
    file_entries = Records[FileEntry](replica.doc, "files", FileEntry)
    for id in files:
        file = file_entries.get(id)
        if (
            file
            and file.kind != "folder"
            and not file.trashed
            and chat_folders.SCRATCH not in file.path.casefold().split("/")
        ):
            yield Passage(project, "file", UUID(id), clean(file.path), file.created)
