"""Where Meilisearch is. The process that indexes runs the built-in one, and tells the others through the database."""

import asyncio
import socket
import time
from typing import NamedTuple, NoReturn

import structlog
from platformdirs import user_cache_path

from plait.embedded import meilisearch
from plait.embedded.errors import SetupError
from plait.node import Node
from plait_search.meili import Meili
from plait_sync.problems import Refusal

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 120

logger = structlog.get_logger()


class Service:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._problem: str | None = None
        self.meili = _outside(node)

    async def report(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            await self._node.engine.pool.execute("UPDATE search_state SET problem = $1", problem)
            if problem:
                logger.warning("Search is unavailable; trying again", cause=problem)

    async def run(self) -> None:
        await self._publish(None)
        await self.report("")
        pause = _FIRST_PAUSE
        while not self._node.config.meili_url:
            began = time.monotonic()
            try:
                await self._serve()
            except (SetupError, OSError) as error:
                await self._publish(None)
                await self.report(str(error))
            pause = _FIRST_PAUSE if time.monotonic() - began > _LONGEST_PAUSE else pause
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _serve(self) -> NoReturn:
        async with meilisearch.running(user_cache_path("plait"), self._node.data / "search") as server:
            await self._publish(Meili(server.url, server.key))
            raise SetupError(f"Meilisearch ended with status {await server.process.wait()}.")

    async def _publish(self, built_in: Meili | None) -> None:
        self.meili = built_in or _outside(self._node)
        await self._node.engine.pool.execute(
            "UPDATE search_state SET host = $1, url = $2, sealed_key = $3",
            *(
                socket.gethostname(),
                built_in and built_in.url,
                built_in and self._node.vault.seal(built_in.key),
            ),
        )


def _outside(node: Node) -> Meili | None:
    return Meili(node.config.meili_url, node.config.meili_key) if node.config.meili_url else None


class Located(NamedTuple):
    meili: Meili
    name: str
    behind: bool


def unavailable(cause: str) -> Refusal:
    return Refusal("unavailable", f"Search is unavailable: {cause}", retry=True)


async def locate(node: Node) -> Located:
    """The index in use, or a refusal that says why there is none."""
    if not node.config.search:
        raise Refusal("unavailable", "Search is switched off on this server.")
    ((host, url, sealed_key, behind, index),) = await node.engine.pool.fetch(
        "SELECT host, url, sealed_key, behind, (SELECT name FROM search_indexes WHERE ready) FROM search_state"
    )
    meili = _outside(node)
    if meili is None:
        if url is None:
            raise unavailable("Meilisearch is not running. Try again shortly.")
        if host != socket.gethostname() or (key := node.vault.unseal(sealed_key)) is None:
            raise unavailable(
                "its index is on another machine. The operator can share one with PLAIT_MEILI_URL."
            )
        meili = Meili(url, key)
    if index is None:
        raise unavailable("its index is not built yet. Try again shortly.")
    return Located(meili, index, behind)
