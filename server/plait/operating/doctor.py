"""Checks what a node needs, with the server running or not, and says what to do about each thing that is wrong."""

import difflib
import os
import resource
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

from plait import migrate
from plait.blobs.store import Blob, Blobs
from plait.config import Config
from plait.devices import services
from plait.embedded.errors import SetupError
from plait.models.gateway import Gateway
from plait.node import Node, open_database
from plait.operating import health, installation, model_checks
from plait.operating.findings import Finding
from plait.search import operating as search
from plait.vault import Vault
from plait_sync.database import Pool
from plait_sync.engine import Engine

_GB = 2**30
_OLDEST_POSTGRES = 15
_OTHER_SETTINGS = ("PLAIT_DATA", "PLAIT_CONDA_CHANNEL", "PLAIT_TOKEN")


@contextmanager
def _noting_faults(findings: list[Finding], topic: str) -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        findings.append(Finding("fault", topic, str(error)))


async def examine(config: Config, data: Path, *, every_blob: bool) -> list[Finding]:
    """It changes no data, and one fault does not hide the others."""
    found = [*_settings(config), *_machine(data), await model_checks.sandbox(config)]
    with _noting_faults(found, "push"):
        services.apns(config)
    if config.valkey_url:
        found.append(await _valkey(config.valkey_url))
    with _noting_faults(found, "database"):
        installation.require_existing(config, data)
        async with open_database(config, data, "either") as (pool, url):
            found += [finding async for finding in _database(pool)]
            done = await migrate.applied(pool)
            if pending := migrate.pending(done):
                advice = " Take a backup first." if done else ""
                text = f"{len(pending)} migrations will run at the next start.{advice}"
                return [*found, Finding("warning", "schema", text)]
            data = await installation.home(pool, config, data)
            secret = installation.existing_secret(config, data)
            vault = Vault(secret) if secret else None
            found += [finding async for finding in _site(pool, config, data, vault)]
            with _noting_faults(found, "blobs"), installation.reaching_store(config, data):
                blobs = Blobs.open(config.blob_url, data)
                found.append(await _store(pool, config, data, blobs, every_blob))
                if vault:
                    found.append(
                        await _search(Node(config, data, Engine(pool, url), vault, Gateway(), blobs))
                    )
            found += await model_checks.models(pool, config, vault)
    return found


def _settings(config: Config) -> Iterator[Finding]:
    known = [*Config.__struct_encode_fields__, *_OTHER_SETTINGS]
    for name in sorted(os.environ.keys() - set(known)):
        if name.startswith("PLAIT_"):
            guess = "".join(
                f" Did you mean {near}?" for near in difflib.get_close_matches(name, known, 1, 0.8)
            )
            yield Finding("warning", "settings", f"{name} is not a setting, and does nothing.{guess}")
    if config.url and not config.url.startswith("https:"):
        text = "PLAIT_URL is not HTTPS, so other devices send passwords in the clear and cannot work offline."
        yield Finding("warning", "address", text)
    if config.valkey_url and config.local_model and not config.model_url:
        text = "The built-in model serves one machine only. With several, set PLAIT_LOCAL_MODEL=false."
        yield Finding("warning", "settings", text)
    if not Path(config.static, "index.html").exists():
        yield Finding(
            "fault", "web app", f"{config.static} has no build. Run `make web`, or check PLAIT_STATIC."
        )


