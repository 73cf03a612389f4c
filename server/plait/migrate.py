"""Brings the database's schema up to date, once, however many nodes start together."""

from importlib.resources import files

from pgqueuer.db import AsyncpgDriver
from pgqueuer.queries import Queries

from plait.embedded.errors import SetupError
from plait_sync import log
from plait_sync.database import Pool

_LOCK = 0x706C616974


async def migrate(pool: Pool) -> None:
    scripts = {
        f"{package}/{script.name}": script
        for package in ("plait_sync", "plait")
        for script in sorted((files(package) / "migrations").iterdir(), key=lambda script: script.name)
    }
    async with pool.acquire() as sql, sql.transaction():
        await sql.execute("SELECT pg_advisory_xact_lock($1)", _LOCK)
        await sql.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
        applied = {name for (name,) in await sql.fetch("SELECT name FROM migrations")}
        if applied - scripts.keys():
            raise SetupError("This database was used by a newer version of Plait. Install that version.")
        if not applied:
            await Queries(AsyncpgDriver(sql)).install()  # type: ignore[arg-type]
        for name, script in scripts.items():
            if name not in applied:
                await sql.execute(script.read_text(encoding="utf-8"))
                await sql.execute("INSERT INTO migrations VALUES ($1)", name)
        await log.create(sql, ["site"])
