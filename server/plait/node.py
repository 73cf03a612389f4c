"""What a Plait process is made of, and how it gets its database."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import asyncpg
from filelock import FileLock, Timeout
from msgspec import Struct

from plait.blobs.store import Blobs
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.embedded.postgres import Postgres
from plait.migrate import migrate
from plait.models.gateway import Gateway
from plait.operating import installation
from plait.vault import Vault
from plait_sync.bus import Bus
from plait_sync.database import UNAVAILABLE, Pool, open_pool
from plait_sync.engine import Engine

Use = Literal["own", "share", "either"]
"""Whether a process must be the one that runs the embedded database, must not be, or may be."""


class Node(Struct):
    config: Config
    data: Path
    engine: Engine
    vault: Vault
    gateway: Gateway
    blobs: Blobs
    is_stopping: bool = False


@asynccontextmanager
async def running(*loops: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs loops beside a block. One that fails ends the block."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(loop) for loop in loops]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


@asynccontextmanager
async def open_node(config: Config, data: Path, use: Use) -> AsyncIterator[Node]:
    async with AsyncExitStack() as stack:
        vault, bus = open_vault(config, data), _bus(config)
        pool, url = await stack.enter_async_context(open_database(config, data, use))
        await migrate(pool)
        vault, blobs = await installation.join(pool, config, data, vault)
        node = Node(config, data, Engine(pool, url, bus), vault, Gateway(), blobs)
        stack.push_async_callback(node.gateway.close)
        await stack.enter_async_context(running(node.engine.run()))
        yield node


def open_vault(config: Config, data: Path) -> Vault:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Vault.open(config.secret_key, data / installation.KEY_FILE)
    except OSError as error:
        raise SetupError(
            f"Cannot use {data} for data: {error.strerror}. Choose another with --data."
        ) from None


def _bus(config: Config) -> Bus | None:
    if config.valkey_url is None:
        return None
    from plait_sync.valkey_bus import ValkeyBus

    try:
        return ValkeyBus(config.valkey_url)
    except ValueError:
        raise SetupError(
            "PLAIT_VALKEY_URL is malformed. Write it as valkey://:password@host:6379/0."
        ) from None


@asynccontextmanager
async def open_database(config: Config, data: Path, use: Use) -> AsyncIterator[tuple[Pool, str]]:
    """A pool and its address, with the schema as it is."""
    async with AsyncExitStack() as stack:
        url = config.database_url or await stack.enter_async_context(_embedded(data, use))
        pool = await _connect(url, embedded=config.database_url is None)
        stack.callback(pool.terminate)
        yield pool, url


@asynccontextmanager
async def _embedded(data: Path, use: Use) -> AsyncIterator[str]:
    postgres, lock = Postgres(data / "postgres"), FileLock(data / "lock")
    try:
        if use != "share":
            lock.acquire(timeout=2 if use == "own" else 0)
    except Timeout:
        if use == "own":
            raise SetupError(
                f"Another Plait server is using {data}. Stop it, or give this one its own folder with --data."
            ) from None
    if not lock.is_locked:
        yield postgres.url
        return
    try:
        await postgres.start()
        async with running(postgres.supervise()):
            yield postgres.url
    finally:
        await postgres.stop()
        lock.release()


async def _connect(url: str, *, embedded: bool) -> Pool:
    deadline = asyncio.get_running_loop().time() + (20 if embedded else 5)
    while True:
        try:
            return await open_pool(url)
        except (*UNAVAILABLE, asyncpg.PostgresError, ValueError) as error:
            if not isinstance(error, UNAVAILABLE) or asyncio.get_running_loop().time() > deadline:
                advice = (
                    "Start `plait serve` on this folder first." if embedded else "Check PLAIT_DATABASE_URL."
                )
                raise SetupError(f"Cannot connect to PostgreSQL: {error}. {advice}") from None
            await asyncio.sleep(0.1)
