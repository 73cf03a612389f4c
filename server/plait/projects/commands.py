"""Commands on projects."""

from uuid import UUID

from plait import rights
from plait.accounts import invitations, people
from plait.audit import log as audit
from plait.commands import Command, Name, handles
from plait.projects import members
from plait.projects.shape import Role
from plait_sync.frames import Person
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
    await members.set_name(tx, command.project_id, command.name.strip())


class AskAgain(Command, tag="project.ask_again"):
    """Makes a tool that was always allowed wait for approval again."""

    project_id: UUID
    tool: Name


@handles
async def ask_again(command: AskAgain, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "admin")
    await members.set_always_allowed(tx, command.project_id, command.tool, False)
    await audit.record(tx.sql, person, "tool.ask_again", command.tool, project=command.project_id)


class SetMember(Command, tag="member.set"):
    """Adds someone or changes their role. With no role it removes them, which any member may do to themselves."""

    project_id: UUID
    user: Name
    role: Role | None


@handles
async def set_member(command: SetMember, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "viewer")
    member = await people.find(tx.sql, command.user)
    await members.change_role(tx, person, command.project_id, member, command.role)
    await invitations.drop_unbacked(tx.sql, member.id, command.project_id)
