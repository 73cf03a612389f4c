"""Projects' rows and members, and what the indexes show of them."""

from uuid import UUID

from plait import rights
from plait.audit import log as audit
from plait.inbox import entries as inbox
from plait.projects import indexes
from plait.projects.shape import Member, Membership, Project, Role
from plait.schedules import store as schedules
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


async def create_project(tx: Transaction, id: UUID, name: str, owner: Person, *, private: bool) -> None:
    if not await tx.sql.fetchval(
        "INSERT INTO projects (id, private) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1", id, private
    ):
        await rights.require(tx.sql, owner, "project", id, "viewer")
        raise Refusal("conflict", "This project id is taken. Choose a new one.")
    await tx.open(f"project:{id}", create=True)
    await set_name(tx, id, name)
    await set_role(tx, id, owner, "owner", private=private)


async def lock(sql: Sql, project: UUID) -> None:
    """One change of members at a time, or two owners could each remove the other."""
    await sql.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", str(project))


async def role_of(sql: Sql, project: UUID, person: Person) -> Role | None:
    role: Role | None = await sql.fetchval(
        "SELECT role FROM members WHERE person = $1 AND project = $2", person.id, project
    )
    return role


async def change_role(tx: Transaction, by: Person, project: UUID, member: Person, role: Role | None) -> None:
    """Any member may leave. Everything else needs the right to give both the old role and the new."""
    await lock(tx.sql, project)
    old = await role_of(tx.sql, project, member)
    if not (member.id == by.id and old and role is None):
        await rights.require_to_grant(tx.sql, by, project, old, role)
    if (
        old == "owner"
        and role != "owner"
        and not await tx.sql.fetchval(
            """SELECT 1 FROM members m JOIN people p ON p.id = person
        WHERE m.project = $1 AND role = 'owner' AND person <> $2 AND NOT disabled""",
            *(project, member.id),
        )
    ):
        raise Refusal("conflict", "A project needs an owner. Make someone else an owner first.")
    if role != old:
        await set_role(tx, project, member, role, private=False)
        tx.rights_changed.add(member.id)
        action: audit.Action = "member.set" if role else "member.removed"
        await audit.record(tx.sql, by, action, member.name, role or "", project=project)


async def set_role(
    tx: Transaction, project: UUID, person: Person, role: Role | None, *, private: bool
) -> None:
    if role is None:
        await tx.sql.execute("DELETE FROM members WHERE person = $1 AND project = $2", person.id, project)
        (await indexes.members(tx, project)).discard(person.id)
        (await indexes.memberships(tx, person.id)).discard(project)
    else:
        await tx.sql.execute(
            "INSERT INTO members VALUES ($1, $2, $3) ON CONFLICT (person, project) DO UPDATE SET role = $3",
            *(person.id, project, role),
        )
        (await indexes.members(tx, project))[person.id] = Member(person.name, role)
        (await indexes.memberships(tx, person.id))[project] = Membership(role, private)
    await schedules.follow_role(tx, person.id, project, role)
    await inbox.follow_role(tx, person.id, project, role)


async def set_name(tx: Transaction, project: UUID, name: str) -> None:
    about = await indexes.about(tx, project)
    shown = about.get("project") or Project(name)
    shown.name = name
    about["project"] = shown
    await tx.sql.execute("UPDATE projects SET name = $2 WHERE id = $1", project, name.replace("\0", ""))


async def set_always_allowed(tx: Transaction, project: UUID, tool: str, allowed: bool) -> None:
    about = await indexes.about(tx, project)
    shown = about["project"]
    tools = set(await always_allowed(tx, project))
    shown.always_allowed = sorted(tools | {tool} if allowed else tools - {tool})
    await tx.sql.execute(
        "UPDATE projects SET always_allowed = $2 WHERE id = $1", project, shown.always_allowed
    )
    about["project"] = shown


async def always_allowed(tx: Transaction, project: UUID) -> list[str]:
    tools: list[str] = await tx.sql.fetchval("SELECT always_allowed FROM projects WHERE id = $1", project)
    return tools
