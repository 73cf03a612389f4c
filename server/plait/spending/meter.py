"""The one way in which Plait asks a model: secrets masked, room reserved first, and the charge settled after."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import NoReturn
from uuid import UUID

from msgspec.structs import replace

from plait.models.conversation import (
    CallDelta,
    Endpoint,
    Event,
    Finished,
    ModelError,
    Request,
    Said,
    TextDelta,
    ThinkingDelta,
    Usage,
)
from plait.node import Node
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait.secrets import store
from plait.spending import reservations
from plait.spending.amounts import InputSize
from plait.spending.reservations import OverLimit, Payer, Purpose, Reservation
from plait_sync.database import UNAVAILABLE, Pool

_WAIT_SECONDS = 0.05
_MAX_WAIT_SECONDS = 1
_ABANDONED_AFTER_TAKEOVERS = 3

_unsettled: dict[UUID, Reservation] = {}


async def stream(
    node: Node, known: Catalog, model: Model, request: Request, payer: Payer, purpose: Purpose
) -> AsyncGenerator[Event, None]:
    """Like the gateway's. Raises `OverLimit` where a limit leaves no room, or has cut the answer short."""
    pool, endpoint = node.engine.pool, known.endpoint(node, model.provider)
    request = (await store.mask(pool, node, *payer)).request(request)
    async with _reserved(pool, Reservation(payer, purpose, model, request)) as reservation:
        request = replace(request, max_tokens=reservation.max_tokens)
        answer = node.gateway.stream(
            endpoint, request, stall_seconds=node.config.stall_seconds, pace=node.engine.committer.beat.wait
        )
        async with aclosing(answer) as events:
            async for event in events:
                if isinstance(event, TextDelta | ThinkingDelta | CallDelta):
                    reservation.received_bytes += len(event.text.encode())
                if isinstance(event, Finished):
                    reservation.reported = event.usage
                else:
                    yield event
    assert isinstance(event, Finished)
    if event.reason == "length" and reservation.narrowed_by:
        raise OverLimit(reservation.narrowed_by)
    yield event


async def embed(
    node: Node, endpoint: Endpoint, model: Model, texts: list[str], payer: Payer, seconds: float
) -> list[list[float]]:
    """Like the gateway's. Raises `OverLimit` where a limit leaves no room."""
    pool = node.engine.pool
    texts = list(map(await store.mask(pool, node, *payer), texts))
    request = Request(model.name, "", [Said(text) for text in texts], max_tokens=1)
    async with _reserved(pool, Reservation(payer, "embedding", model, request)) as reservation:
        vectors, reservation.reported = await node.gateway.embed(endpoint, model.name, texts, seconds)
    return vectors


async def transcribe(
    node: Node, endpoint: Endpoint, model: Model, wav: bytes, tokens: int, payer: Payer
) -> str:
    """Like the gateway's, for a sound that counts as so many tokens. Raises `OverLimit` where a limit leaves no room."""
    config = node.config
    reservation = Reservation(payer, "transcription", model, Request(model.name, "", [], max_tokens=1))
    reservation.input = InputSize(tokens, tokens)
    async with _reserved(node.engine.pool, reservation):
        text = await node.gateway.transcribe(
            endpoint, model.name, wav, config.speech_language, config.stall_seconds
        )
        reservation.reported = Usage(tokens)
    return text


@asynccontextmanager
async def _reserved(pool: Pool, reservation: Reservation) -> AsyncIterator[Reservation]:
    taking = asyncio.create_task(reservation.take(pool))
    _unsettled[reservation.id] = reservation
    try:
        pause = _WAIT_SECONDS
        while not await asyncio.shield(taking):
            await asyncio.sleep(pause := min(1.5 * pause, _MAX_WAIT_SECONDS))
            taking = asyncio.create_task(reservation.take(pool))
        reservation.sent = True
        yield reservation
    except ModelError as error:
        # Providers do not charge for a request that they turn away.
        reservation.sent = reservation.received_bytes > 0 or error.kind in ("stalled", "dropped")
        raise
    finally:
        await asyncio.shield(_end(pool, reservation, taking))


async def _end(pool: Pool, reservation: Reservation, taking: asyncio.Task[bool]) -> None:
    """A Stop can come while the reservation is still being written."""
    await asyncio.gather(taking, return_exceptions=True)
    reservation.ended = True
    with suppress(*UNAVAILABLE):
        await _settle(pool, reservation)


async def _settle(pool: Pool, reservation: Reservation) -> None:
    await reservation.settle(pool)
    _unsettled.pop(reservation.id, None)


async def keep(node: Node) -> NoReturn:
    """Renews this worker's reservations, and settles what an outage or a dead worker left."""
    pool, takeover = node.engine.pool, node.config.takeover_seconds
    while True:
        await asyncio.sleep(takeover / 2)
        with suppress(*UNAVAILABLE):
            for reservation in [it for it in _unsettled.values() if it.ended]:
                await _settle(pool, reservation)
            if _unsettled:
                await reservations.renew(pool, list(_unsettled.values()))
            await reservations.settle_abandoned(pool, _ABANDONED_AFTER_TAKEOVERS * takeover, list(_unsettled))
