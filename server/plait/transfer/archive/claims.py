"""An archive is only its uploader's word. This decides which of its ids, names and times are believed."""

import re
import time
from collections.abc import Iterable
from typing import Literal
from uuid import UUID, uuid5

from plait.accounts.people import fold
from plait.chats.chat import AGENT
from plait.chats.shape import IMPORTED
from plait_sync.database import Pool
from plait_sync.frames import Person

_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OWNERS = {
    "files": "project",
    "chats": "project",
    "agents": "project",
    "schedules": "project",
    "messages": "chat",
}


class Ids:
    """Things keep their ids, so links go on working. An id that is taken elsewhere is replaced wherever it stands."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._replaced: dict[bytes, bytes] = {}

    async def settle(
        self,
        table: Literal["files", "chats", "agents", "schedules", "messages"],
        owner: UUID,
        ids: Iterable[UUID],
    ) -> None:
        """The replacement derives from the owner, so an import that is run again finds its own work."""
        others = {id: uuid5(owner, str(id)) for id in ids}
        rows = await self._pool.fetch(
            f"SELECT id, {_OWNERS[table]} FROM {table} WHERE id = ANY($1)", [*others, *others.values()]
        )
        owners = {row[0]: row[1] for row in rows}
        for id, other in others.items():
            if owners.get(id, owner) != owner or owners.get(other) == owner:
                self.replace(id, other)

    def replace(self, old: UUID, new: UUID) -> None:
        if old != new:
            self._replaced[str(old).encode()] = str(new).encode()

    def of(self, id: UUID) -> UUID:
        return UUID(self.within(str(id).encode()).decode())

    def within(self, data: bytes) -> bytes:
        return _UUID.sub(lambda id: self._replaced.get(id[0], id[0]), data) if self._replaced else data


class Names:
    """The uploader can speak for themselves alone. Anyone else becomes a name with no account behind it."""

    def __init__(self, uploader: Person, accounts: Iterable[str]) -> None:
        self.uploader, self._accounts = uploader, set(accounts)

    def name(self, claimed: str) -> str:
        name = "".join(filter(str.isprintable, claimed[:80])).strip() or "Unknown"
        if fold(name) == fold(self.uploader.name):
            return self.uploader.name
        return f"{name} (imported)" if fold(name) in self._accounts else name

    def person(self, claimed: Person) -> Person:
        name = self.name(claimed.name)
        if claimed.id == AGENT.id:
            return Person(AGENT.id, name)
        return self.uploader if name == self.uploader.name else Person(IMPORTED, name)


def moment(claimed: float) -> float:
    return min(max(claimed, 0), time.time() + 86_400)
