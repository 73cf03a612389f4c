"""Reads a project's custom agents. None of this takes a lock."""

from uuid import UUID

import msgspec

from plait.chats.chat import Chat
from plait.crew.shape import Agent
from plait.files import lines, tree
from plait.files.tree import File
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.text import SharedText

OF_PROJECT = "SELECT record FROM agents WHERE project = $1 ORDER BY folded_name"
decode = msgspec.json.Decoder(Agent).decode


def fold(name: str) -> str:
    return " ".join(name.split()).casefold()


async def get(sql: Sql, project: UUID, id: UUID | None) -> Agent | None:
    record = id and await sql.fetchval(
        "SELECT record FROM agents WHERE id = $1 AND project = $2", id, project
    )
    return decode(record) if record else None


async def of_project(sql: Sql, project: UUID) -> list[Agent]:
    return [decode(record) for (record,) in await sql.fetch(OF_PROJECT, project)]


async def active(sql: Sql, project: UUID) -> list[Agent]:
    return [agent for agent in await of_project(sql, project) if not agent.archived]


def named(agents: list[Agent], name: str) -> Agent | None:
    wanted = fold(name.strip().removeprefix("@"))
    return next((agent for agent in agents if fold(agent.settings.name) == wanted), None)


async def pinned(chat: Chat) -> list[Agent]:
    """In the order that they were pinned in, without those archived since."""
    if chat.head.crew is None:
        return []
    by_id = {agent.id: agent for agent in await active(chat.tx.sql, chat.head.project)}
    return [by_id[id] for id in chat.head.crew.agents if id in by_id]


async def speaking(chat: Chat) -> Agent | None:
    """Whose answer is under way. None is the assistant."""
    turn = chat.head.turn
    if turn is None or turn.answer is None:
        return None
    return await get(chat.tx.sql, chat.head.project, (await chat.post(turn.answer)).message.agent)


def mentionable(agents: list[Agent]) -> list[Person]:
    return [Person(str(agent.id), agent.settings.name) for agent in agents]


async def knowledge(sql: Sql, agent: Agent) -> list[File]:
    return [it for id in agent.settings.folders if (it := await tree.in_use(sql, id, agent.project))]


async def has_instructions(sql: Sql, agent: Agent) -> bool:
    return await tree.in_use(sql, agent.file, agent.project) is not None


async def instructions(sql: Sql, agent: Agent) -> str:
    """As they stand now, with what people have just typed. A file in the trash says nothing."""
    loaded = await log.load(sql, tree.doc_of(agent.file)) if await has_instructions(sql, agent) else None
    return lines.plain(str(SharedText(new_doc(*loaded.updates)))) if loaded else ""


async def instruction_paths(sql: Sql, project: UUID) -> list[str]:
    rows = await sql.fetch(
        "SELECT path FROM agents a JOIN files f ON f.id = file WHERE a.project = $1 AND NOT trashed", project
    )
    return [path for (path,) in rows]
