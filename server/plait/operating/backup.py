"""Copies the database as of one moment, and every blob that it names, while the server goes on."""

import asyncio
import fcntl
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec

from plait import migrate
from plait.blobs import sweeping
from plait.blobs.store import CHUNK_BYTES, Blob, Blobs, StoreError, flush
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.files.contents import size_in_words
from plait.node import open_database
from plait.operating import archive, installation
from plait.operating.archive import Manifest
from plait.vault import Vault
from plait_sync import crash
from plait_sync.database import UNAVAILABLE, Sql, own_connection

# Most blobs are small, and S3 answers slowly but side by side.
_READ_AHEAD = 8
_DRAFT = ".plait-draft"


@contextmanager
def draft_of(target: Path) -> Iterator[IO[bytes]]:
    """A backup gets its name only when whole, and only its owner can read it.

    One that is killed leaves its draft, which the next one knows by the missing lock.
    """
    for old in target.parent.glob(f".*{_DRAFT}"):
        with suppress(OSError), old.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            old.unlink()
    with tempfile.NamedTemporaryFile(dir=target.parent, prefix=f".{target.name}.", suffix=_DRAFT) as draft:
        with suppress(OSError):  # Where there are no locks, no draft is removed.
            fcntl.flock(draft, fcntl.LOCK_EX)
        yield draft


async def back_up(config: Config, data: Path, target: Path, *, with_key: bool) -> tuple[str, bool]:
    """What to tell the operator, and whether the backup is whole."""
    installation.require_existing(config, data)
    if target.is_dir() or not (target.exists() or target.suffix):
        target /= f"plait-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.zip"
    if target.exists():
        raise SetupError(f"{target} exists. Name a new file, or a folder.")
    with installation.reaching_store(config, data):
        try:
            target.parent.mkdir(mode=0o700, exist_ok=True)
            with draft_of(target) as draft:
                async with open_database(config, data, "either") as (_, url), own_connection(url) as sql:
                    data = await installation.home(sql, config, data)
                    manifest, count = await _write(sql, config, data, draft, with_key)
                    draft.flush()
                    flush(Path(draft.name))
                    # This fails if the connection, and with it the lock on the blobs, was lost meanwhile.
                    await sql.execute("SELECT")
                    Path(draft.name).rename(target)
                    Path(draft.name).touch()  # For the end of its block to remove.
                    flush(target.parent)
                    if manifest.key_mark and not manifest.missing_blobs:
                        await sql.execute("UPDATE installation SET backed_up = $1", manifest.made)
        except UNAVAILABLE as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else error
            raise SetupError(f"The backup to {target} failed, and nothing was kept: {cause}.") from None
    size = size_in_words(target.stat().st_size)
    lines = [f"Wrote {target} ({size}): {len(manifest.tables)} tables and {count:,} blobs."]
    if with_key:
        lines.append("The secret key is in it, so whoever reads it can read the stored keys and passwords.")
    else:
        lines.append(
            f"The secret key is not in it. Keep a copy of {installation.key_place(config, data)} elsewhere: "
            "a restore needs it to read the stored keys and passwords."
        )
    if missing := manifest.missing_blobs:
        lines.append(f"The store has lost {len(missing):,} blobs. Run `plait doctor --blobs` to see whose.")
    return "\n".join(lines), not missing


async def _write(
    sql: Sql, config: Config, data: Path, file: IO[bytes], with_key: bool
) -> tuple[Manifest, int]:
    secret, blobs = installation.existing_secret(config, data), Blobs.open(config.blob_url, data)
    # Both locks come before the snapshot: no chunk that it names can go, and no table can change its shape.
    await sql.execute(
        "SELECT pg_advisory_lock_shared($1), pg_advisory_lock_shared($2)", sweeping.LOCK, migrate.LOCK
    )
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
        async with sql.transaction(isolation="repeatable_read", readonly=True):
            made, migrations = await sql.fetchval("SELECT now()"), await migrate.applied(sql)
            if not migrations:
                raise SetupError("This database holds no Plait site. Check --data and PLAIT_DATABASE_URL.")
            migrate.pending(migrations)
            await installation.require_store(sql, config, data, blobs)
            key_mark, _ = await installation.marks(sql)
            home = key_mark and await sql.fetchval("SELECT home FROM installation")
            if (with_key and secret is None) or (secret and key_mark not in (None, Vault(secret).mark)):
                raise SetupError(installation.wrong_key(config, data))
            tables, sequences = await archive.shape(sql)
            crash.point("backup.after_snapshot")
            for table in tables:
                with zip.open(archive.table_entry(table.name), "w", force_zip64=True) as entry:

                    async def write(rows: bytes, entry: IO[bytes] = entry) -> None:
                        entry.write(rows)

                    await sql.copy_from_table(table.name, columns=table.columns, output=write)
            # An unfinished upload is copied as far as it had come.
            named = [
                Blob(*row) for row in await sql.fetch("SELECT id, received FROM blobs WHERE received > 0")
            ]
        await sql.execute("SELECT pg_advisory_unlock_shared($1)", migrate.LOCK)
        missing = await _copy_blobs(zip, blobs, named)
        numbers = {name: value for name, value in sequences.items() if value is not None}
        manifest = Manifest(
            archive.FORMAT, version("plait"), made, sorted(migrations), key_mark, tables, numbers, missing
        )
        manifest.home = home
        if with_key and secret:
            zip.writestr(archive.KEY, secret)
        zip.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    return manifest, len(named) - len(missing)


async def _copy_blobs(zip: ZipFile, blobs: Blobs, named: list[Blob]) -> list[UUID]:
    """Returns those that the store has lost. A backup of the rest is worth more than none."""
    missing: list[UUID] = []
    ahead: deque[tuple[Blob, asyncio.Task[bytes]]] = deque()

    async def copy(blob: Blob, first: asyncio.Task[bytes]) -> None:
        try:
            start = await first
            # Uploads are mostly compressed already, and an entry made this way is stored as it is.
            with zip.open(ZipInfo(archive.blob_entry(blob.id)), "w", force_zip64=True) as entry:
                entry.write(start)
                async for piece in blobs.stream(blob, len(start)):
                    entry.write(piece)
        except StoreError as error:
            if not error.is_missing:
                raise
        written = zip.NameToInfo.get(archive.blob_entry(blob.id))
        if written is None or written.file_size < blob.size:
            missing.append(blob.id)

    try:
        for blob in named:
            ahead.append((blob, asyncio.create_task(blobs.read(blob, CHUNK_BYTES))))
            if len(ahead) > _READ_AHEAD:
                await copy(*ahead.popleft())
        while ahead:
            await copy(*ahead.popleft())
    finally:
        for _, reading in ahead:
            reading.cancel()
    return missing
