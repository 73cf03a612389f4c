"""The ledger of actions outside Plait that were begun and whose outcome is not known, yet or at all."""

from typing import Any, NamedTuple

import msgspec

from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import ToolPart, Turn


class Intent(NamedTuple):
    answer: Post
    part: int
    arguments: Any


async def unknown(chat: Chat, tool: str) -> list[Intent]:
    intents = []
    for message, index in await chat.tx.sql.fetch(
        "SELECT message, part FROM tool_intents WHERE chat = $1 AND tool = $2", chat.id, tool
    ):
        answer = await chat.find(message)
        if call := answer.part(index, ToolPart):
            intents.append(Intent(answer, index, _arguments(call)))
    return intents


def is_repeat(intents: list[Intent], turn: Turn, call: ToolPart) -> bool:
    """Within a turn any call of the tool counts, since a model may word the same action differently."""
    return any(old.answer.message.turn == turn.id or old.arguments == _arguments(call) for old in intents)


async def record(chat: Chat, answer: Post, index: int, call: ToolPart) -> None:
    """An approved repeat takes the place of what it repeats."""
    if call.approval and call.approval.repeat:
        for old in await unknown(chat, call.name):
            if old.arguments == _arguments(call):
                await close(chat, old.answer, old.part)
    await chat.tx.sql.execute(
        "INSERT INTO tool_intents VALUES ($1, $2, $3, $4)", chat.id, answer.message.id, index, call.name
    )


async def close(chat: Chat, answer: Post, index: int) -> None:
    await chat.tx.sql.execute(
        "DELETE FROM tool_intents WHERE chat = $1 AND message = $2 AND part = $3",
        *(chat.id, answer.message.id, index),
    )


def _arguments(call: ToolPart) -> Any:
    try:
        return msgspec.json.decode(call.arguments)
    except (msgspec.DecodeError, RecursionError):
        return call.arguments
