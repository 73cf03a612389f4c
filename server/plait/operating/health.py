"""Readiness says whether to send a node traffic, and liveness whether to restart it."""

import asyncio

import asyncpg
from litestar import get

from plait.node import Node
from plait_sync.database import UNAVAILABLE
from plait_sync.problems import Refusal, unavailable

PATIENCE_SECONDS = 5
JOB_WAIT = """SELECT coalesce(extract(epoch FROM now() - min(execute_after)), 0) FROM pgqueuer
    WHERE status = 'queued' AND execute_after <= now()"""


async def require_ready(node: Node) -> None:
    """The bus and the blob store do not count: no other node would do better, and most things work without them."""
    if node.is_stopping:
        raise Refusal("unavailable", "This node is stopping.", retry=True)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await node.engine.pool.fetchval("SELECT 1")
    except (*UNAVAILABLE, asyncpg.PostgresError):
        raise unavailable() from None


@get("/healthz", summary="200 once the server is ready", security=[{}], opt={"any_host": True})
async def ready(node: Node) -> str:
    await require_ready(node)
    return "ok"


@get("/livez", summary="200 while the process answers, ready or not", security=[{}], opt={"any_host": True})
async def alive() -> str:
    return "ok"


ROUTES = [ready, alive]
