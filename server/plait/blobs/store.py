"""Blobs are stored in chunks of one size, so an upload can resume and nothing holds a whole file in memory."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit
from uuid import UUID, uuid4

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal

CHUNK_BYTES = 4 * 2**20
_MARK = "plait-store"


class Blob(NamedTuple):
    id: UUID
    size: int


class StoreError(Refusal):
    """Its message is for anyone, and `detail`, which may name the bucket, is for the operator."""

    def __init__(self, message: str, cause: Exception) -> None:
        super().__init__("unavailable", message, retry=True)
        self.detail = str(cause).partition("\n")[0]
        self.is_missing = isinstance(cause, FileNotFoundError)


@contextmanager
def _trying(message: str = "The server cannot reach its stored files right now.") -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        raise StoreError(message, error) from error


class Blobs:
    def __init__(self, place: Path | S3Store) -> None:
        self._folder = place if isinstance(place, Path) else None
        self._store = (
            LocalStore(place, mkdir=True, automatic_cleanup=True) if isinstance(place, Path) else place
        )

    @classmethod
    def open(cls, url: str | None, data: Path) -> Self:
        """`url` is `s3://bucket/prefix`, with the usual `AWS_` variables, or `file:///folder`."""
        with _trying():
            if url is None or url.startswith("file:"):
                return cls(Path(unquote(urlsplit(url).path)) if url else data / "blobs")
            endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
            store = S3Store.from_url(
                url,
                client_options={"allow_http": endpoint.startswith("http:")},
                # Devices try again by themselves, so a request need not hang through an outage.
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
            )
        return cls(store)

    async def put_chunk(self, blob: UUID, index: int, data: bytes) -> None:
        await self._write(_key(blob, index), data)

    async def _write(self, key: str, data: bytes) -> None:
        hint = "; its disk may be full" if self._folder else ""
        with _trying(f"The server cannot store files right now{hint}."):
            await self._store.put_async(key, data, use_multipart=False)
            if self._folder:
                # The local store returns before the disk has the file, and saved must mean saved.
                await asyncio.to_thread(flush, self._folder / key, (self._folder / key).parent, self._folder)

    async def put(self, sql: Pool | Sql, pieces: AsyncIterable[bytes]) -> Blob:
        """Stores a stream. A blob that no row comes to name is swept away later."""
        id, size, buffer = uuid4(), 0, bytearray()
        await sql.execute("INSERT INTO blobs (id, size) VALUES ($1, 0)", id)
        async for piece in pieces:
            buffer += piece
            while len(buffer) >= CHUNK_BYTES:
                await self.put_chunk(id, size // CHUNK_BYTES, bytes(buffer[:CHUNK_BYTES]))
                del buffer[:CHUNK_BYTES]
                size += CHUNK_BYTES
        if buffer:
            await self.put_chunk(id, size // CHUNK_BYTES, bytes(buffer))
        size += len(buffer)
        await sql.execute("UPDATE blobs SET size = $2, received = $2 WHERE id = $1", id, size)
        return Blob(id, size)

    async def stream(self, blob: Blob, start: int = 0, end: int | None = None) -> AsyncIterator[bytes]:
        end = blob.size if end is None else min(end, blob.size)
        while start < end:
            index, offset = divmod(start, CHUNK_BYTES)
            length = min(CHUNK_BYTES - offset, end - start)
            with _trying():
                piece = await self._store.get_range_async(_key(blob.id, index), start=offset, length=length)
            yield bytes(piece)
            start += length

    async def read(self, blob: Blob, end: int | None = None) -> bytes:
        return b"".join([piece async for piece in self.stream(blob, 0, end)])

    async def remove(self, blob: UUID) -> None:
        with _trying():
            for chunk in await self._store.list(blob.hex).collect_async():
                with suppress(FileNotFoundError):
                    await self._store.delete_async(chunk["path"])

    async def sizes(self) -> dict[UUID, int]:
        """The bytes that the store holds of each blob."""
        sizes: dict[UUID, int] = {}
        with _trying():
            async for chunks in self._store.list(chunk_size=1000):
                for chunk in chunks:
                    name, _, index = chunk["path"].partition("/")
                    with suppress(ValueError):
                        if index.isdecimal() and (id := UUID(name)).hex == name:
                            sizes[id] = sizes.get(id, 0) + chunk["size"]
        return sizes

    async def mark(self) -> str | None:
        """A random name kept in the store, by which a database knows its own."""
        with _trying(), suppress(FileNotFoundError):
            return bytes(await (await self._store.get_async(_MARK)).bytes_async()).decode()
        return None

    async def mark_anew(self) -> str:
        mark = secrets.token_hex(16)
        await self._write(_MARK, mark.encode())
        return mark


def flush(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _key(blob: UUID, index: int) -> str:
    return f"{blob.hex}/{index}"
