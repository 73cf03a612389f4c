"""Follows the documents into passages, and the passages into the index. One process runs it at a time."""

import asyncio
import time
from collections.abc import Collection
from contextlib import ExitStack
from itertools import islice
from typing import NamedTuple, NoReturn

import structlog

from plait.node import Node, running
from plait.search import meaning, service, sources
from plait.search.changes import Changes
from plait.search.listings import Listings
from plait.search.sources import Source
from plait_search import index, leading, passages
from plait_search.meili import MeiliError
from plait_search.passages import Reading
from plait_sync import log
from plait_sync.database import UNAVAILABLE
from plait_sync.problems import Refusal

_TICK_SECONDS = 0.15
# A round costs much the same for one change as for many, so rounds grow apart while changes keep coming.
_LONGEST_TICK_SECONDS = 1
_CHECK_SECONDS = 2
_FAULT_SECONDS = 10
_RETRY_SECONDS = 60
# A new message waits for one round at most, however much is being imported.
_ROUND_BYTES = 2**21
_ROUND_SOURCES = 400

logger = structlog.get_logger()


async def run(node: Node) -> None:
    while node.config.search:
        try:
            await leading.in_turn(node.engine.database_url, lambda: Indexer(node).run())
        except Exception:
            logger.exception("Indexing failed, and starts again")
            await asyncio.sleep(_FAULT_SECONDS)


class _Failure(NamedTuple):
    mark: str | None
    pause: float
    until: float


