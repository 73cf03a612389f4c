"""Commands on one's own inbox. An entry that has gone meanwhile is passed over."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta
from msgspec.structs import replace

from plait.commands import Command, handles
from plait.inbox import entries
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class InboxCommand(Command):
    entries: Annotated[list[UUID], Meta(max_length=entries.MAX_ENTRIES)]


class ReadInbox(InboxCommand, tag="inbox.read"):
    pass


@handles
async def read_inbox(command: ReadInbox, tx: Transaction, person: Person) -> None:
    inbox, named = await entries.of(tx, person.id), set(command.entries)
    for key, entry in inbox.all().items():
        if entry.id in named:
            inbox[key] = replace(entry, read=True)


class RemoveFromInbox(InboxCommand, tag="inbox.remove"):
    pass


@handles
async def remove_from_inbox(command: RemoveFromInbox, tx: Transaction, person: Person) -> None:
    named = set(command.entries)
    await entries.drop(tx, person.id, lambda entry: entry.id in named)
