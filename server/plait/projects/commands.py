"""Commands on projects."""

from uuid import UUID

from plait import rights
from plait.accounts import people
from plait.commands import Command, Name, handles
from plait.projects import indexes, members
from plait.projects.shape import Role
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


class CreateProject(Command, tag="project.create"):
    project_id: UUID
    name: Name


@handles
async def create_project(command: CreateProject, tx: Transaction, person: Person) -> None:
    await members.create_project(tx, command.project_id, command.name.strip(), person, private=False)


class RenameProject(Command, tag="project.rename"):
    project_id: UUID
    name: Name


@handles
async def rename_project(command: RenameProject, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "admin")
    about = await indexes.about(tx, command.project_id)
    project = about["project"]
    project.name = command.name.strip()
    about["project"] = project


class AskAgain(Command, tag="project.ask_again"):
    """Makes a tool that was always allowed wait for approval again."""

    project_id: UUID
    tool: Name


@handles
async def ask_again(command: AskAgain, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "admin")
    await members.set_always_allowed(tx, command.project_id, command.tool, False)


class SetMember(Command, tag="member.set"):
    project_id: UUID
    user: Name
    role: Role | None


@handles
async def set_member(command: SetMember, tx: Transaction, person: Person) -> None:
    project = command.project_id
    # One change of members at a time, or two owners could each remove the other.
    await tx.sql.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", str(project))
    _, mine = await rights.require(tx.sql, person, "project", project, "admin")
    if await tx.sql.fetchval("SELECT private FROM projects WHERE id = $1", project):
        raise Refusal("forbidden", "A private project cannot be shared. Create another project to share.")
    member = await people.find(tx.sql, command.user)
    rows = await tx.sql.fetch("SELECT person FROM members WHERE project = $1 AND role = 'owner'", project)
    owners = {str(id) for (id,) in rows}
    if mine != "owner" and (member.id in owners or command.role == "owner"):
        raise Refusal("forbidden", "Only an owner can add or change owners.")
    if owners == {member.id} and command.role != "owner":
        raise Refusal("conflict", "A project needs an owner. Make someone else an owner first.")
    await members.set_role(tx, project, member, command.role, private=False)
    tx.rights_changed.add(member.id)
