"""Connections to PostgreSQL, and the errors that mean "not now"."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
from asyncpg import exceptions

if TYPE_CHECKING:
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Sql: TypeAlias = asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Sql = asyncpg.Pool, asyncpg.Connection

UNAVAILABLE = (
    OSError,
    exceptions.InterfaceError,
    exceptions.InternalClientError,
    exceptions.PostgresConnectionError,
    exceptions.OperatorInterventionError,
    exceptions.InsufficientResourcesError,
    exceptions.PostgresSystemError,
    exceptions.TransactionRollbackError,
    exceptions.InvalidTransactionStateError,
)
"""The database is down, restarting, full or busy. The outcome of a commit in flight is unknown."""

_STALL_SECONDS = 5

SETTINGS = {
    "application_name": "plait",
    "synchronous_commit": "on",
    # A paused process must not keep a chat locked.
    "idle_in_transaction_session_timeout": f"{_STALL_SECONDS}s",
    "jit": "off",
}


async def _connect(*arguments: Any, **options: Any) -> Any:
    """A missing socket file or an unknown name must not pass for a fault in the caller's own work."""
    try:
        return await asyncpg.connect(*arguments, **options)
    except OSError as error:
        raise ConnectionError(str(error) or "it does not answer") from error


async def new_pool(url: str, size: int) -> Pool:
    """It connects when it is first used."""

    async def keep_as_is(_: object) -> None:
        """Nothing here changes session state, so the usual reset would be a wasted round trip."""

    return await asyncpg.create_pool(
        url,
        # With a minimum, asyncpg logs a traceback for each try to reconnect during an outage.
        min_size=0,
        max_size=size,
        max_inactive_connection_lifetime=30,
        command_timeout=60,
        server_settings=SETTINGS,
        connect=_connect,
        reset=keep_as_is,
    )


async def open_pool(url: str) -> Pool:
    pool = await new_pool(url, 10)
    await pool.execute("SELECT")
    return pool


@asynccontextmanager
async def own_connection(url: str) -> AsyncIterator[Sql]:
    """For long work: it has no time limits, and its advisory locks end with it."""
    settings = {"application_name": "plait upkeep", "DateStyle": "ISO", "IntervalStyle": "postgres"}
    unlimited = dict.fromkeys(["statement_timeout", "idle_in_transaction_session_timeout"], "0")
    connection = await asyncpg.connect(url, server_settings=SETTINGS | settings | unlimited)
    try:
        yield connection
    finally:
        connection.terminate()


async def _stays_in_use(pool: Pool) -> bool:
    """A new connection costs as much as a hundred queries, so one that is merely under way calls for none."""
    for pause in (0.03, 0.07, 0):
        if pool.get_idle_size() == pool.get_size():
            return False
        await asyncio.sleep(pause)
    return True


async def end_stalled(pool: Pool, url: str) -> None:
    """Ends transactions whose process paused within a query, which PostgreSQL's timeout does not count."""
    while True:
        await asyncio.sleep(_STALL_SECONDS / 2)
        if not await _stays_in_use(pool):
            continue
        with suppress(*UNAVAILABLE):
            # Every connection of the pool may be waiting for the stalled one.
            connection = await asyncpg.connect(url, server_settings=SETTINGS, command_timeout=_STALL_SECONDS)
            try:
                await connection.execute(
                    """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE (datname, usename, application_name) = (current_database(), current_user, $1)
                    AND backend_xid IS NOT NULL AND wait_event_type = 'Client'
                    AND state_change < now() - make_interval(secs => $2)""",
                    SETTINGS["application_name"],
                    _STALL_SECONDS,
                )
            finally:
                connection.terminate()
