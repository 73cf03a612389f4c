"""Ends what a restored database shows as under way. The site went on after that moment, so any of it may have happened."""

import asyncio
from collections.abc import Awaitable, Callable
from uuid import UUID

from plait.audit import log as audit
from plait.blobs import sweeping
from plait.blobs.store import Blobs
from plait.chats import turns
from plait.chats.chat import Chat
from plait.chats.shape import Cause, Turn
from plait.devices import queue as pushes
from plait.embedded.errors import SetupError
from plait.operating import access
from plait.projects import members
from plait.schedules import store as schedules
from plait_sync import rewinds
from plait_sync.database import SETTINGS, Pool, Sql
from plait_sync.engine import Engine
from plait_sync.transaction import Transaction

STEPS: list[Callable[[Transaction], Awaitable[None]]] = [pushes.after_restore, schedules.after_restore]
"""Each feature's way to drop what it has pending. They follow the end of the turns, and may be repeated."""

_CAUSE = Cause("restored", "The server was restored from a backup that was made during this answer.")
_DOUBT = (
    "Outcome unknown: the server was restored from a backup. This may have run after the backup was made."
)
_CHATS_AT_ONCE = 200


async def require_quiet(sql: Sql, own_pool: Pool) -> None:
    # PostgreSQL lists a connection for a moment after it has closed.
    for _ in range(20):
        connections = await sql.fetchval(
            "SELECT count(*) FROM pg_stat_activity WHERE (datname, application_name) = (current_database(), $1)",
            SETTINGS["application_name"],
        )
        if connections <= own_pool.get_size():
            return
        await asyncio.sleep(0.1)
    raise SetupError("Plait is using this database. Stop every server and worker first.")


async def settle(engine: Engine, sql: Sql, blobs: Blobs) -> str:
    """Call it on a database that is marked unsettled, where no node starts. Returns what to tell the operator."""
    stopped = 0
    # The end of one turn can wake another.
    while busy := await _busy_chats(engine):
        stopped += len(busy)
        for id in busy:
            async with engine.transaction() as tx:
                chat = await Chat.load(tx, id)
                while turn := chat.head.turn:
                    await _stop_answer(chat, turn)
                await chat.save()
    for step in (access.show_in_indexes, _ask_again, _reset_search, *STEPS):
        async with engine.transaction() as tx:
            await step(tx)
    await sweeping.discard_strays(sql, blobs)
    async with sql.transaction():
        await sql.execute(
            """DELETE FROM pgqueuer;
            DELETE FROM invitations;
            -- Whoever restores a backup to find a file has the trash's full time to do so.
            UPDATE projects SET deleted = now() WHERE deleted IS NOT NULL;
            UPDATE files SET trashed_at = now() WHERE trashed"""
        )
        await rewinds.record(sql)
        await sql.execute("UPDATE installation SET unsettled = false")
    return (
        f"Turns that were under way, and are now stopped: {stopped:,}. Invitations are void, and tools that were "
        "always allowed will ask again. Webhooks are paused and need new secrets."
    )


async def _busy_chats(engine: Engine) -> list[UUID]:
    """A turn that waits for a person has no job, so only its chat's head shows it."""
    ids, busy = [id for (id,) in await engine.pool.fetch("SELECT id FROM chats")], []
    for start in range(0, len(ids), _CHATS_AT_ONCE):
        async with engine.reading() as tx:
            busy += [id for id in ids[start : start + _CHATS_AT_ONCE] if (await Chat.load(tx, id)).head.turn]
    return busy


async def _stop_answer(chat: Chat, turn: Turn) -> None:
    """Unread messages stay in the chat, under an answer that a person can continue."""
    if turn.answer is None and not await turns.answer_next(chat, turn):
        await turns.end(chat, turn)
        return
    assert turn.answer is not None
    answer = await chat.post(turn.answer)
    for index, call in answer.last_calls():
        if call.status in turns.OPEN and not call.questions:
            turns.end_call(answer, index, call, "unknown", _DOUBT)
    await turns.finish(chat, turn, answer, "stopped", _CAUSE)


async def _reset_search(tx: Transaction) -> None:
    """New epochs make it read everything again. Its Meilisearch has gone, and after a restore its vectors too."""
    await tx.sql.execute(
        """UPDATE search_state SET host = NULL, url = NULL, sealed_key = NULL;
        UPDATE passages SET embedded = false WHERE embedded AND to_regclass('passage_vectors') IS NULL"""
    )


async def _ask_again(tx: Transaction) -> None:
    """A turn that is continued, or a message that is sent again, must not repeat an action unasked."""
    for project, tool in await tx.sql.fetch("SELECT id, unnest(always_allowed) FROM projects ORDER BY id"):
        await members.set_always_allowed(tx, project, tool, False)
        await audit.record(tx.sql, None, "tool.ask_again", tool, project=project)
