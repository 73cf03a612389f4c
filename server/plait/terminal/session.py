"""One person's place in one chat: what they have sent, the card before them, and how the turn ended."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from typing import Any
from uuid import UUID, uuid4

from plait.chats.shape import Head, ToolPart
from plait.client import Conversation, Said
from plait.terminal.cards import Card, open_cards
from plait.terminal.narration import Narration, Output
from plait_sync.client import Client

# A commit's head and pages arrive one after the other.
_CONFIRM_SECONDS = 0.5
_STOP_SECONDS = 5
_CHILD_MESSAGES = 10


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    WAITING = 3
    INTERRUPTED = 130


class Session:
    def __init__(self, client: Client, chat: str, output: Output, new_in: str | None) -> None:
        """With `new_in`, the first message makes the chat in that project."""
        self.client, self.chat = client, chat
        self.head: Head | None = None
        self.card: Card | None = None
        self.unsent: dict[UUID, str] = {}
        self._conversation, self._narration = Conversation(client, chat), Narration(output)
        self._new_in = new_in
        self._exists = asyncio.Event()
        self._since = 0
        self._said: list[Said] = []
        self._sent: UUID | None = None
        self._answered: set[object] = set()
        self._children: dict[UUID, Conversation] = {}
        if new_in is None:
            self._exists.set()

    @property
    def exists(self) -> bool:
        return self._exists.is_set()

    @property
    def is_working(self) -> bool:
        return bool(self.unsent or (self.head and self.head.turn))

    async def begin(self, history: int) -> None:
        """Output starts with so many of the newest messages."""
        if self.exists:
            head, said = await self._conversation.read(limit=history)
            self._since = said[0].message.number if said else head.numbered + 1

    async def send(self, text: str) -> None:
        self._sent = id = uuid4()
        self.unsent[id] = text
        try:
            if not self.exists:
                await self._command({"type": "chat.create", "project_id": self._new_in})
                self._exists.set()
            await self._command({"type": "message.send", "id": id, "text": text})
        except Exception:
            del self.unsent[id]
            raise
        del self.unsent[id]

    async def answer(self, line: str, when_understood: Callable[[], None] = lambda: None) -> None:
        card = self.card
        assert card
        command = card.answer(line)
        when_understood()
        if command:
            self._answered.add(card.key)
            self.card = None
            try:
                await self._command(command)
            except Exception:
                self._answered.discard(card.key)
                raise

    async def stop(self) -> bool:
        """False if the server has not confirmed it. It names its turn, so it cannot stop a later one."""
        turn = self.head.turn.id if self.head and self.head.turn and not self.unsent else self._sent
        with suppress(TimeoutError):
            if turn and self.exists:
                async with asyncio.timeout(_STOP_SECONDS):
                    await self._command({"type": "turn.stop", "turn_id": turn})
            return True
        return False

    def _command(self, command: dict[str, Any]) -> asyncio.Future[None]:
        return self.client.send({"chat_id": self.chat, **command})

    async def changed(self) -> None:
        await self._conversation.changed()

    async def refresh(self, *, forgetting: bool = False) -> None:
        """Shows what is new. `forgetting` spares later calls the messages that are over."""
        await self._exists.wait()
        self.head, self._said = await self._conversation.read(self._since)
        for said in self._said:
            self._narration.show(said)
        cards = [card for card in await self._cards(self.chat, self._said) if card.key not in self._answered]
        if not (cards and self.card and self.card.key == cards[0].key):
            self.card = cards[0] if cards else None
        if forgetting and self._said and all(said.is_finished for said in self._said):
            self._since = self._said[-1].message.number

    async def _cards(self, chat: str, messages: list[Said]) -> list[Card]:
        """An answer that waits for a subagent also waits on the cards in that subagent's chat."""
        cards = []
        for said in messages:
            cards += open_cards(chat, said)
            for part in () if said.is_finished else said.parts:
                if isinstance(part, ToolPart) and part.child and part.ended is None:
                    if part.child not in self._children:
                        self._children[part.child] = Conversation(self.client, part.child)
                    _, inner = await self._children[part.child].read(limit=_CHILD_MESSAGES)
                    cards += await self._cards(str(part.child), inner)
        return cards

    async def outcome(self) -> Exit | None:
        """How the turn ended, or None while it goes on."""
        if self.unsent or not all(said.is_finished for said in self._said):
            return None
        mine = next((said.message for said in self._said if said.message.id == self._sent), None)
        if self._sent and mine is None:
            # Stop takes an unread message out of the chat.
            with suppress(TimeoutError):
                async with asyncio.timeout(_CONFIRM_SECONDS):
                    await self.changed()
                return None
            return Exit.FAILED if self.client.is_online else None
        answers = [said.message for said in self._said if said.is_answer]
        if mine:
            answers = [answer for answer in answers if answer.number > mine.number]
        if (self.head and self.head.turn) or (mine and not answers):
            return None
        return Exit.FAILED if answers and (answers[-1].status != "done" or answers[-1].cause) else Exit.DONE
