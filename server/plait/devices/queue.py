"""Notifications that wait to be sent. They are queued in the transaction that makes the news."""

from typing import NamedTuple
from uuid import UUID

import msgspec
from msgspec import Struct

from plait.inbox.shape import InboxEntry
from plait_sync.database import Pool, Sql
from plait_sync.transaction import Transaction

ANY_DUE = "SELECT FROM pushes WHERE due <= now()"


class News(Struct):
    key: str
    entry: InboxEntry
    listed: bool
    """Whether the entry is in the inbox too, under `key`."""


class Push(NamedTuple):
    token: UUID
    news: News
    attempts: int


async def add(sql: Sql, people: list[str], news: News) -> None:
    """One for each of these people's devices that wants this kind."""
    await sql.execute(
        """INSERT INTO pushes (token, news, due) SELECT token, $3, clock_timestamp()
        FROM push_subscriptions JOIN tokens ON id = token WHERE person = ANY($1) AND $2 <> ALL(muted)""",
        *(people, news.entry.kind, msgspec.json.encode(news).decode()),
    )


async def take(pool: Pool, most: int, seconds_old: float) -> list[Push]:
    """They are gone before they are sent: a crash can lose a notification, but never repeats one."""
    rows = await pool.fetch(
        """DELETE FROM pushes WHERE id = ANY(ARRAY(
            SELECT id FROM pushes WHERE due <= now() - make_interval(secs => $2)
            ORDER BY due LIMIT $1 FOR UPDATE SKIP LOCKED))
        RETURNING token, news, attempts""",
        *(most, seconds_old),
    )
    return [Push(token, msgspec.json.decode(news, type=News), attempts) for token, news, attempts in rows]


async def put_back(pool: Pool, push: Push, seconds: float) -> None:
    await pool.execute(
        "INSERT INTO pushes (token, news, attempts, due) VALUES ($1, $2, $3, now() + make_interval(secs => $4))",
        *(push.token, msgspec.json.encode(push.news).decode(), push.attempts + 1, seconds),
    )


async def after_restore(tx: Transaction) -> None:
    """What waited when the backup was made has been sent or used since."""
    await tx.sql.execute("DELETE FROM pushes; DELETE FROM pairings; DELETE FROM onlookers")
