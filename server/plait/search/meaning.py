"""Search by meaning: has the configured model embed passages of files, and queries."""

import asyncio
import time
from collections.abc import Callable, Collection
from typing import NoReturn, TypeVar
from uuid import UUID

import structlog

from plait.models.conversation import Endpoint, ModelError
from plait.node import Node
from plait.providers.shape import Model
from plait.secrets import store
from plait.spending import meter
from plait.spending.reservations import OverLimit, Payer, Unpriced
from plait_search import vectors
from plait_search.vectors import Vector

_BATCH = 32
_IDLE_SECONDS = 1
_LONGEST_PAUSE = 60
_PAUSES_ASIDE = 10
_BATCH_SECONDS = 120
_QUERY_SECONDS = 15
_NO_PGVECTOR = (
    "PostgreSQL has no pgvector, or this user may not add it. Install it, and run CREATE EXTENSION vector."
)

T = TypeVar("T")

logger = structlog.get_logger()


class _AgentOff(Exception):
    pass


async def prepare(node: Node) -> str:
    """The model to embed with, or nothing if there is none or nowhere to keep what it makes."""
    model = node.config.embedding_model or ""
    is_possible = bool(model) and await vectors.prepare(node.engine.pool)
    await _report(node, _NO_PGVECTOR if model and not is_possible else "")
    return model if is_possible else ""


async def _report(node: Node, problem: str) -> None:
    changed = await node.engine.pool.fetchval(
        "UPDATE search_state SET meaning_problem = $1 WHERE meaning_problem <> $1 RETURNING true", problem
    )
    if changed and problem:
        logger.warning("Search by meaning is unavailable", cause=problem)


async def mask_for(node: Node, project: UUID) -> Callable[[str], str]:
    """Knows every member's secrets. Nobody is shown its result, or they could test guesses at them."""
    members = await node.engine.pool.fetch("SELECT person::text FROM members WHERE project = $1", project)
    return await store.mask_of_all(node.engine.pool, node, [person for (person,) in members], project)


async def _embed(node: Node, texts: list[str], payer: Payer, seconds: float) -> list[Vector]:
    config = node.config
    model = Model("embeddings", "Embeddings", config.embedding_model or "", 8192, config.embedding_price, 0)
    endpoint = Endpoint("openai", config.embedding_url or "", config.embedding_key)
    return await meter.embed(node, endpoint, model, texts, payer, seconds)


async def keep_embedding(node: Node) -> NoReturn:
    """A failing batch is halved until one passage is left, which then waits, so it cannot hold up the rest."""
    pool, size, pause = node.engine.pool, _BATCH, node.config.retry_seconds
    projects_aside: dict[UUID, float] = {}
    passages_aside: dict[int, float] = {}
    while True:
        batch = await vectors.unembedded(pool, size, _still(projects_aside), _still(passages_aside))
        if batch is None:
            await asyncio.sleep(_IDLE_SECONDS)
            continue
        try:
            await _embed_passages(node, batch.texts, await _payer(node, batch.project))
        except (OverLimit, _AgentOff) as cause:
            if isinstance(cause, Unpriced):
                await _report(node, cause.message)
            projects_aside[batch.project] = time.monotonic() + _LONGEST_PAUSE
        except ModelError as error:
            await _report(node, error.message)
            if len(batch.texts) == 1:
                passages_aside |= dict.fromkeys(batch.texts, time.monotonic() + _PAUSES_ASIDE * pause)
            await asyncio.sleep(min(error.retry_after or pause, _LONGEST_PAUSE))
            size, pause = max(1, len(batch.texts) // 2), min(2 * pause, _LONGEST_PAUSE)
        else:
            await _report(node, "")
            size, pause = _BATCH, node.config.retry_seconds


def _still(aside: dict[T, float]) -> list[T]:
    for key in [key for key, until in aside.items() if until <= time.monotonic()]:
        del aside[key]
    return list(aside)


async def _payer(node: Node, project: UUID) -> Payer:
    """Nobody asked for these requests, so an owner of the project pays."""
    owner = await node.engine.pool.fetchval(
        """SELECT person::text FROM members JOIN projects ON id = project
        WHERE id = $1 AND role = 'owner' AND NOT agent_off ORDER BY person LIMIT 1""",
        project,
    )
    if owner is None:
        raise _AgentOff
    return Payer(owner, project)


async def _embed_passages(node: Node, texts: dict[int, str], payer: Payer) -> None:
    """A passage that the model will not take is left out alone."""
    made: list[Vector] = []
    try:
        made = await _embed(node, list(texts.values()), payer, _BATCH_SECONDS)
    except ModelError as error:
        if error.kind not in ("context", "rejected"):
            raise
        # If a plain word is refused too, the passages are not the cause.
        await _embed(node, ["test"], payer, _BATCH_SECONDS)
        if len(texts) > 1:
            for id, text in texts.items():
                await _embed_passages(node, {id: text}, payer)
    await vectors.put(node.engine.pool, node.config.embedding_model or "", list(texts), made)


async def nearest(node: Node, text: str, files: Collection[UUID], payer: Payer, limit: int) -> list[int]:
    """Passages of these files, the closest first. Raises `ModelError` or `OverLimit`."""
    model = node.config.embedding_model
    if not (model and files and await vectors.exist(node.engine.pool)):
        return []
    (vector,) = await _embed(node, [text], payer, _QUERY_SECONDS)
    return await vectors.nearest(node.engine.pool, model, vector, files, limit)
