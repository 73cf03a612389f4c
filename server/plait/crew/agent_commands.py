"""Commands on custom agents. An agent belongs to a project, and whoever can write there can change it."""

from uuid import UUID

from msgspec.structs import replace

from plait import rights
from plait.commands import Command, handles
from plait.crew import agents, keeping
from plait.crew.shape import AgentSettings, Instructions
from plait.projects import indexes
from plait_sync.frames import Person
from plait_sync.problems import Refusal, not_found
from plait_sync.transaction import Transaction


class AgentCommand(Command):
    project_id: UUID
    agent_id: UUID


class CreateAgent(AgentCommand, tag="agent.create"):
    """Also makes the file that holds its instructions, and its standing chat."""

    settings: AgentSettings
    instructions: Instructions = ""


@handles
async def create_agent(command: CreateAgent, tx: Transaction, person: Person) -> None:
    project = command.project_id
    await rights.require(tx.sql, person, "project", project, "editor")
    await keeping.create(tx, person, project, command.agent_id, command.settings, command.instructions)


class ConfigureAgent(AgentCommand, tag="agent.configure"):
    """Its instructions are changed like any other file. If that has been deleted, this makes an empty one."""

    settings: AgentSettings


@handles
async def configure_agent(command: ConfigureAgent, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    await keeping.change(tx, person, command.project_id, command.agent_id, command.settings)


class ArchiveAgent(AgentCommand, tag="agent.archive"):
    """Its standing chat goes to the archive and comes back with it."""

    archived: bool


@handles
async def archive_agent(command: ArchiveAgent, tx: Transaction, person: Person) -> None:
    project = command.project_id
    await rights.require(tx.sql, person, "project", project, "editor")
    agent, entries = await keeping.locked(tx, project, command.agent_id), await indexes.chats(tx, project)
    await keeping.put(tx, replace(agent, archived=command.archived))
    if entry := entries.get(agent.chat):
        entries[agent.chat] = replace(entry, archived=command.archived)


class OpenAgentChat(AgentCommand, tag="agent.new_chat"):
    """Gives an agent a new standing chat. Any earlier one stays as an ordinary chat."""

    chat_id: UUID


@handles
async def open_agent_chat(command: OpenAgentChat, tx: Transaction, person: Person) -> None:
    project = command.project_id
    await rights.require(tx.sql, person, "project", project, "editor")
    agent = await keeping.locked(tx, project, command.agent_id)
    await keeping.give_chat(tx, person, replace(agent, chat=command.chat_id))


class ShareAgent(AgentCommand, tag="agent.share"):
    """Copies an agent's settings and instructions into another project. Its chat and its knowledge stay behind."""

    to_project_id: UUID
    copy_id: UUID


@handles
async def share_agent(command: ShareAgent, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "viewer")
    await rights.require(tx.sql, person, "project", command.to_project_id, "editor")
    agent = await agents.get(tx.sql, command.project_id, command.agent_id)
    if agent is None:
        raise not_found()
    if command.to_project_id == command.project_id:
        raise Refusal("invalid", "The agent is in this project already.")
    settings, instructions = replace(agent.settings, folders=[]), await agents.instructions(tx.sql, agent)
    await keeping.create(tx, person, command.to_project_id, command.copy_id, settings, instructions)
