"""Makes and changes custom agents."""

import re
import time
from uuid import UUID, uuid4

import msgspec

from plait.chats import mentions
from plait.chats.chat import AGENT, Chat
from plait.chats.shape import Crew, Head
from plait.crew import agents
from plait.crew.shape import Agent, AgentSettings
from plait.files import paths, tree, writing
from plait.files.versions import Author
from plait.projects import indexes
from plait.projects.shape import ChatEntry
from plait_sync.frames import Person
from plait_sync.problems import Refusal, not_found
from plait_sync.records import Records
from plait_sync.transaction import Transaction

FOLDER = "Agents"
MAX_AGENTS = 100


async def _lock(tx: Transaction, project: UUID) -> Records[Agent]:
    return Records(await tx.open(f"project:{project}"), "agents", Agent)


async def locked(tx: Transaction, project: UUID, id: UUID) -> Agent:
    await _lock(tx, project)
    if agent := await agents.get(tx.sql, project, id):
        return agent
    raise not_found()


async def put(tx: Transaction, agent: Agent) -> None:
    project = agent.project
    (await _lock(tx, project))[agent.id] = agent
    if not await tx.sql.fetchval(
        """INSERT INTO agents VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET folded_name = $3, record = $5 WHERE agents.project = $2 RETURNING 1""",
        *(
            agent.id,
            project,
            agents.fold(agent.settings.name),
            agent.file,
            msgspec.json.encode(agent).decode(),
        ),
    ):
        raise Refusal("conflict", "This agent id is taken. Choose a new one.")


async def check(tx: Transaction, project: UUID, id: UUID, settings: AgentSettings) -> None:
    """A name must mean one thing after an @."""
    name = settings.name = " ".join(settings.name.split())
    if re.search(r"[@`]", name) or not name.isprintable():
        raise Refusal("invalid", "An agent's name cannot hold @, a backtick or an invisible character.")
    members = (await indexes.members(tx, project)).all().values()
    others = [other for other in await agents.of_project(tx.sql, project) if other.id != id]
    taken = [
        AGENT.name,
        mentions.ALL.name,
        *(it.name for it in members),
        *(it.settings.name for it in others),
    ]
    if agents.fold(name) in map(agents.fold, taken):
        raise Refusal("conflict", f"@{name} already means someone in this project. Choose another name.")
    if len(others) >= MAX_AGENTS:
        raise Refusal(
            "too_large", f"A project can have {MAX_AGENTS} agents. Change one that is archived instead."
        )
    settings.folders = list(dict.fromkeys(settings.folders))
    found = [await tree.in_use(tx.sql, folder, project) for folder in settings.folders]
    if not all(folder and folder.kind == "folder" for folder in found):
        raise Refusal(
            "invalid", "An agent's knowledge must be folders of its project that are not in the trash."
        )


async def create(
    tx: Transaction, person: Person, project: UUID, id: UUID, settings: AgentSettings, instructions: str
) -> None:
    await check(tx, project, id, settings)
    if await agents.get(tx.sql, project, id):
        raise Refusal("conflict", "This agent id is taken. Choose a new one.")
    file = await _new_file(tx, person, project, settings.name, instructions)
    await give_chat(tx, person, Agent(id, project, settings, file, uuid4()))


async def _new_file(tx: Transaction, person: Person, project: UUID, name: str, instructions: str) -> UUID:
    file = await tree.create(tx, project, uuid4(), f"{FOLDER}/{paths.as_name(name + '.md')}")
    await writing.write(tx, file.id, instructions, Author(person, "upload"))
    return file.id


async def give_chat(tx: Transaction, person: Person, agent: Agent) -> None:
    """Makes the standing chat that the agent names, and stores the agent."""
    if not await tx.sql.fetchval(
        "INSERT INTO chats VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1", agent.chat, agent.project
    ):
        raise Refusal("conflict", "This chat id is taken. Choose a new one.")
    head = Head(agent.project, person, titled=True, crew=Crew([agent.id], "one"))
    chat = Chat(tx, agent.chat, await tx.open(f"chat:{agent.chat}", create=True), head)
    chat.new_entry = ChatEntry(person.id, time.time(), agent.settings.name, "person")
    await chat.save()
    await put(tx, agent)


async def change(
    tx: Transaction, person: Person, project: UUID, id: UUID, settings: AgentSettings, instructions: str = ""
) -> None:
    """`instructions` are for an agent whose file has been deleted."""
    agent, entries = await locked(tx, project, id), await indexes.chats(tx, project)
    await check(tx, project, id, settings)
    if (entry := entries.get(agent.chat)) and entry.title == agent.settings.name:
        entry.title = settings.name
        entries[agent.chat] = entry
    agent.settings = settings
    if not await agents.has_instructions(tx.sql, agent):
        agent.file = await _new_file(tx, person, project, settings.name, instructions)
    await put(tx, agent)
