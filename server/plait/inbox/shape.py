"""What an inbox holds. It is the map `inbox` of `person:{person}`, and every value is an InboxEntry as JSON text.

A mention's key is its message's id. A chat's newest card is under `card:{chat}` and its newest finished work under
`work:{chat}`, so that a busy chat cannot flood the inbox.
"""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait.chats.shape import Ref
from plait_sync.frames import Person

Kind = Literal["mention", "question", "approval", "finished", "failed", "reminder"]


class InboxEntry(Struct):
    id: UUID
    """Commands name this and not the key, so a late one cannot land on a newer entry."""
    kind: Kind
    project: UUID
    chat: UUID
    message: Ref
    by: Person
    at: float
    text: str
    """The start of what was said or, for an approval, the tool's name."""
    card: int = 0
    """It is open while the chat's entry in the index is waiting on this card, so settling writes to no inbox."""
    read: bool = False
    proposal: bool = False
    """Whether the question is to accept a proposed agent or project, whose name is the text."""
