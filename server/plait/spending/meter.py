"""The one way in which Plait asks a model: secrets masked, room reserved first, and the charge settled after."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import NoReturn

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


async def complete(
    node: Node, known: Catalog, model: Model, request: Request, payer: Payer, purpose: Purpose
) -> tuple[str, Finished]:
    """The whole text of an answer that nobody watches."""
    pool = node.engine.pool
    request = (await store.mask(pool, node, *payer)).request(request)
    async with (
        reserved(pool, Reservation(payer, purpose, model, request)) as reservation,
        aclosing(stream(node, known, reservation, request)) as answer,
    ):
        *events, finished = [event async for event in answer]
    assert isinstance(finished, Finished)
    return "".join(event.text for event in events if isinstance(event, TextDelta)).strip(), finished


async def stream(
    node: Node, known: Catalog, reservation: Reservation, masked: Request
) -> AsyncGenerator[Event, None]:
    """Like the gateway's, within `reserved`. Raises `OverLimit` where a limit has cut the answer short."""
    endpoint = known.endpoint(node, reservation.model.provider)
    answer = node.gateway.stream(
        endpoint,
        replace(masked, max_tokens=reservation.max_tokens),
        stall_seconds=node.config.stall_seconds,
        pace=node.engine.committer.beat.wait,
    )
    with _sending(reservation):
        async with aclosing(answer) as events:
            async for event in events:
                if isinstance(event, (TextDelta, ThinkingDelta, CallDelta)):
                    reservation.received_bytes += len(event.text.encode())
                elif isinstance(event, Finished):
                    reservation.reported = event.usage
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
    async with reserved(pool, Reservation(payer, "embedding", model, request)) as reservation:
        with _sending(reservation):
            vectors, reservation.reported = await node.gateway.embed(endpoint, model.name, texts, seconds)
    return vectors


async def transcribe(
    node: Node, endpoint: Endpoint, model: Model, wav: bytes, tokens: int, payer: Payer
) -> str:
    """Like the gateway's, for a sound that counts as so many tokens. Raises `OverLimit` where a limit leaves no room."""
    config = node.config
    reservation = Reservation(payer, "transcription", model, Request(model.name, "", [], max_tokens=1))
    reservation.input = InputSize(tokens, tokens)
    async with reserved(node.engine.pool, reservation):
        with _sending(reservation):
            text = await node.gateway.transcribe(
                endpoint, model.name, wav, config.speech_language, config.stall_seconds
            )
            reservation.reported = Usage(tokens)
    return text


@asynccontextmanager
async def reserved(pool: Pool, reservation: Reservation) -> AsyncIterator[Reservation]:
    """Waits for room, or raises `OverLimit`. However the block ends, what it used is charged."""
    taking, pause = None, 0.0
    try:
        while not reservation.is_taken:
            await asyncio.sleep(pause)
            await asyncio.shield(taking := asyncio.create_task(reservation.take(pool)))
            pause = min(max(1.5 * pause, _WAIT_SECONDS), _MAX_WAIT_SECONDS)
        yield reservation
    finally:
        if (taking and not taking.done()) or reservation.id in reservations.unsettled:
            await asyncio.shield(_end(pool, reservation, taking))


@contextmanager
def _sending(reservation: Reservation) -> Iterator[None]:
    reservation.sent = True
    try:
        yield
    except ModelError as error:
        # Providers do not charge for a request that they turn away.
        reservation.sent = reservation.received_bytes > 0 or error.kind in ("stalled", "dropped")
        raise


async def _end(pool: Pool, reservation: Reservation, taking: asyncio.Task[None] | None) -> None:
    """A Stop can come while the reservation is still being written."""
    if taking:
        await asyncio.gather(taking, return_exceptions=True)
    reservation.ended = True
    with suppress(*UNAVAILABLE):
        await reservation.settle(pool)


async def keep(node: Node) -> NoReturn:
    """Renews this worker's reservations, and settles what an outage or a Stop left of them."""
    pool, own = node.engine.pool, reservations.unsettled
    while True:
        await asyncio.sleep(node.config.takeover_seconds / 2)
        with suppress(*UNAVAILABLE):
            for reservation in [it for it in own.values() if it.is_over]:
                await reservation.settle(pool)
            if own:
                await reservations.renew(pool, list(own.values()))


async def sweep(node: Node) -> NoReturn:
    """Settles what a dead worker left."""
    seconds = _ABANDONED_AFTER_TAKEOVERS * node.config.takeover_seconds
    while True:
        await node.engine.lookout.until(reservations.abandoned(seconds))
        with suppress(*UNAVAILABLE):
            await reservations.settle_abandoned(node.engine.pool, seconds)
