"""Tells a site that its key, its blob store or its database is meant to be a different one."""

from pathlib import Path

from plait.blobs.store import Blobs
from plait.config import Config
from plait.migrate import migrate
from plait.node import open_database, open_vault
from plait.operating import access, installation, settling
from plait_sync.database import own_connection
from plait_sync.engine import Engine


async def adopt(config: Config, data: Path, what: str, *, keep_access: bool = False) -> str:
    installation.require_existing(config, data)
    async with open_database(config, data, "own") as (pool, url), own_connection(url) as sql:
        await settling.require_quiet(sql, pool)
        await migrate(pool)
        if what == "key":
            await installation.adopt_key(sql, open_vault(config, data))
            place = installation.key_place(config, data)
            return (
                f"The site now uses the key in {place}. Enter again any key or password stored under another."
            )
        with installation.reaching_store(config, data):
            if what == "database":
                data = await installation.home(sql, config, data)
                blobs = Blobs.open(config.blob_url, data)
                # Settling discards whatever the store holds that this database does not name.
                await installation.require_store(sql, config, data, blobs)
                await installation.take_store(sql, blobs)
                async with sql.transaction():
                    # A restore that was cut short has dealt with access already.
                    is_new = await sql.fetchval(
                        "UPDATE installation SET unsettled = true WHERE NOT unsettled RETURNING 1"
                    )
                    who = await access.withhold(sql) if is_new and not keep_access else ""
                return f"{await settling.settle(Engine(pool, url), sql, blobs)}\n{who}".strip()
            await installation.take_store(sql, Blobs.open(config.blob_url, data))
        place = installation.store_place(config, data)
        return f"The site now uses the blob store at {place}. `plait doctor --blobs` names the files that it lacks."
