"""Opens the index documents for writing. Lock a project's before a person's, and both after a chat or file."""

from uuid import UUID

from plait.projects.shape import BoardEntry, ChatEntry, FileEntry, Marks, Member, Membership, Project
from plait_sync.engine import Engine
from plait_sync.records import Records
from plait_sync.transaction import Transaction


async def about(tx: Transaction, project: UUID) -> Records[Project]:
    return Records(await tx.open(f"project:{project}"), "project", Project)


async def members(tx: Transaction, project: UUID) -> Records[Member]:
    return Records(await tx.open(f"project:{project}"), "members", Member)


async def chats(tx: Transaction, project: UUID) -> Records[ChatEntry]:
    return Records(await tx.open(f"project:{project}"), "chats", ChatEntry)


async def files(tx: Transaction, project: UUID) -> Records[FileEntry]:
    return Records(await tx.open(f"project:{project}"), "files", FileEntry)


async def boards(tx: Transaction, project: UUID) -> Records[BoardEntry]:
    return Records(await tx.open(f"project:{project}"), "boards", BoardEntry)


async def memberships(tx: Transaction, person: str) -> Records[Membership]:
    return Records(await tx.open(f"person:{person}"), "projects", Membership)


async def marks(tx: Transaction, person: str) -> Records[Marks]:
    return Records(await tx.open(f"person:{person}"), "marks", Marks)


async def titles(engine: Engine, project: UUID, ids: list[UUID]) -> dict[UUID, str]:
    """Call it outside any transaction. One that only reads has no cache, and would decode the whole index."""
    async with engine.transaction() as tx:
        entries = await chats(tx, project)
        return {id: entry.title for id in ids if (entry := entries.get(id))}
