"""Takes a child's news to its parent. The news is a mark on the child's row, so a lost job only delays it."""

from contextlib import suppress
from uuid import UUID

from plait.agent.claim import Work
from plait.chats import turns
from plait.chats.chat import Chat
from plait.crew import subagents, tasks
from plait_sync import crash
from plait_sync.database import UNAVAILABLE
from plait_sync.engine import Engine
from plait_sync.problems import Refusal

_UNTOLD = "SELECT id FROM chats WHERE news"


async def deliver(engine: Engine, child: UUID) -> None:
    with suppress(Refusal, *UNAVAILABLE):  # deleted meanwhile, or left to the sweep
        async with engine.transaction() as tx:
            parent = await tx.sql.fetchval("SELECT parent FROM chats WHERE id = $1 AND news", child)
            if parent is None:
                return
            chat = await Chat.load(tx, parent)
            teller = await chat.child(child)
            if not await tx.sql.fetchval(
                "UPDATE chats SET news = false WHERE id = $1 AND news RETURNING 1", child
            ):
                return
            if teller.head.parent and teller.head.parent.kind == "subagent":
                await _from_subagent(chat)
            elif teller.head.turn is None:
                await tasks.report(chat, teller)
            await chat.save()
            crash.point("crew.before_report")
        crash.point("crew.after_report")


async def _from_subagent(chat: Chat) -> None:
    turn = chat.head.turn
    if turn is None or turn.answer is None:
        return
    work = Work(chat, turn, await chat.post(turn.answer))
    if not await turns.subagents(chat, work.answer):
        return
    if await subagents.gather(work) and not subagents.queued(work.answer):
        await turns.wait_for_subagents(*work)
    else:
        await turns.dispatch(chat)


async def sweep(engine: Engine) -> None:
    while True:
        await engine.lookout.until(_UNTOLD)
        with suppress(*UNAVAILABLE):
            for (child,) in await engine.pool.fetch(_UNTOLD):
                await deliver(engine, child)
