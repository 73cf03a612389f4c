"""A worker's hold on a chat's turn. Every write goes through it, and fails once the fence has moved."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from typing import NamedTuple
from uuid import UUID

from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import Part, Turn
from plait.node import Node
from plait.spending.reservations import Payer, Reservation
from plait_sync.database import UNAVAILABLE
from plait_sync.tail import Fenced, Tail

DATABASE_AWAY = (ConnectionError, *(error for error in UNAVAILABLE if error is not OSError))
"""What a new job can get past. Any other `OSError`, such as a missing file, would only come again."""

Action = Callable[[], Awaitable[None]]
"""What a turn does next, outside the chat's lock."""


Gate = AbstractAsyncContextManager[None]
"""What a turn passes before it takes a database connection."""


class Work(NamedTuple):
    chat: Chat
    turn: Turn
    answer: Post

    @property
    def payer(self) -> Payer:
        return Payer(self.turn.person.id, self.chat.head.project)


class Claim:
    def __init__(self, node: Node, chat_id: UUID, fence: int, gate: Gate) -> None:
        self.node, self.chat_id, self.fence, self._gate = node, chat_id, fence, gate
        self.previews = ExitStack()
        """Takes away what the agent shows in files."""

    @asynccontextmanager
    async def chat(self, charge: Reservation | None = None) -> AsyncIterator[Chat]:
        """A request's `charge` commits with what came of it."""
        async with self._gate, self.node.engine.transaction() as tx:
            chat = await Chat.load(tx, self.chat_id)
            if tx.head(chat.doc_id).fence != self.fence:
                raise Fenced
            yield chat
            await chat.save()
            if charge:
                await charge.settle_in(tx)

    @asynccontextmanager
    async def work(self, charge: Reservation | None = None) -> AsyncIterator[Work]:
        """The chat, while an answer is under way."""
        async with self.chat(charge) as chat:
            turn = chat.head.turn
            if turn is None or turn.answer is None:
                raise Fenced
            yield Work(chat, turn, await chat.post(turn.answer))

    def tail(self, page: str, key: str, part: Part, clock: int) -> Tail:
        """Streams onto the end of a part's text, from its writer's clock. Use it outside any transaction."""
        committer, guard = self.node.engine.committer, f"chat:{self.chat_id}"
        return Tail(
            committer, doc=page, root=key, client=part.writer, clock=clock, guard=guard, fence=self.fence
        )
