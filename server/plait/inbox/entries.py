"""Puts entries into inboxes and takes them out. Call these last: people are locked after their project, by id."""

from collections.abc import Callable, Collection, Container
from typing import NamedTuple
from uuid import UUID

from plait.devices import queue as pushes
from plait.inbox.shape import InboxEntry
from plait.projects import indexes
from plait.projects.shape import Role
from plait_sync import log
from plait_sync.records import Records
from plait_sync.transaction import Transaction

MAX_ENTRIES = 200
# Making room means reading every entry, so it is made for many at once.
_KEPT_ENTRIES = 150


class Notice(NamedTuple):
    key: str
    entry: InboxEntry | None
    """None takes back what is under the key."""
    people: Collection[str] | None
    """None stands for everyone who can write in the project."""
    listed: bool = True
    """False for news that is worth a notification, and no place in the inbox."""


async def of(tx: Transaction, person: str) -> Records[InboxEntry]:
    return Records(await tx.open(f"person:{person}"), "inbox", InboxEntry)


async def deliver(tx: Transaction, project: UUID, notices: list[Notice]) -> None:
    """Members are read under the project's lock, so nothing reaches someone who is being removed."""
    told: list[list[str]] = [[] for _ in notices]
    for person, member in sorted((await indexes.members(tx, project)).all().items()):
        for (key, entry, people, listed), hearers in zip(notices, told, strict=True):
            if member.role != "viewer" if people is None else person in people:
                hearers.append(person)
                if not listed:
                    continue
                inbox = await of(tx, person)
                if entry is None:
                    inbox.discard(key)
                else:
                    _make_room(inbox)
                    inbox[key] = entry
    for (key, entry, _, listed), hearers in zip(notices, told, strict=True):
        if entry and hearers:
            await pushes.add(tx.sql, hearers, pushes.News(key, entry, listed))


def _make_room(inbox: Records[InboxEntry]) -> None:
    if len(inbox) >= MAX_ENTRIES:
        best_first = sorted(inbox.all().items(), key=lambda item: (item[1].read, -item[1].at))
        for key, _ in best_first[_KEPT_ENTRIES:]:
            inbox.discard(key)


async def drop(tx: Transaction, person: str, is_dropped: Callable[[InboxEntry], bool]) -> None:
    inbox = await of(tx, person)
    for key, entry in inbox.all().items():
        if is_dropped(entry):
            inbox.discard(key)


async def follow_role(tx: Transaction, person: str, project: UUID, role: Role | None) -> None:
    """Someone who leaves keeps nothing of the project, and a viewer has no cards to act on."""
    if role in (None, "viewer"):
        await drop(tx, person, lambda entry: entry.project == project and (role is None or entry.card > 0))


async def forget_chat(
    tx: Transaction, project: UUID, *chats: UUID, keeping_marks: Container[str] = ()
) -> None:
    """Only the members whose indexes name one of the chats are opened."""
    people = {f"person:{person}": person for person in (await indexes.members(tx, project)).all()}
    for doc in sorted(await log.mentioning(tx.sql, people, map(str, chats))):
        await drop(tx, people[doc], lambda entry: entry.chat in chats)
        if people[doc] not in keeping_marks:
            marks = await indexes.marks(tx, people[doc])
            for chat in chats:
                marks.discard(chat)
