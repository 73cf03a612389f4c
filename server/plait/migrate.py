"""Brings the database's schema up to date, once, however many nodes start together."""

from collections.abc import Collection
from importlib.resources import files
from importlib.resources.abc import Traversable

from pgqueuer.db import AsyncpgDriver
from pgqueuer.queries import Queries

from plait.embedded.errors import SetupError
from plait_sync import log
from plait_sync.database import Pool, Sql

LOCK = 0x706C616974
# A script may rewrite a large table, and the other nodes wait for it.
_PATIENCE_SECONDS = 24 * 3600


def _scripts() -> dict[str, Traversable]:
    return {
        f"{package}/{script.name}": script
        for package in ("plait_sync", "plait")
        for script in sorted((files(package) / "migrations").iterdir(), key=lambda script: script.name)
    }


async def applied(sql: Pool | Sql) -> set[str]:
    exists = await sql.fetchval(
        "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'migrations'"
    )
    return {name for (name,) in await sql.fetch("SELECT name FROM migrations")} if exists else set()


def pending(done: Collection[str], what: str = "This database was used") -> list[str]:
    scripts = _scripts()
    if unknown := set(done) - scripts.keys():
        raise SetupError(
            f"{what} by a newer version of Plait, which has {max(unknown)}. Install that version."
        )
    return [name for name in scripts if name not in done]


async def advance(sql: Sql, among: Collection[str] | None = None) -> None:
    """Runs the pending scripts, or those of them that are named, in the caller's transaction."""
    await sql.execute("SELECT pg_advisory_xact_lock($1)", LOCK, timeout=_PATIENCE_SECONDS)
    done, scripts = await applied(sql), _scripts()
    if not done:
        await sql.execute("CREATE TABLE migrations (name text PRIMARY KEY)")
        await Queries(AsyncpgDriver(sql)).install()  # type: ignore[arg-type]
    for name in pending(done):
        if among is None or name in among:
            await sql.execute(scripts[name].read_text(encoding="utf-8"), timeout=_PATIENCE_SECONDS)
            await sql.execute("INSERT INTO migrations VALUES ($1)", name)
    await log.create(sql, ["site"])


async def migrate(pool: Pool) -> None:
    """With nothing to do it takes no lock, so a node starts while a backup holds the schema still."""
    if pending(await applied(pool)):
        async with pool.acquire() as sql, sql.transaction():
            await advance(sql)
