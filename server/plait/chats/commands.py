"""Commands on a chat as a whole."""

import time
from typing import Annotated
from uuid import UUID

from msgspec import Meta

from plait import rights
from plait.chats import deleting
from plait.chats.chat import Chat, editing
from plait.chats.shape import Effort, Head
from plait.commands import Command, Name, handles
from plait.projects import indexes
from plait.projects.shape import ChatEntry, Marks
from plait_sync.frames import Counter, Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


class ChatCommand(Command):
    chat_id: UUID


class CreateChat(ChatCommand, tag="chat.create"):
    project_id: UUID


@handles
async def create_chat(command: CreateChat, tx: Transaction, person: Person) -> None:
    id, project = command.chat_id, command.project_id
    await rights.require(tx.sql, person, "project", project, "editor")
    if await tx.sql.fetchval(
        "INSERT INTO chats VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1", id, project
    ):
        await Chat(tx, id, await tx.open(f"chat:{id}", create=True), Head(project, person)).save()
        (await indexes.chats(tx, project))[id] = ChatEntry(person.id, time.time())
        return
    await rights.require(tx.sql, person, "chat", id, "viewer")
    # Two offline devices that send the same first draft both create its chat.
    head = (await Chat.load(tx, id)).head
    if (head.project, head.creator.id) != (project, person.id):
        raise Refusal("conflict", "This chat id is taken. Choose a new one.")


class RenameChat(ChatCommand, tag="chat.rename"):
    title: Name


@handles
async def rename_chat(command: RenameChat, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        chat.head.titled = True
        chat.listing.update(title=command.title.strip(), titled="person")


class ArchiveChat(ChatCommand, tag="chat.archive"):
    archived: bool


@handles
async def archive_chat(command: ArchiveChat, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        chat.listing["archived"] = command.archived


class ConfigureChat(ChatCommand, tag="chat.configure"):
    model: Annotated[str, Meta(max_length=400)] | None
    effort: Effort | None


@handles
async def configure_chat(command: ConfigureChat, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        chat.head.model, chat.head.effort = command.model, command.effort


class PinChat(ChatCommand, tag="chat.pin"):
    pinned: bool


@handles
async def pin_chat(command: PinChat, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "chat", command.chat_id, "viewer")
    marks = await indexes.marks(tx, person.id)
    marks[command.chat_id] = Marks(command.pinned, (marks.get(command.chat_id) or Marks()).read)


class ReadChat(ChatCommand, tag="chat.read"):
    """Marks messages as read, up to this number."""

    number: Counter


@handles
async def read_chat(command: ReadChat, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "chat", command.chat_id, "viewer")
    marks = await indexes.marks(tx, person.id)
    old = marks.get(command.chat_id) or Marks()
    marks[command.chat_id] = Marks(old.pinned, max(old.read, command.number))


class DeleteChat(ChatCommand, tag="chat.delete"):
    pass


@handles
async def delete_chat(command: DeleteChat, tx: Transaction, person: Person) -> None:
    project, role = await rights.require(tx.sql, person, "chat", command.chat_id, "editor")
    chat = await Chat.load(tx, command.chat_id)
    if chat.head.project != project:
        raise Refusal("conflict", "The chat has just moved to another project.")
    if chat.head.creator.id != person.id and not rights.at_least(role, "admin"):
        raise Refusal("forbidden", "Only its creator or an admin of the project can delete a chat.")
    if chat.head.parent and chat.head.parent.kind == "subagent":
        raise Refusal("invalid", "A subagent's chat is deleted with the chat that it worked for.")
    await deleting.delete(chat, person)
