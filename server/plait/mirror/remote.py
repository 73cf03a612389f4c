"""The project, as the mirror sees it: its index, a live replica of each text, and commands."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from plait.client import connect
from plait.projects.shape import FileEntry, Member
from plait.terminal.api import Api
from plait.terminal.login import Login
from plait_sync.client import Client
from plait_sync.client_replica import Kept, Replica, Returned
from plait_sync.problems import Refusal
from plait_sync.records import Records
from plait_sync.updates import decode_vector

# The server lets one socket hold 5,000.
DOCUMENTS_PER_SOCKET = 4000
_AT_ONCE = 8

T = TypeVar("T")


async def side_by_side(work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    waiting = iter(items)

    async def work_off() -> None:
        for item in waiting:
            await work(item)

    try:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(_AT_ONCE):
                tasks.create_task(work_off())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


class Remote:
    def __init__(
        self, login: Login, project: str, stack: AsyncExitStack, listener: Callable[[str | None], None]
    ) -> None:
        self.project, self.index_doc, self.api = project, f"project:{project}", Api(login.url, login.token)
        self._login, self._stack, self._listener = login, stack, listener
        self._clients: list[Client] = []
        self._holders: dict[str, Client] = {}
        stack.push_async_callback(self.api.aclose)

    async def start(self) -> None:
        self.client = await self._with_room()
        self.client.follow({self.index_doc: None})
        self._index = self.client.replicas[self.index_doc]

    async def _with_room(self) -> Client:
        if not self._clients or len(self._clients[-1].replicas) >= DOCUMENTS_PER_SOCKET:
            # What is unsent at the end is in the mirror's state, and goes at the next start.
            client = connect(self._login.url, self._login.token, exit_seconds=None)
            await self._stack.enter_async_context(client)
            client.listeners.append(self._listener)
            self._clients.append(client)
        return self._clients[-1]

    def check_access(self) -> None:
        if self.client.ended:
            raise self.client.ended
        if self._index.problem:
            raise Refusal(
                "not_found",
                f"Project {self.project} does not exist, or you are not in it. `plait projects` lists yours.",
            )

    @property
    def is_online(self) -> bool:
        return self._index.is_synced

    @property
    def is_settled(self) -> bool:
        replicas = (replica for client in self._clients for replica in client.replicas.values())
        return all(replica.problem or (replica.is_synced and replica.is_saved) for replica in replicas)

    @property
    def role(self) -> str | None:
        me = self.client.person and Records[Member](self._index.doc, "members", Member).get(
            self.client.person.id
        )
        return me.role if me else None

    @property
    def files(self) -> Records[FileEntry]:
        return Records(self._index.doc, "files", FileEntry)

    @property
    def index_vector(self) -> bytes:
        return self._index.doc.get_state()

    def has_lost(self, index_vector: bytes) -> bool:
        """Whether the index lacks something that it once had, as after a restore from a backup."""
        present = decode_vector(self.index_vector)
        return any(clock > present.get(client, 0) for client, clock in decode_vector(index_vector).items())

    def replica(self, id: str) -> Replica | None:
        holder = self._holders.get(doc := f"file:{id}")
        return holder.replicas[doc] if holder else None

    def mark(self, id: str, entry: FileEntry) -> str | None:
        """Names the project's present content of a file. None while that is not known, or an edit is on its way."""
        if entry.blob:
            return str(entry.blob.version)
        replica = self.replica(id)
        return replica.cursor if replica and replica.is_synced and replica.is_saved else None

    async def follow(self, entries: Mapping[str, FileEntry], kept: Mapping[str, Kept]) -> None:
        """Subscribes to the files that are documents, and waits for their content."""
        docs = {f"file:{id}": kept.get(id) for id, e in entries.items() if e.kind not in ("blob", "folder")}
        new = [doc for doc in docs if doc not in self._holders]
        while new:
            client = await self._with_room()
            room = DOCUMENTS_PER_SOCKET - len(client.replicas)
            client.follow({doc: docs[doc] for doc in new[:room]})
            self._holders |= dict.fromkeys(new[:room], client)
            new = new[room:]
        for doc in docs:
            if self._holders[doc].replicas[doc].problem:
                self._holders[doc].follow({doc: docs[doc]})
        for doc in docs:
            await _caught_up(self._holders[doc], self._holders[doc].replicas[doc])
        self.check_access()

    def take_refused(self) -> list[Returned]:
        refused = [returned for client in self._clients for returned in client.returned]
        for client in self._clients:
            client.returned.clear()
        return refused

    async def command(self, type: str, **fields: Any) -> None:
        """Returns once the index shows the result."""
        await self.client.send({"type": type, **fields}, lane=None)
        await _caught_up(self.client, self._index)


async def _caught_up(client: Client, replica: Replica) -> None:
    await client.until(lambda: replica.is_synced or replica.problem)
