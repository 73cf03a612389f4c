"""Stores a large document's states as differences, since most of each is the same as the last.

The difference is of bytes. One in Yjs would be wrong for a state that does not descend from its base, such as a fork's.
"""

import asyncio
from typing import NamedTuple
from uuid import UUID

from plait_sync.database import Pool, Sql

_SMALL_BYTES = 2**16
# Differences only grow, so a new base is cheaper once they are this share of one.
_LARGEST_SHARE = 1 / 16


class Stored(NamedTuple):
    state: bytes
    base: int | None
    """Without one, `state` is whole."""


def _compressed(state: bytes, base: bytes | None = None) -> bytes:
    from pyzstd import CParameter, ZstdDict, compress, decompress

    options: dict[int, int] = {CParameter.compressionLevel: 1, CParameter.checksumFlag: 1}
    if base is None:
        return compress(state, options)
    old = decompress(base)
    # 27 is the most that a reader accepts by default.
    reach = min(27, (len(state) + len(old)).bit_length())
    options |= {CParameter.windowLog: reach, CParameter.enableLongDistanceMatching: 1}
    return compress(state, options, ZstdDict(old, is_raw=True).as_prefix)


def _expanded(difference: bytes, base: bytes) -> bytes:
    from pyzstd import ZstdDict, decompress

    old = decompress(base)
    return decompress(difference, ZstdDict(old, is_raw=True).as_prefix) if difference else old


async def pack(sql: Pool | Sql, file: UUID, state: bytes) -> Stored:
    if len(state) < _SMALL_BYTES:
        return Stored(state, None)
    newest = await sql.fetchrow(
        "SELECT id, state FROM file_bases WHERE file = $1 ORDER BY id DESC LIMIT 1", file
    )
    if newest:
        difference = await asyncio.to_thread(_compressed, state, newest["state"])
        if len(difference) <= _LARGEST_SHARE * len(newest["state"]):
            return Stored(difference, newest["id"])
    whole = await asyncio.to_thread(_compressed, state)
    base = await sql.fetchval(
        "INSERT INTO file_bases (file, state) VALUES ($1, $2) RETURNING id", file, whole
    )
    return Stored(b"", base)


COLUMNS = "state, (SELECT state FROM file_bases WHERE id = base)"
"""Selects the arguments of `unpack`, in one statement so that the base cannot go in between."""


async def unpack(state: bytes, base: bytes | None) -> bytes:
    return state if base is None else await asyncio.to_thread(_expanded, state, base)


async def drop_unused(sql: Sql) -> None:
    """A base that was replaced only lately may have a writer who is about to name it."""
    await sql.execute(
        """DELETE FROM file_bases b
        WHERE EXISTS (SELECT FROM file_bases WHERE file = b.file AND id > b.id AND at < now() - interval '1 hour')
        AND NOT EXISTS (SELECT FROM file_versions WHERE base = b.id)
        AND NOT EXISTS (SELECT FROM file_reads WHERE base = b.id)"""
    )
