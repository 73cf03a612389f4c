"""Begins a chat that works for another, and finds all that a chat has begun.

A parent is locked before its children, and only its holder locks several of them. So a child never locks its parent:
it leaves news, which `news.py` takes there.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from plait.chats import turns
from plait.chats.chat import Chat
from plait.chats.shape import AttachedFolder, Effort, Head, Parent, Part, Turn
from plait.crew import agents, voices
from plait.crew.shape import Agent
from plait.files import chat_folders
from plait.projects.shape import ChatEntry
from plait_sync.frames import Person
from plait_sync.problems import Refusal


class Inheritance(NamedTuple):
    """What a child gets from whoever starts it."""

    author: Person
    people: list[Person]
    tainted: bool
    """Whether the brief holds untrusted content, or its author had some before it."""
    tools: list[str] | None
    folders: list[AttachedFolder]
    model: str | None
    effort: Effort | None


def from_person(chat: Chat, person: Person, *, tainted: bool) -> Inheritance:
    head = chat.head
    return Inheritance(person, [person], tainted, None, head.folders, head.model, head.effort)


async def from_turn(chat: Chat, turn: Turn) -> Inheritance:
    assert turn.answer is not None
    message, agent = (await chat.post(turn.answer)).message, await agents.speaking(chat)
    folders = [AttachedFolder(folder.id, writable) for folder, writable in await chat_folders.attached(chat)]
    tools = voices.selection(chat, agent)
    return Inheritance(message.author, turn.people, turn.tainted, tools, folders, *voices.setup(chat, agent))


def choosing(
    given: Inheritance, agent: Agent | None, model: str | None = None, effort: Effort | None = None
) -> Inheritance:
    """A choice made for this one child comes before the agent's own, and that before the parent's."""
    if agent:
        model, effort = model or agent.settings.model, effort or agent.settings.effort
    return given._replace(model=model or given.model, effort=effort or given.effort)


async def begin(
    chat: Chat, id: UUID, parent: Parent, given: Inheritance, title: str, brief: Sequence[Part]
) -> None:
    """The child is saved with `chat`."""
    tx, project, person, now = chat.tx, chat.head.project, given.people[0], time.time()
    is_task = parent.kind == "task"
    if not await tx.sql.fetchval(
        """INSERT INTO chats (id, project, parent, open_task) VALUES ($1, $2, $3, $4)
        ON CONFLICT DO NOTHING RETURNING 1""",
        *(id, project, chat.id, is_task),
    ):
        raise Refusal("conflict", "This id belongs to another chat or task. Choose a new one.")
    parent.tools, parent.title = given.tools, title
    if above := chat.head.parent:
        parent.task, parent.unattended = above.task, above.unattended
    turn = Turn(uuid4(), person, "queued", now, asked=True, people=[*given.people])
    head = Head(
        project, person, turn=turn, model=given.model, effort=given.effort, titled=True, parent=parent
    )
    head.folder, head.folders, head.tainted = chat.head.folder, given.folders, given.tainted
    child = chat.children[id] = Chat(tx, id, await tx.open(f"chat:{id}", create=True), head)
    child.new_entry = ChatEntry(person.id, now, title, "model", "working", parent=chat.id, task=is_task)
    post = await child.append(turn.id, given.author, brief, prompt=True)
    post.message.turn, post.message.tainted = turn.id, given.tainted
    post.message.folders = await chat_folders.describe(child) if head.folders else ""
    post.save()
    await turns.dispatch(child)


def root_of(chat: Chat) -> UUID:
    return chat.head.parent.root if chat.head.parent else chat.id


async def with_descendants(chat: Chat) -> list[Chat]:
    """Each is locked before its children are looked for, so none can begin unseen."""
    family = [chat]
    for member in family:
        rows = await chat.tx.sql.fetch("SELECT id FROM chats WHERE parent = $1", member.id)
        family += [await Chat.load(chat.tx, id) for (id,) in rows]
    return family
