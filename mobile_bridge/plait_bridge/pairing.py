"""Codes with which a signed-in device lets one more in. Only their digests are stored."""

import hashlib
import secrets
from typing import NamedTuple
from uuid import UUID, uuid4

from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal

SECONDS = 300

_LIVE = "digest = $1 AND NOT used AND expires > now()"


class Code(NamedTuple):
    id: UUID
    text: str


def _digest(code: str) -> bytes:
    return hashlib.sha256(code.encode(errors="replace")).digest()


def _found(maker: UUID | None) -> UUID:
    if maker is None:
        raise Refusal(
            "not_found", "This code has been used or has expired. Show a new one on the other device."
        )
    return maker


async def issue(sql: Pool | Sql, maker: UUID) -> Code:
    """A device has one code at a time, so a new one ends the last."""
    code = Code(uuid4(), secrets.token_urlsafe(18))
    await sql.execute(
        """INSERT INTO pairings VALUES ($1, $2, $3, now() + make_interval(secs => $4)) ON CONFLICT (maker)
        DO UPDATE SET id = $2, digest = $3, expires = excluded.expires, used = false""",
        *(maker, code.id, _digest(code.text), SECONDS),
    )
    return code


async def maker_of(sql: Pool | Sql, code: str) -> UUID:
    return _found(await sql.fetchval(f"SELECT maker FROM pairings WHERE {_LIVE}", _digest(code)))


async def redeem(sql: Sql, code: str) -> UUID:
    """Uses the code up, and returns the device that made it."""
    return _found(
        await sql.fetchval(f"UPDATE pairings SET used = true WHERE {_LIVE} RETURNING maker", _digest(code))
    )


async def is_used(sql: Pool, maker: UUID, id: UUID) -> bool:
    return bool(await sql.fetchval("SELECT used FROM pairings WHERE (maker, id) = ($1, $2)", maker, id))


async def withdraw(sql: Pool, maker: UUID, id: UUID) -> None:
    await sql.execute("DELETE FROM pairings WHERE (maker, id) = ($1, $2)", maker, id)


def qr_rows(link: str) -> list[str]:
    """The QR code's modules, row by row, with `1` for dark."""
    import segno

    return ["".join(map(str, row)) for row in segno.make_qr(link, error="m").matrix]
