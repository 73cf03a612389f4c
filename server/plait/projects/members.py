"""Projects' rows and members, and what the indexes show of them."""

from uuid import UUID

from plait.inbox import entries as inbox
from plait.projects import indexes
from plait.projects.shape import Member, Membership, Project, Role
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


async def create_project(tx: Transaction, id: UUID, name: str, owner: Person, *, private: bool) -> None:
    if not await tx.sql.fetchval(
        "INSERT INTO projects (id, private) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1", id, private
    ):
        raise Refusal("conflict", "This project id is taken. Choose a new one.")
    await tx.open(f"project:{id}", create=True)
    (await indexes.about(tx, id))["project"] = Project(name)
    await set_role(tx, id, owner, "owner", private=private)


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
    await inbox.follow_role(tx, person.id, project, role)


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
