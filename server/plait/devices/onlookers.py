"""Who has which chat in view. Presence lives in each node's memory, so nodes note theirs where all can read it."""

import asyncio
import time
from contextlib import suppress
from uuid import UUID, uuid4

from plait_sync.database import UNAVAILABLE, Sql
from plait_sync.engine import Engine

_ROUND_SECONDS = 0.25
_RENEW_SECONDS = 10
_LIFETIME_SECONDS = 30

_THESE = "SELECT * FROM unnest($2::text[], $3::text[])"
_NOTE = f"""INSERT INTO onlookers SELECT *, $1, now() + interval '{_LIFETIME_SECONDS} s' FROM ({_THESE}) these
    ON CONFLICT (person, doc, node) DO UPDATE SET until = excluded.until"""
_FORGET = f"DELETE FROM onlookers WHERE node = $1 AND (person, doc) IN ({_THESE})"


async def run(engine: Engine) -> None:
    node, pool, renewed = uuid4(), engine.pool, 0.0
    noted: set[tuple[str, str]] = set()
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        looking = engine.presence.here("chat:")
        is_renewal = time.monotonic() - renewed > _RENEW_SECONDS
        with suppress(*UNAVAILABLE):
            for query, pairs in (
                (_NOTE, looking if is_renewal else looking - noted),
                (_FORGET, noted - looking),
            ):
                if pairs:
                    await pool.execute(query, node, *zip(*pairs, strict=True))
            noted = looking
            if is_renewal:
                await pool.execute("DELETE FROM onlookers WHERE until < now()")
                renewed = time.monotonic()


async def is_looking(sql: Sql, person: str, chats: list[UUID]) -> bool:
    query = "SELECT 1 FROM onlookers WHERE person = $1 AND doc = ANY($2) AND until > now()"
    return bool(await sql.fetchval(query, person, [f"chat:{chat}" for chat in chats]))
