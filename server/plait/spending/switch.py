"""The administrator's switch for the agent in a project."""

from contextlib import suppress
from uuid import UUID

from plait.audit import log as audit
from plait.chats import turns
from plait.chats.chat import Chat
from plait.chats.shape import Cause
from plait.projects import indexes
from plait_sync.database import Sql
from plait_sync.engine import Engine
from plait_sync.frames import Person
from plait_sync.problems import Refusal

OFF = Cause("off", "An administrator has switched the agent off in this project.")


async def is_off(sql: Sql, project: UUID) -> bool:
    return bool(await sql.fetchval("SELECT agent_off FROM projects WHERE id = $1", project))


async def set_off(engine: Engine, by: Person, project: UUID, off: bool) -> None:
    """A chat is locked before its project, so turns stop afterwards. The loop also looks before every step."""
    async with engine.transaction() as tx:
        about = await indexes.about(tx, project)
        shown = about["project"]
        if shown.agent_off != off:
            shown.agent_off = off
            about["project"] = shown
            await tx.sql.execute("UPDATE projects SET agent_off = $2 WHERE id = $1", project, off)
            await audit.record(tx.sql, by, "agent.off" if off else "agent.on", project=project)
        chats = (await indexes.chats(tx, project)).all() if off else {}
    for id in [id for id, entry in chats.items() if entry.state != "idle"]:
        with suppress(Refusal):  # deleted meanwhile
            async with engine.transaction() as tx:
                await _stop(await Chat.load(tx, UUID(id)))


async def _stop(chat: Chat) -> None:
    turn = chat.head.turn
    if turn and (turn.answer or await turns.answer_next(chat, turn)):
        assert turn.answer is not None
        (await chat.post(turn.answer)).message.cause = OFF
        await turns.stop(chat, turn)
        await chat.save()
