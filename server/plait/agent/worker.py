"""Runs the turns that begin here and the jobs from PgQueuer, and makes sure that every running turn has a job."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import nullcontext, suppress
from typing import Any
from uuid import UUID

import structlog
from pgqueuer.models import Job

from plait.agent import titles, turn
from plait.agent.queue import Queue, insist
from plait.chats import turns
from plait.chats.chat import Chat
from plait.crew import news
from plait.holds import Holds, release, release_orphans
from plait.node import Node, running
from plait.outside import mcp_servers
from plait.schedules import firing
from plait.spending import meter
from plait_sync.database import UNAVAILABLE
from plait_sync.engine import Engine
from plait_sync.log import Head
from plait_sync.problems import Refusal

MAX_JOBS = 1000
_CHILD_CONNECTIONS = 5
"""Only some of the pool's, so that subagents and tasks cannot keep people waiting for one."""
_SCHEDULE_JOBS = 100
_HAND_OVER_SECONDS = 3


logger = structlog.get_logger()


async def run(node: Node) -> None:
    """Cancelling it hands the running turns over: their jobs end, and the next sweep queues new ones."""
    queue = Queue(node.engine, node.config.takeover_seconds, MAX_JOBS)
    working: set[asyncio.Task[None]] = set()
    places = asyncio.Semaphore(MAX_JOBS)

    def start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        working.add(task := asyncio.create_task(work))
        task.add_done_callback(working.remove)
        return task

    async def until_shutdown(work: Callable[..., Awaitable[None]], *arguments: object) -> None:
        async def in_a_place() -> None:
            async with places:
                await work(*arguments)

        await start(in_a_place())

    async def run_held(chat: UUID, job: int, head: Head) -> None:
        try:
            async with places:
                if Holds.here is holds:
                    await turn.run(node, chat, head, nullcontext())
        except Exception as error:
            if not isinstance(error, (Refusal, *UNAVAILABLE)):
                logger.exception("A turn failed", chat=str(chat))
            holds.end(job)
            await insist(release, node.engine.pool, {job})
        finally:
            holds.end(job)

    # With other nodes about, the queue shares turns among their workers.
    holds = Holds(
        node.config.takeover_seconds,
        lambda: node.engine.bus.is_alone and len(working) < MAX_JOBS,
        lambda *held: start(run_held(*held)),
    )

    @queue.entrypoint("turn")
    async def run_turn(job: Job) -> None:
        await until_shutdown(turn.claim_and_run, node, UUID(bytes=job.payload), job.id, nullcontext())

    children = asyncio.Semaphore(_CHILD_CONNECTIONS)

    @queue.entrypoint("subagent", concurrency_limit=node.config.subagent_jobs)
    @queue.entrypoint("task", concurrency_limit=node.config.task_jobs)
    async def run_child(job: Job) -> None:
        await until_shutdown(turn.claim_and_run, node, UUID(bytes=job.payload), job.id, children)

    @queue.entrypoint("news")
    async def tell_parent(job: Job) -> None:
        async with children:
            await until_shutdown(news.deliver, node.engine, UUID(bytes=job.payload))

    # A limit keeps many that fall due together from filling the places of people's own turns.
    @queue.entrypoint("schedule", concurrency_limit=_SCHEDULE_JOBS)
    async def fire_schedule(job: Job) -> None:
        async with children:
            await until_shutdown(firing.take_job, node, UUID(bytes=job.payload))

    @queue.entrypoint("title")
    async def write_title(job: Job) -> None:
        await until_shutdown(titles.run, node, UUID(bytes=job.payload))

    taking = asyncio.create_task(queue.run())
    try:
        async with running(
            _sweep(node.engine, holds),
            _renew(node.engine, holds),
            _prune_log(node.engine),
            news.sweep(node.engine),
            firing.sweep(node.engine),
            node.gateway.warm(),
            mcp_servers.follow_programs(node),
            meter.keep(node),
            meter.sweep(node),
        ):
            with holds.offered():
                await asyncio.shield(taking)
    finally:
        queue.close()
        for task in working:
            task.cancel()
        releasing = asyncio.create_task(insist(release, node.engine.pool, set(holds.running)))
        await asyncio.wait([taking, releasing, *working], timeout=_HAND_OVER_SECONDS)
        taking.cancel()
        releasing.cancel()


async def _renew(engine: Engine, holds: Holds) -> None:
    while True:
        await asyncio.sleep(holds.seconds / 3)
        with suppress(*UNAVAILABLE):
            await holds.renew(engine.pool)


async def _prune_log(engine: Engine) -> None:
    while True:
        with suppress(*UNAVAILABLE):
            await engine.pool.execute("DELETE FROM pgqueuer_log WHERE created < now() - interval '1 day'")
        await asyncio.sleep(3600)


async def _sweep(engine: Engine, holds: Holds) -> None:
    """PgQueuer deletes a job however it ends, and a hold runs out. A turn that has lost its job gets a new one."""
    lost = """SELECT id, job FROM chats WHERE job IS NOT NULL AND NOT EXISTS (SELECT FROM pgqueuer WHERE id = job)
        AND (held_until IS NULL OR held_until <= now())"""
    await insist(release_orphans, engine.pool)
    while True:
        with suppress(Refusal, *UNAVAILABLE):
            for id, job in await engine.pool.fetch(lost):
                if job in holds.running:
                    continue
                async with engine.transaction() as tx:
                    chat = await Chat.load(tx, id)
                    if await tx.sql.fetchval(f"{lost} AND job = $1", job):
                        await turns.take_over(chat)
                        await chat.save()
        await engine.lookout.until(lost)
