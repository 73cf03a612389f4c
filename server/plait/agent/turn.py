"""The agent loop. Under the chat's lock it reads what comes next from the transcript; then it does that."""

import asyncio
from contextlib import suppress
from uuid import UUID

import structlog

from plait import rights
from plait.agent import planning, setting
from plait.agent.attempts import Attempts
from plait.agent.claim import DATABASE_AWAY, Action, Claim, Gate, Work
from plait.agent.tools import calls
from plait.chats import turns
from plait.chats.chat import Chat
from plait.chats.shape import Cause
from plait.crew import deadline, subagents
from plait.node import Node
from plait.spending import switch
from plait_sync import crash
from plait_sync.database import UNAVAILABLE
from plait_sync.log import Head
from plait_sync.problems import Refusal
from plait_sync.tail import Fenced

logger = structlog.get_logger()


async def claim_and_run(node: Node, chat_id: UUID, job: int, gate: Gate) -> None:
    """For a job from the queue, which may have been replaced, or delivered before."""
    with suppress(Refusal, *UNAVAILABLE):
        async with gate, node.engine.transaction() as tx:
            chat = await Chat.load(tx, chat_id)
            claimed = await tx.sql.fetchval(
                "SELECT claimed FROM chats WHERE id = $1 AND job = $2", chat_id, job
            )
            if claimed is False:
                await tx.sql.execute("UPDATE chats SET claimed = true WHERE id = $1", chat_id)
            elif claimed:
                # Its first worker fell silent. A new job fences that one out, should it wake.
                await turns.take_over(chat)
                await chat.save()
        if claimed is False:
            await run(node, chat_id, tx.head(chat.doc_id), gate)


async def run(node: Node, chat_id: UUID, head: Head, gate: Gate) -> None:
    """Works until the turn ends, waits for a person or is taken away. Whatever it raises leaves the turn to the sweep."""
    crash.point("turn.claimed")
    claim = Claim(node, chat_id, head.fence, gate)
    working = asyncio.create_task(_work(claim))

    def watch(now: Head | None) -> None:
        if now is None or now.fence > head.fence:
            working.cancel()

    try:
        with claim.previews, node.engine.hub.watching(f"chat:{chat_id}", head, watch):
            await asyncio.wait([working])
    finally:
        working.cancel()
    if not working.cancelled():
        with suppress(Fenced):
            working.result()


async def _work(claim: Claim) -> None:
    attempts = Attempts(claim)
    while True:
        try:
            async with claim.chat() as chat:
                action = deadline.applied(claim, chat, await _next(claim, attempts, chat))
            # An edit's preview lasts through the next action, which commits it.
            with claim.previews.pop_all():
                if action:
                    await action()
        except (Fenced, *DATABASE_AWAY):
            raise
        except Refusal as refusal:
            await _give_up(claim, Cause("rights", refusal.message))
        except Exception:
            logger.exception("A turn failed", chat=str(claim.chat_id))
            await _give_up(claim, Cause("fault", "The server hit a fault; its log has the details."))


async def _next(claim: Claim, attempts: Attempts, chat: Chat) -> Action | None:
    turn = chat.head.turn
    if turn is None:
        raise Fenced
    if turn.answer:
        answer = await chat.post(turn.answer)
        await calls.recover(claim, Work(chat, turn, answer))
        is_busy = await subagents.gather(Work(chat, turn, answer))
        if not (is_busy or answer.message.rewrites) and await chat.unread():
            await turns.interrupt(chat, turn, answer)
    if turn.answer is None and not await turns.answer_next(chat, turn):
        await turns.end(chat, turn)
        return None
    assert turn.answer is not None
    work = Work(chat, turn, await chat.post(turn.answer))
    try:
        await rights.require_of_all(chat.tx.sql, turn.people, "chat", chat.id)
    except Refusal as refusal:
        await turns.finish(*work, "failed", Cause("rights", refusal.message))
        return None
    around = await setting.read(chat, claim.node.config)
    if around.is_off:
        await turns.finish(*work, "stopped", switch.OFF)
        return None
    for index, call in work.answer.last_calls():
        if call.status in turns.OPEN and call.name == turns.DELEGATE:
            await subagents.advance(claim.node.config, work)
            return None
        if call.status in turns.OPEN:
            return await calls.advance(claim, work, index, call)
    if calls.ends_answer(work.answer):
        await turns.finish(*work, "done")
        return None
    return await planning.plan(claim, attempts, work, around)


async def _give_up(claim: Claim, cause: Cause) -> None:
    """Each call ends an answer or the turn, so a fault that persists cannot loop."""
    async with claim.chat() as chat:
        if turn := chat.head.turn:
            if turn.answer is None:
                await turns.answer_next(chat, turn)
            if turn.answer:
                await turns.finish(chat, turn, await chat.post(turn.answer), "failed", cause)
            else:
                await turns.end(chat, turn)
            # A new fence shuts out any text that the failed step still has on its way.
            if chat.head.turn:
                await turns.dispatch(chat)