class Indexer:
    def __init__(self, node: Node) -> None:
        self._node, self._pool = node, node.engine.pool
        self._service = service.Service(node)
        self._changes, self._listings = Changes(self._pool), Listings()
        self._model = ""
        self._backlog: dict[str, None] = {}
        self._blobs: dict[str, None] = {}
        """These can take a minute each, so they have a line of their own."""
        self._has_blobs = asyncio.Event()
        self._affected: set[str] = set()
        """What the listings of the last round may have added, removed or moved."""
        self._failed: dict[str, _Failure] = {}
        self._has_unsent = True
        self._next_check = 0.0
        self._behind: bool | None = None
        self._rebuilding: str | None = None

    async def run(self) -> NoReturn:
        with ExitStack() as stack:
            followers, hear = self._node.engine.hub.followers, self._changes.heard.add
            followers.append(hear)
            stack.callback(followers.remove, hear)
            self._model = await meaning.prepare(self._node)
            embedding = [meaning.keep_embedding(self._node)] if self._model else []
            async with running(self._service.run(), self._read_blobs(), *embedding):
                tick = _TICK_SECONDS
                while True:
                    affected, self._affected = self._affected, set()
                    noted = await self._note(affected | await self._changes.due())
                    tick = min(2 * tick, _LONGEST_TICK_SECONDS) if self._backlog else _TICK_SECONDS
                    await self._read_round(await self._next_round(noted))
                    if not await self._send() and not self._backlog:
                        await asyncio.sleep(tick)

    async def _note(self, prefixes: Collection[str]) -> dict[str, Source]:
        """Puts in line the documents that have changed, and returns them."""
        began, stale = time.monotonic(), await self._stale(prefixes)
        if sources.EVERYTHING[0] in prefixes:
            self._changes.swept(time.monotonic() - began)
        for source in stale.values():
            failed = self._failed.get(source.doc)
            if not failed or failed.mark != source.mark or failed.until <= time.monotonic():
                (self._blobs if source.is_blob else self._backlog)[source.doc] = None
        if self._blobs:
            self._has_blobs.set()
        return stale

    async def _stale(self, prefixes: Collection[str]) -> dict[str, Source]:
        found = await sources.stale(self._pool, prefixes, self._model) if prefixes else ()
        return {source.doc: source for source in found}

    async def _next_round(self, noted: dict[str, Source]) -> list[Source]:
        """What someone has open goes first, then the newest. What has waited is looked at again."""
        watched = self._backlog.keys() & self._node.engine.hub.rooms.keys()
        docs = [*dict.fromkeys([*watched, *islice(reversed(self._backlog), _ROUND_SOURCES)])][:_ROUND_SOURCES]
        stale = noted | await self._stale([doc for doc in docs if doc not in noted])
        chosen, size = [], 0
        for doc in docs:
            del self._backlog[doc]
            if (source := stale.get(doc)) and source.is_blob:
                self._blobs[doc] = None
                self._has_blobs.set()
            elif source:
                chosen.append(source)
                size += 0 if self._listings.holds(doc) else source.size
            if size > _ROUND_BYTES:
                break
        return chosen

    async def _read_round(self, chosen: list[Source]) -> None:
        texts = [source.doc for source in chosen if source.mark and not source.doc.startswith("project:")]
        stored = await log.load_all(self._pool, texts) if texts else {}
        readings = []
        for source in chosen:
            began = time.monotonic()
            readings.append(await self._read(source, stored.get(source.doc, [])))
            self._changes.took(source.doc, time.monotonic() - began if source.doc.startswith("file:") else 0)
            await asyncio.sleep(0)
        await self._store(readings)

    async def _read_blobs(self) -> NoReturn:
        while True:
            while self._blobs:
                doc = next(reversed(self._blobs))
                stale = (await self._stale([doc])).values()
                await self._store([await self._read(source, []) for source in stale if source.is_blob])
                del self._blobs[doc]
                # It may have been replaced, or put in the trash, while it was being read.
                await self._note([doc])
            self._has_blobs.clear()
            await self._has_blobs.wait()

    async def _read(self, source: Source, updates: list[bytes]) -> Reading:
        try:
            if source.mark is None:
                return Reading(source.doc, None)
            if source.doc.startswith("page:"):
                return await sources.read_page(source, updates)
            if source.is_blob:
                return await sources.read_blob(self._node, source, self._model)
            if source.doc.startswith("file:"):
                return await sources.read_text(self._node, source, updates, self._model)
            reading, affected = await self._listings.read(self._pool, source)
            self._affected.update(affected)
            return reading
        except Exception as error:
            # Trouble with the blob store is an OSError too, and must not hold up the rest.
            if isinstance(error, UNAVAILABLE) and not source.is_blob:
                raise
            logger.warning(
                "A document cannot be indexed now",
                doc=source.doc,
                cause=type(error).__name__,
                exc_info=not isinstance(error, Refusal | OSError),
            )
            pause = 2 * failed.pause if (failed := self._failed.get(source.doc)) else _RETRY_SECONDS
            self._failed[source.doc] = _Failure(source.mark, pause, time.monotonic() + pause)
            return Reading(source.doc, "failed")

    async def _store(self, readings: list[Reading]) -> None:
        if readings and await passages.store(self._pool, readings):
            self._has_unsent = True

    async def _send(self) -> bool:
        """Returns whether there is more to send. With nothing new it still checks the index now and then."""
        is_check = time.monotonic() >= self._next_check
        if is_check:
            self._next_check = time.monotonic() + _CHECK_SECONDS
            await self._notice_rebuild()
        meili = self._service.meili
        if meili is None or not (is_check or self._has_unsent):
            return False
        self._has_unsent = False
        try:
            more = await index.advance(self._pool, meili)
        except MeiliError as error:
            await self._service.report(str(error))
            return False
        await self._service.report("")
        self._has_unsent |= more
        # A backlog that comes and goes between two checks is not worth a write.
        if (behind := bool(self._backlog or self._blobs)) != self._behind and (is_check or not behind):
            self._behind = behind
            await self._pool.execute("UPDATE search_state SET behind = $1", behind)
        return more

    async def _notice_rebuild(self) -> None:
        """`plait reindex` clears the marks, and leaves a name in the state for whichever process is indexing."""
        asked = await self._pool.fetchval("SELECT rebuild FROM search_state")
        if asked != self._rebuilding:
            self._rebuilding = asked
            self._failed.clear()
            self._listings.forget()
            self._changes.sweep_now()
