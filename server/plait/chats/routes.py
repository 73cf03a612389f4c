"""A chat's transcript over HTTP."""

from typing import Literal
from uuid import UUID

from litestar import get
from msgspec import Struct
from msgspec.structs import replace

from plait import rights
from plait.accounts.tokens import Session
from plait.chats import pages
from plait.chats.chat import Chat
from plait.chats.shape import Cause, Change, Part, Status, TextPart, Usage
from plait.node import Node


class ShownMessage(Struct):
    id: UUID
    role: Literal["user", "assistant"]
    author: str
    status: Status
    text: str
    parts: list[Part]
    at: float
    turn_id: UUID | None
    model: str | None
    usage: Usage | None
    cause: Cause | None
    changes: list[Change]
    aside: bool


class Transcript(Struct):
    messages: list[ShownMessage]
    before: UUID | None
    """Pass it as `before` for the messages that precede these."""


def _shown(post: pages.Post) -> ShownMessage:
    parts = [replace(part, text=post.text_of(index, part)) for index, part in enumerate(post.parts())]
    text = "\n\n".join(part.text for part in parts if isinstance(part, TextPart) and part.text)
    m = post.message
    return ShownMessage(
        m.id,
        m.role,
        m.author.name,
        m.status,
        text,
        parts,
        m.at,
        m.turn,
        m.model,
        m.usage,
        m.cause,
        m.changes,
        m.aside,
    )


@get("/chats/{id:uuid}/messages", summary="The newest 100 messages of the active branch, oldest first")
async def list_messages(id: UUID, node: Node, session: Session, before: UUID | None = None) -> Transcript:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "chat", id, "viewer")
        chat = await Chat.load(tx, id)
        start = (await chat.find(before)).message.parent if before else chat.head.leaf
        shown: list[ShownMessage] = []
        async for post in chat.back_from(start):
            shown.append(_shown(post))
            if len(shown) == pages.MAX_MESSAGES and post.message.parent:
                return Transcript(shown[::-1], post.message.id)
        return Transcript(shown[::-1], None)


ROUTES = [list_messages]
