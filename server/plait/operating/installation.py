"""Makes sure that every node has the same secret key and blob store. The first to start sets them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plait.blobs.store import Blobs, StoreError
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.vault import Vault
from plait_sync.database import Pool, Sql

KEY_FILE = "secret.key"
UNSETTLED = "A restore into this database did not finish. Run `plait adopt database` to finish it."


def key_place(config: Config, data: Path) -> str:
    return "PLAIT_SECRET_KEY" if config.secret_key else str(data / KEY_FILE)


def store_place(config: Config, data: Path) -> str:
    return config.blob_url or str(data / "blobs")


def existing_secret(config: Config, data: Path) -> str | None:
    try:
        return config.secret_key or (data / KEY_FILE).read_text(encoding="utf-8").strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(
            f"Cannot read {data}: {error.strerror}. Run this as the user that runs Plait."
        ) from None


def require_existing(config: Config, data: Path) -> None:
    """A mistyped folder must not become a new, empty site."""
    existing_secret(config, data)
    if config.database_url is None and not os.access(data / "postgres", os.F_OK):
        raise SetupError(f"{data} holds no Plait database. Check --data, or set PLAIT_DATABASE_URL.")


async def marks(sql: Pool | Sql) -> tuple[str | None, str | None]:
    """Of the key and the store. A database has neither until a node has started on its present schema."""
    if await sql.fetchval("SELECT to_regclass('installation') IS NULL"):
        return None, None
    [(key, store)] = await sql.fetch("SELECT key_mark, store_mark FROM installation")
    return key, store


def wrong_key(config: Config, data: Path) -> str:
    return (
        f"The secret key in {key_place(config, data)} is not the one that this database uses. Give every node the "
        "same secret.key or PLAIT_SECRET_KEY. If that key is lost, run `plait adopt key`, and enter the stored "
        "keys again."
    )


def wrong_store(config: Config, data: Path) -> str:
    return (
        f"The blob store at {store_place(config, data)} is not the one that this database uses. Give every node "
        "the same PLAIT_BLOB_URL; to move the store, copy everything in it. If it is lost, restore a backup, or "
        "run `plait adopt blobs` to go on without its files."
    )


@contextmanager
def reaching_store(config: Config, data: Path) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        advice = "PLAIT_BLOB_URL and the AWS_ variables" if config.blob_url else "its rights and free space"
        raise SetupError(
            f"Cannot use the blob store at {store_place(config, data)}: {error.detail}. Check {advice}."
        ) from None


async def _fits(sql: Pool | Sql, config: Config, folder: Path) -> bool:
    key, store = await marks(sql)
    try:
        secret = existing_secret(config, folder)
    except SetupError:
        return False
    if secret is None or Vault(secret).mark != key:
        return False
    return bool(config.blob_url) or (
        (folder / "blobs").is_dir() and await Blobs(folder / "blobs").mark() == store
    )


async def home(sql: Pool | Sql, config: Config, data: Path) -> Path:
    """The folder with the site's key and blobs. On one machine, a process needs only the database to find it."""
    if await marks(sql) == (None, None) or await _fits(sql, config, data):
        return data
    known = await sql.fetchval("SELECT home FROM installation")
    return Path(known) if known and await _fits(sql, config, Path(known)) else data


async def join(pool: Pool, config: Config, data: Path, own: Vault) -> tuple[Vault, Blobs]:
    with reaching_store(config, data):
        if None in await marks(pool):
            await _found(pool, own, Blobs.open(config.blob_url, data), data)
        if await pool.fetchval("SELECT unsettled FROM installation"):
            raise SetupError(UNSETTLED)
        folder, (key, store) = await home(pool, config, data), await marks(pool)
        vault = Vault.open(config.secret_key, folder / KEY_FILE)
        if key != vault.mark:
            raise SetupError(wrong_key(config, data))
        blobs = Blobs.open(config.blob_url, folder)
        if store != await blobs.mark():
            raise SetupError(wrong_store(config, data))
    await pool.execute("UPDATE installation SET home = $1 WHERE home IS DISTINCT FROM $1", str(folder))
    return vault, blobs


async def _found(pool: Pool, vault: Vault, blobs: Blobs, data: Path) -> None:
    async with pool.acquire() as sql, sql.transaction():
        # Nodes that start together must not each mark the store, so this lock spans a call to it.
        await sql.execute("SET LOCAL idle_in_transaction_session_timeout = '60s'")
        if await sql.fetchval("SELECT store_mark IS NULL FROM installation FOR UPDATE"):
            await adopt_store(sql, await blobs.mark() or await blobs.mark_anew())
        await sql.execute(
            "UPDATE installation SET key_mark = coalesce(key_mark, $1), home = coalesce(home, $2)",
            *(vault.mark, str(data)),
        )


async def adopt_key(sql: Pool | Sql, vault: Vault) -> None:
    await sql.execute("UPDATE installation SET key_mark = $1", vault.mark)


async def adopt_store(sql: Pool | Sql, mark: str) -> None:
    await sql.execute("UPDATE installation SET store_mark = $1", mark)


async def take_store(sql: Sql, blobs: Blobs) -> None:
    """Under a new mark, so that another copy of the site no longer removes anything from it."""
    await adopt_store(sql, await blobs.mark_anew())


async def require_store(sql: Pool | Sql, config: Config, data: Path, blobs: Blobs) -> None:
    if (await marks(sql))[1] not in (None, await blobs.mark()):
        raise SetupError(wrong_store(config, data))
