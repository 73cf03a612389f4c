"""Results too large for a model's context, or for a chat's page, are stored and read in pieces."""

from typing import Annotated
from uuid import UUID, uuid5

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.chat import Chat

PIECE_CHARACTERS = 16_000
# A piece and the note about it must fit.
_MAX_CHARACTERS = PIECE_CHARACTERS + 1000


async def fit(chat: Chat, result: str) -> str:
    data = result.encode(errors="replace")
    if len(result) <= _MAX_CHARACTERS:
        return data.decode()
    # Equal results get equal ids, so a call that keeps giving the same long result is seen to repeat.
    id = uuid5(chat.id, data.decode())
    await chat.tx.sql.execute(
        "INSERT INTO tool_results VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", id, chat.id, data
    )
    return _piece(id, data.decode(), 0)


def _piece(id: UUID, result: str, offset: int) -> str:
    end = min(len(result), offset + PIECE_CHARACTERS)
    more = f" For more, call read_result with id {id} and offset {end}." if end < len(result) else ""
    return f"{result[offset:end]}\n\n[Characters {offset} to {end} of {len(result)}.{more}]"


class ReadResult(Arguments):
    id: UUID
    offset: Annotated[int, Meta(ge=0, description="The character to start at.")]


@tool("reads", untrusted=True)
async def read_result(arguments: ReadResult, work: Work) -> Outcome:
    """Read more of a tool result that was too long to show whole. The end of that result gives the id."""
    data = await work.chat.tx.sql.fetchval(
        "SELECT result FROM tool_results WHERE id = $1 AND chat = $2", arguments.id, work.chat.id
    )
    if data is None:
        raise ToolError("This chat has no stored result with that id.")
    if arguments.offset >= len(data.decode()):
        raise ToolError("That offset is past the end of the result.")
    return Outcome(_piece(arguments.id, data.decode(), arguments.offset))