def _machine(data: Path) -> Iterator[Finding]:
    nearest = next(folder for folder in (data, *data.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free / _GB
    if not os.access(nearest, os.W_OK):
        yield Finding("fault", "data", f"{nearest} is not writable. Run this as the user that runs Plait.")
    elif free < 1:
        yield Finding("warning", "data", f"{data} has only {free:.2f} GB free. Make room.")
    else:
        yield Finding("ok", "data", f"{data}, with {free:,.0f} GB free")
    key = data / installation.KEY_FILE
    if os.access(key, os.R_OK) and key.stat().st_mode & 0o044 and data.stat().st_mode & 0o011:
        yield Finding("warning", "key", f"Other users can read {key}. Run `chmod 600` on it.")
    if 0 < (files := resource.getrlimit(resource.RLIMIT_NOFILE)[1]) < 10_000:
        text = f"A process may open {files:,} files, and each device takes one. Raise the hard limit."
        yield Finding("warning", "sockets", text)


async def _valkey(url: str) -> Finding:
    from plait_sync.valkey_bus import ValkeyBus

    try:
        problem = await ValkeyBus(url).problem()
    except ValueError:
        problem = "The address is malformed."
    if problem:
        return Finding("fault", "bus", f"Valkey cannot be used: {problem} Check PLAIT_VALKEY_URL.")
    return Finding("ok", "bus", "Valkey answers")


async def _database(pool: Pool) -> AsyncIterator[Finding]:
    before = time.time()
    [row] = await pool.fetch(
        """SELECT extract(epoch FROM clock_timestamp())::float AS now,
        current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding,
        current_setting('fsync')::bool AS fsync, pg_is_in_recovery() AS standby,
        current_setting('max_connections')::int - (SELECT sum(numbackends) FROM pg_stat_database) AS spare,
        pg_size_pretty(pg_database_size(current_database())) AS size"""
    )
    skew = max(before - row["now"], row["now"] - time.time())
    faults = {
        f"This is PostgreSQL {row['major']}, and Plait needs {_OLDEST_POSTGRES} or later.": (
            row["major"] < _OLDEST_POSTGRES
        ),
        f"Its encoding is {row['encoding']}. Create the database with UTF8.": row["encoding"] != "UTF8",
        "`fsync` is off, so a power cut can lose what was saved. Switch it on.": not row["fsync"],
        "It is a standby, which takes no writes. Point PLAIT_DATABASE_URL at the primary.": row["standby"],
    }
    for text in filter(faults.get, faults):
        yield Finding("fault", "database", text)
    if not any(faults.values()):
        yield Finding("ok", "database", f"PostgreSQL {row['major']}, {row['size']}")
    if row["spare"] < 16:
        text = f"It has {row['spare']} connections to spare, and a process takes up to 16. Raise max_connections."
        yield Finding("warning", "database", text)
    if skew > 1:
        yield Finding(
            "warning", "clock", f"It is {skew:,.0f} s off the database's. Run NTP on both machines."
        )


async def _site(pool: Pool, config: Config, data: Path, vault: Vault | None) -> AsyncIterator[Finding]:
    [(mark, unsettled, backed_up)] = await pool.fetch(
        "SELECT key_mark, unsettled, backed_up FROM installation"
    )
    if unsettled:
        yield Finding("fault", "database", installation.UNSETTLED)
    if mark and mark != (vault and vault.mark):
        yield Finding("fault", "key", installation.wrong_key(config, data))
    else:
        yield Finding("ok", "key", installation.key_place(config, data))
    if (waited := await pool.fetchval(health.JOB_WAIT)) > 3 * config.takeover_seconds:
        text = (
            f"A job has waited for {waited:,.0f} s. Start `plait serve` with its worker, or `plait worker`."
        )
        yield Finding("warning", "workers", text)
    if backed_up is None:
        yield Finding("warning", "backup", "`plait backup` has never finished on this site.")
    else:
        is_recent = datetime.now(UTC) - backed_up < timedelta(days=7)
        yield Finding(
            "ok" if is_recent else "warning", "backup", f"The last is of {backed_up:%Y-%m-%d %H:%M} UTC"
        )


async def _search(node: Node) -> Finding:
    is_well, text = await search.status(node)
    return Finding("ok" if is_well else "warning", "search", text)


async def _store(pool: Pool, config: Config, data: Path, blobs: Blobs, every_blob: bool) -> Finding:
    place = installation.store_place(config, data)
    await installation.require_store(pool, config, data, blobs)
    trial = Blob(uuid4(), 5)
    await blobs.put_chunk(trial.id, 0, b"trial")
    await blobs.read(trial)
    await blobs.remove(trial.id)
    if not every_blob:
        return Finding("ok", "blobs", f"{place} can be written, read and cleaned")
    # Rows are read first, since a chunk is stored before its row counts it.
    named = await pool.fetch("SELECT id, received FROM blobs WHERE received > 0")
    sizes = await blobs.sizes()
    short = [id for id, size in named if sizes.get(id, 0) < size]
    lost = await pool.fetch(
        """SELECT coalesce(file::text || ' (version ' || number || ')', 'no file')
        FROM blobs LEFT JOIN file_versions ON blob = id WHERE id = ANY($1) ORDER BY 1""",
        short,
    )
    if lost:
        files = ", ".join(file for (file,) in lost[:20]) + ", …" * (len(lost) > 20)
        raise SetupError(f"{place} lacks {len(short):,} blobs, which belong to: {files}. Restore a backup.")
    return Finding("ok", "blobs", f"{place} has all {len(named):,}")
