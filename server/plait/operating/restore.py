"""Loads a backup under the schema that it was made with, then brings that up to date like any other database."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID
from zipfile import BadZipFile, ZipFile

import asyncpg
import msgspec

from plait import migrate
from plait.blobs.store import CHUNK_BYTES, Blobs, flush
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.node import open_database, open_vault
from plait.operating import access, archive, installation, settling
from plait.operating.archive import OWN_TABLES, Manifest, not_of_an_extension, quoted
from plait.vault import Vault
from plait_sync import crash
from plait_sync.database import Sql, own_connection
from plait_sync.engine import Engine

_WRITERS = 8
_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
_ERASE = f"""SELECT format('DROP TABLE IF EXISTS %s CASCADE', oid::regclass) FROM {OWN_TABLES} t
    UNION ALL SELECT format('DROP SEQUENCE IF EXISTS %s CASCADE', oid::regclass) FROM pg_class c
    WHERE relkind = 'S' AND relnamespace = {_SCHEMA} AND {not_of_an_extension("pg_class", "c.oid")}
    UNION ALL SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc p
    WHERE pronamespace = {_SCHEMA} AND {not_of_an_extension("pg_proc", "p.oid")}
    UNION ALL SELECT format('DROP TYPE IF EXISTS %s CASCADE', oid::regtype) FROM pg_type y
    WHERE typtype IN ('e', 'd') AND typnamespace = {_SCHEMA} AND {not_of_an_extension("pg_type", "y.oid")}"""
_FOREIGN_KEYS = f"""SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND connamespace = {_SCHEMA}"""


class _Format(msgspec.Struct):
    format: int


@contextmanager
def _reading(source: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, KeyError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise SetupError(
            f"{source} is damaged, or is not a backup of Plait: {error}. Nothing was changed."
        ) from None


def _checked(zip: ZipFile) -> Manifest:
    text = zip.read(archive.MANIFEST)
    if msgspec.json.decode(text, type=_Format).format > archive.FORMAT:
        raise SetupError("This backup was made by a newer version of Plait. Install that version.")
    manifest = msgspec.json.decode(text, type=Manifest)
    migrate.pending(manifest.migrations, "This backup was made")
    for table in manifest.tables:
        zip.getinfo(archive.table_entry(table.name))
    if damaged := zip.testzip():
        raise BadZipFile(f"{damaged} fails its checksum")
    return manifest


async def restore(
    config: Config, data: Path, source: Path, *, replace: bool, without_key: bool, keep_access: bool = False
) -> str:
    """Returns what to tell the operator."""
    with _reading(source):
        zip = ZipFile(source)
        manifest = _checked(zip)
    with zip, installation.reaching_store(config, data):
        packed = zip.read(archive.KEY).decode() if archive.KEY in zip.namelist() else None
        secret = config.secret_key or packed or installation.existing_secret(config, data)
        has_key = secret is not None and manifest.key_mark in (None, Vault(secret).mark)
        if not (has_key or without_key):
            raise SetupError(
                f"The secret key that this backup needs is not in {installation.key_place(config, data)}. Put it "
                "there, or add --without-key and enter the stored keys and passwords again."
            )
        # With no secret at all, this makes one.
        vault = Vault(secret) if secret else open_vault(config, data)
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        blobs = Blobs.open(config.blob_url, data)
        async with open_database(config, data, "own") as (pool, url), own_connection(url) as sql:
            await settling.require_quiet(sql, pool)
            if not replace:
                await _require_empty(sql, blobs)
            present = None if keep_access else await access.find_present(sql, config, data, manifest)
            # Chunks never change, so writing them first harms nothing if the rest fails.
            await _load_blobs(zip, manifest, blobs)
            try:
                async with sql.transaction():
                    left_out = await _load_tables(sql, zip, manifest)
                    await migrate.advance(sql)
                    await sql.execute(
                        "UPDATE installation SET unsettled = true, home = $1, backed_up = $2",
                        str(data),
                        manifest.made,
                    )
                    who = access.KEPT if keep_access else await access.carry_over(sql, present)
                    await installation.adopt_key(sql, vault)
            except asyncpg.PostgresError as error:
                raise SetupError(
                    f"PostgreSQL refused the backup, and is as it was: {error.message}."
                ) from None
            if packed and packed != installation.existing_secret(config, data) and not config.secret_key:
                _keep_key(data / installation.KEY_FILE, packed)
            await installation.take_store(sql, blobs)
            crash.point("restore.before_settling")
            report = await settling.settle(Engine(pool, url), sql, blobs)
    lines = [f"Restored the backup of {manifest.made.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC.", report, who]
    if not has_key:
        lines.append("Its secret key is missing, so enter the stored keys and passwords again.")
    if left_out:
        lines.append(f"These tables are not Plait's, and were left out: {', '.join(left_out)}.")
    if manifest.missing_blobs:
        lines.append(f"{len(manifest.missing_blobs):,} blobs had been lost before the backup was made.")
    return "\n".join(lines)


async def _require_empty(sql: Sql, blobs: Blobs) -> None:
    if await sql.fetchval(f"SELECT 1 FROM {OWN_TABLES} t"):
        raise SetupError(
            "The database is not empty. Restore elsewhere, or add --replace to erase all that it holds."
        )
    if await blobs.mark():
        raise SetupError(
            "The blob store belongs to a site. Name another in PLAIT_BLOB_URL or, if that site is the one being "
            "restored and no longer runs, add --replace."
        )


def _keep_key(path: Path, secret: str) -> None:
    """A key that it displaces is kept, since other backups may need that one."""
    with suppress(FileNotFoundError):
        path.rename(path.with_name(f"{path.name}.before-{datetime.now(UTC):%Y%m%d%H%M%S}"))
    path.touch(0o600)
    path.write_text(secret, encoding="utf-8")
    flush(path, path.parent)


async def _load_blobs(zip: ZipFile, manifest: Manifest, blobs: Blobs) -> None:
    lost = set(map(archive.blob_entry, manifest.missing_blobs))
    names = (name for name in zip.namelist() if name.startswith("blobs/") and name not in lost)

    async def write() -> None:
        for name in names:
            with zip.open(name) as entry:
                for index, chunk in enumerate(iter(lambda: entry.read(CHUNK_BYTES), b"")):
                    await blobs.put_chunk(UUID(name.removeprefix("blobs/")), index, chunk)

    await asyncio.gather(*(write() for _ in range(_WRITERS)))


async def _pieces(zip: ZipFile, name: str) -> AsyncIterator[bytes]:
    with zip.open(name) as entry:
        while piece := entry.read(2**20):
            yield piece


async def _load_tables(sql: Sql, zip: ZipFile, manifest: Manifest) -> list[str]:
    """Needs only to own the tables, which is all that a hosted PostgreSQL allows. Returns those with no place."""
    for (statement,) in await sql.fetch(_ERASE):
        await sql.execute(statement)
    await migrate.advance(sql, among=manifest.migrations)
    shape, keys = await archive.shape(sql), await sql.fetch(_FOREIGN_KEYS)
    known = {table.name for table in shape.tables}
    for drop, _ in keys:
        await sql.execute(drop)
    for table in manifest.tables:
        if table.name in known:
            name = quoted(table.name)
            # Triggers have done their work on these rows once already.
            await sql.execute(f"ALTER TABLE {name} DISABLE TRIGGER USER; TRUNCATE {name}")
            source = _pieces(zip, archive.table_entry(table.name))
            await sql.copy_to_table(table.name, columns=table.columns, source=source)
            await sql.execute(f"ALTER TABLE {name} ENABLE TRIGGER USER; ANALYZE {name}")
    for _, add in keys:
        await sql.execute(add)
    for name in manifest.sequences.keys() & shape.sequences.keys():
        await sql.execute("SELECT setval($1::text::regclass, $2)", quoted(name), manifest.sequences[name])
    return [table.name for table in manifest.tables if table.name not in known]
