"""Limits the guessing of passwords. The counts are rows, so they hold across nodes and restarts."""

import ipaddress
import math
from contextlib import suppress

from plait.accounts import people
from plait.node import Node
from plait_sync.database import Sql
from plait_sync.problems import Refusal

WINDOW_MINUTES = 15
PER_NAME_AND_SOURCE = 10
PER_NAME = 50
PER_ADDRESS = 100

KNOWN = "known"
"""The source of a browser that has signed in under the name before. No stranger can use up its attempts."""

_COUNT = """INSERT INTO attempts AS a VALUES ($1, $2, 1, now() + make_interval(mins => $3))
ON CONFLICT (name, source) DO UPDATE SET
    count = CASE WHEN a.until > now() THEN a.count + 1 ELSE 1 END,
    until = CASE WHEN a.until > now() THEN a.until ELSE excluded.until END
RETURNING count, extract(epoch FROM until - now())::float"""
_SWEEP = """DELETE FROM attempts
WHERE (name, source) IN (SELECT name, source FROM attempts WHERE until < now() FOR UPDATE SKIP LOCKED)"""


def source_of(address: str) -> str:
    """An IPv6 host picks its address from a whole network, which therefore counts as one."""
    with suppress(ValueError):
        host = ipaddress.IPv6Address(address)
        address = str(host.ipv4_mapped or ipaddress.IPv6Network((int(host), 64), strict=False))
    return f"at {address[:100]}"


def _disguised(node: Node, name: str) -> str:
    """People type their passwords into the wrong field."""
    return node.vault.derive(f"attempts of {people.fold(name)}")


async def check_password(node: Node, name: str, password: str, source: str) -> str | None:
    """Whose name and password these are. An attempt counts until it proves right, so a burst cannot outrun the limit."""
    pool, key = node.engine.pool, _disguised(node, name)
    limits = {(key, source): PER_NAME_AND_SOURCE}
    if source != KNOWN:
        limits |= {(key, ""): PER_NAME, ("", source): PER_ADDRESS}
    await pool.execute(_SWEEP)
    async with pool.acquire() as sql, sql.transaction():
        for counter, limit in limits.items():
            [(count, seconds)] = await sql.fetch(_COUNT, *counter, WINDOW_MINUTES)
            if count > limit:
                # This rolls the counts back, so knocking does not keep the door shut.
                wait = math.ceil(seconds / 60)
                raise Refusal("too_fast", f"Too many wrong passwords. Try again in {wait} min.", retry=True)
    person = await people.check_password(pool, name, password)
    if person is None:
        return None
    for counter in limits:
        await pool.execute("UPDATE attempts SET count = count - 1 WHERE (name, source) = ($1, $2)", *counter)
    return str(person)


async def forgive(node: Node, sql: Sql, name: str) -> None:
    await sql.execute("DELETE FROM attempts WHERE name = $1", _disguised(node, name))
