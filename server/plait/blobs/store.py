"""Blobs are stored in chunks of one size, so an upload can resume and nothing holds a whole file in memory."""

import asyncio
import os
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import UUID, uuid4

from obstore.exceptions import BaseError
from obstore.store import LocalStore

from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal

CHUNK_BYTES = 4 * 2**20


class Blob(NamedTuple):
    id: UUID
    size: int


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = LocalStore(folder, mkdir=True, automatic_cleanup=True)

    async def put_chunk(self, blob: UUID, index: int, data: bytes) -> None:
        key = _key(blob, index)
        try:
            await self._store.put_async(key, data, use_multipart=False)
            await asyncio.to_thread(self._flush, self._folder / key)
        except (BaseError, OSError) as error:
            message = "The server cannot store files right now; its disk may be full."
            raise Refusal("unavailable", message, retry=True) from error

    def _flush(self, file: Path) -> None:
        """The local store returns before the disk has the file, and saved must mean saved."""
        for path in (file, file.parent, self._folder):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    async def put(self, sql: Pool | Sql, pieces: AsyncIterable[bytes]) -> Blob:
        """Stores a stream. A blob that no version comes to hold is swept away later."""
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
            yield bytes(await self._store.get_range_async(_key(blob.id, index), start=offset, length=length))
            start += length

    async def read(self, blob: Blob, end: int | None = None) -> bytes:
        return b"".join([piece async for piece in self.stream(blob, 0, end)])

    async def sweep(self, pool: Pool) -> None:
        """Removes uploads that no version has taken up in 30 days, and other unused blobs after one."""
        unused = """NOT EXISTS (SELECT FROM file_versions WHERE blob = blobs.id)
            AND NOT EXISTS (SELECT FROM board_files WHERE blob = blobs.id)
            AND created < now() - CASE WHEN person IS NULL THEN interval '1 day' ELSE interval '30 days' END"""
        for (id,) in await pool.fetch(f"DELETE FROM blobs WHERE {unused} RETURNING id"):
            for chunk in await self._store.list(id.hex).collect_async():
                with suppress(FileNotFoundError):
                    await self._store.delete_async(chunk["path"])


def _key(blob: UUID, index: int) -> str:
    return f"{blob.hex}/{index}"
