"""Where each signed-in device takes its notifications, and which it wants. A row goes with the device's token."""

from typing import Literal, NamedTuple
from uuid import UUID

import msgspec
from msgspec import Struct

from plait.accounts import tokens
from plait.inbox.shape import Kind
from plait.node import Node
from plait_bridge.apns import AppleDevice
from plait_bridge.web_push import Browser
from plait_sync.database import Pool
from plait_sync.frames import Person

Language = Literal["en", "ru"]


class PushWishes(Struct):
    language: Language = "en"
    muted: list[Kind] = []
    previews: bool = False
    """Whether a notification holds names, the chat's title and the start of the text."""


class Subscription(NamedTuple):
    token: UUID
    person: Person
    target: Browser | AppleDevice
    wishes: PushWishes


async def save(node: Node, token: UUID, target: Browser | AppleDevice, wishes: PushWishes) -> None:
    """An address belongs to one sign-in, so whoever used the device before gets nothing more on it."""
    address = tokens.digest(target.endpoint if isinstance(target, Browser) else target.token)
    async with node.engine.transaction() as tx:
        await tx.sql.execute("LOCK push_subscriptions IN SHARE ROW EXCLUSIVE MODE")
        await tx.sql.execute(
            "DELETE FROM push_subscriptions WHERE token = $1 OR address = $2", token, address
        )
        await tx.sql.execute(
            "INSERT INTO push_subscriptions SELECT id, $2, $3, $4, $5, $6 FROM tokens WHERE id = $1 FOR KEY SHARE",
            *(token, address, node.vault.seal(msgspec.json.encode(target).decode())),
            *(wishes.language, sorted(set(wishes.muted)), wishes.previews),
        )


async def load(node: Node, token: UUID) -> Subscription | None:
    row = await node.engine.pool.fetchrow(
        """SELECT target, p.id, p.name, language, muted, previews FROM push_subscriptions
        JOIN tokens t ON t.id = token JOIN people p ON p.id = person WHERE token = $1""",
        token,
    )
    if row is None or (unsealed := node.vault.unseal(row["target"])) is None:
        return None
    return Subscription(
        token,
        Person(str(row["id"]), row["name"]),
        msgspec.json.decode(unsealed, type=Browser | AppleDevice),
        PushWishes(row["language"], row["muted"], row["previews"]),
    )


async def remove(pool: Pool, token: UUID) -> None:
    await pool.execute("DELETE FROM push_subscriptions WHERE token = $1", token)
