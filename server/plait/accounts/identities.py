"""The site's OpenID Connect provider, and which of its accounts belong to whom."""

from itertools import count
from typing import NamedTuple

from plait.accounts import people
from plait.node import Node
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

CALLBACK = "/oidc/callback"


class Provider(NamedTuple):
    label: str
    issuer: str
    client_id: str
    secret: str | None
    """None if it was sealed under another secret key."""


class Identity(NamedTuple):
    """Only issuer and subject say who someone is: people choose their names and addresses, and providers reuse them."""

    issuer: str
    subject: str
    name: str
    refresh_token: str | None


async def provider(node: Node) -> Provider | None:
    [(label, issuer, client_id, sealed)] = await node.engine.pool.fetch(
        "SELECT label, issuer, client_id, sealed_secret FROM sign_in_settings"
    )
    return Provider(label, issuer, client_id, node.vault.unseal(sealed)) if issuer else None


def redirect_uri(node: Node, host: str) -> str:
    return (node.config.url or f"http://{host}").rstrip("/") + CALLBACK


async def owner(sql: Sql, identity: Identity) -> Person | None:
    row = await sql.fetchrow(
        "SELECT id, name FROM identities JOIN people ON id = person WHERE (issuer, subject) = ($1, $2)",
        *(identity.issuer, identity.subject),
    )
    return Person(str(row[0]), row[1]) if row else None


async def is_linked(sql: Pool | Sql, person: Person) -> bool:
    return bool(
        await sql.fetchval(
            "SELECT 1 FROM identities JOIN sign_in_settings USING (issuer) WHERE person = $1", person.id
        )
    )


async def link(sql: Sql, identity: Identity, person: Person) -> None:
    await sql.execute(
        "INSERT INTO identities VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        *(identity.issuer, identity.subject, person.id),
    )
    if await owner(sql, identity) != person:
        raise Refusal("conflict", "One of these two accounts is already linked to another. Unlink it first.")


async def confirm(sql: Sql, node: Node, identity: Identity) -> None:
    """Some providers give a refresh token only at the first sign-in."""
    sealed = node.vault.seal(identity.refresh_token) if identity.refresh_token else None
    await sql.execute(
        """WITH known AS (
            UPDATE identities SET vouched = now(), asked = now(), sealed_refresh = coalesce($3, sealed_refresh)
            WHERE (issuer, subject) = ($1, $2) RETURNING person)
        UPDATE people SET lapsed = false FROM known WHERE id = person AND lapsed""",
        *(identity.issuer, identity.subject, sealed),
    )


async def forgive_strangers(sql: Sql) -> None:
    """A provider that the site no longer uses shuts nobody out."""
    await sql.execute(
        """UPDATE people SET lapsed = false
        WHERE lapsed AND id NOT IN (SELECT person FROM identities JOIN sign_in_settings USING (issuer))"""
    )


async def unlink_if_lapsed(sql: Sql, person: Person) -> None:
    await sql.execute(
        "DELETE FROM identities USING people WHERE id = $1 AND person = id AND lapsed", person.id
    )
    await forgive_strangers(sql)


async def unlink(sql: Pool, person: Person) -> None:
    if not await people.has_password(sql, person):
        raise Refusal("conflict", "Set a password first, or you would have no way to sign in.")
    await sql.execute("DELETE FROM identities WHERE person = $1", person.id)


async def add_person(tx: Transaction, identity: Identity) -> Person:
    """Under the name that the provider gives, numbered if someone here has it."""
    await people.lock(tx.sql)
    name = base = "".join(filter(str.isprintable, identity.name))[:50].strip() or "Member"
    for number in count(2):
        if await people.is_free(tx.sql, name):
            break
        name = f"{base} {number}"
    person = await people.add(tx, name, None)
    await link(tx.sql, identity, person)
    return person
