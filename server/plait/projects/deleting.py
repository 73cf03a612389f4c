"""Deletes a shared project. It loses its members at once, which hides it everywhere, and its content with the trash."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from litestar import get
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.audit import log as audit
from plait.boards import publishing
from plait.chats import turns
from plait.chats.chat import Chat
from plait.commands import Command, Name, handles
from plait.node import Node
from plait.projects import indexes, members
from plait_sync.database import UNAVAILABLE, Sql
from plait_sync.engine import Engine
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

_stopping: set[asyncio.Task[None]] = set()


class DeleteProject(Command, tag="project.delete"):
    """`name` repeats the project's, so that a wrong id deletes nothing."""

    project_id: UUID
    name: Name


@handles
async def delete_project(command: DeleteProject, tx: Transaction, person: Person, node: Node) -> None:
    sql, project = tx.sql, command.project_id
    await members.lock(sql, project)
    await rights.require(sql, person, "project", project, "owner")
    [(name, private)] = await sql.fetch("SELECT name, private FROM projects WHERE id = $1", project)
    if private:
        raise Refusal("forbidden", "A private project cannot be deleted.")
    if command.name.split() != name.split():
        raise Refusal("invalid", f"To delete this project, give its name: {name!r}.")
    # Every writer holds its member's row, so this waits for them all, and no turn begins after it.
    await sql.execute(
        "WITH gone AS (DELETE FROM members WHERE project = $1 RETURNING *) INSERT INTO former_members TABLE gone",
        project,
    )
    for id, entry in (await indexes.boards(tx, project)).all().items():
        entry.audience = "project"
        await publishing.save(tx, project, UUID(id), entry)
    for id, member in sorted((await indexes.members(tx, project)).all().items()):
        await members.set_role(tx, project, Person(id, member.name), None, private=False)
        tx.rights_changed.add(id)
    await sql.execute("DELETE FROM invitations WHERE project = $1", project)
    await sql.execute(
        "DELETE FROM imported_chats USING chats c WHERE c.id = chat AND c.project = $1", project
    )
    await sql.execute("UPDATE projects SET deleted = now() WHERE id = $1", project)
    await audit.record(sql, person, "project.deleted", name, project=project)
    busy = [UUID(id) for id, chat in (await indexes.chats(tx, project)).all().items() if chat.state != "idle"]

    def stop_turns(committed: bool) -> None:
        if committed:
            _stopping.add(task := asyncio.create_task(_stop_turns(node.engine, busy)))
            task.add_done_callback(_stopping.discard)

    # A turn holds its chat while it asks for rights, so waiting for chats here could deadlock.
    tx.afterwards.append(stop_turns)


async def _stop_turns(engine: Engine, chats: list[UUID]) -> None:
    """One that is missed ends at its next step, for want of rights."""
    for id in chats:
        with suppress(Refusal, *UNAVAILABLE):
            async with engine.transaction() as tx:
                chat = await Chat.load(tx, id)
                # A subagent is stopped by its parent.
                if chat.head.turn and not (chat.head.parent and chat.head.parent.kind == "subagent"):
                    await turns.stop(chat, chat.head.turn)
                    await chat.save()


class RestoreProject(Command, tag="project.restore"):
    """Brings a deleted project back, with its members. Only someone who owned it can."""

    project_id: UUID


@handles
async def restore_project(command: RestoreProject, tx: Transaction, person: Person) -> None:
    sql, project = tx.sql, command.project_id
    await members.lock(sql, project)
    former = await sql.fetch(
        "DELETE FROM former_members f USING people WHERE f.project = $1 AND id = person RETURNING id::text, name, role",
        project,
    )
    if (person.id, "owner") not in {(id, role) for id, _, role in former}:
        raise Refusal("not_found", "You own no deleted project with this id, or it is gone for good.")
    for id, name, role in sorted(map(tuple, former)):
        await members.set_role(tx, project, Person(id, name), role, private=False)
        tx.rights_changed.add(id)
    name = await sql.fetchval("UPDATE projects SET deleted = NULL WHERE id = $1 RETURNING name", project)
    await audit.record(sql, person, "project.restored", name, project=project)


class DeletedProject(Struct):
    id: UUID
    name: str
    deleted: float


@get("/deleted-projects", summary="The deleted projects that you can restore")
async def list_deleted(node: Node, session: Session) -> list[DeletedProject]:
    rows = await node.engine.pool.fetch(
        """SELECT id, name, extract(epoch FROM deleted)::float FROM projects JOIN former_members ON project = id
        WHERE person = $1 AND role = 'owner' ORDER BY deleted DESC""",
        session.person.id,
    )
    return [DeletedProject(*row) for row in rows]


_EXPIRED = """SELECT p.id FROM projects p JOIN documents d ON d.id = 'project:' || p.id
    WHERE deleted < now() - $1::interval"""
_DOCUMENTS = """SELECT id FROM documents WHERE id = 'project:' || $1::uuid OR id LIKE 'draft:%:' || $1
    UNION ALL SELECT d.id FROM documents d JOIN files f ON d.id = 'file:' || f.id WHERE project = $1
    UNION ALL SELECT d.id FROM documents d JOIN chats c
    ON c.id::text = split_part(d.id, ':', CASE WHEN d.id LIKE 'draft:%' THEN 3 ELSE 2 END)
    WHERE project = $1 AND d.id ~ '^(chat|page|draft):'"""
_HOLDERS = ("boards", "schedules", "agents", "chats", "files", "secrets", "services", "former_members")


async def expired(sql: Sql, kept: timedelta) -> list[UUID]:
    return [id for (id,) in await sql.fetch(_EXPIRED, kept)]


async def purge(engine: Engine, project: UUID, kept: timedelta) -> None:
    """Its row stays, since usage and the audit log show its name."""
    async with engine.transaction() as tx:
        await members.lock(tx.sql, project)
        if not await tx.sql.fetchval(f"{_EXPIRED} AND p.id = $2", kept, project):
            return
        await tx.delete([doc for (doc,) in await tx.sql.fetch(_DOCUMENTS, project)])
        await tx.sql.execute(
            "DELETE FROM board_files USING boards b WHERE b.id = board AND project = $1", project
        )
        await tx.sql.execute("UPDATE projects SET always_allowed = DEFAULT WHERE id = $1", project)
        for table in _HOLDERS:
            await tx.sql.execute(f"DELETE FROM {table} WHERE project = $1", project)
