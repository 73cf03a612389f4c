"""Session and API tokens. Only their digests are stored."""

import hashlib
import secrets
from typing import Literal
from uuid import UUID, uuid4

from msgspec import Struct

from plait.config import Config
from plait.vault import Vault
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class Session(Struct):
    person: Person
    admin: bool
    project: UUID
    """The person's private project."""
    max_upload_mb: int


class Token(Struct):
    id: UUID
    name: str
    created: float


class NewToken(Token):
    token: str


class SignedInDevice(Struct):
    id: UUID
    user_agent: str
    created: float
    used: float
    """When it last connected or made a request, to within a minute."""
    current: bool


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def issue(sql: Pool | Sql, person: str, kind: Literal["session", "api"], name: str = "") -> NewToken:
    id, token = uuid4(), f"plait_{secrets.token_urlsafe(32)}"
    created = await sql.fetchval(
        "INSERT INTO tokens VALUES ($1, $2, $3, $4, $5) RETURNING created",
        id,
        digest(token),
        person,
        kind,
        name,
    )
    return NewToken(id, name, created.timestamp(), token)


async def identify(sql: Pool | Sql, token: str, config: Config) -> Session | None:
    return await _identify(sql, "digest", digest(token), config)


def media_pass(vault: Vault, token_id: UUID | str) -> str:
    """Stands in for a token in the address of an image or a player. It reads files, and ends with the token."""
    return f"{token_id}.{vault.derive(f'media pass {token_id}').rstrip('=')}"


async def identify_pass(sql: Pool, vault: Vault, key: str, config: Config) -> Session | None:
    token_id = key.partition(".")[0]
    if key.isascii() and secrets.compare_digest(key, media_pass(vault, token_id)):
        return await _identify(sql, "id", token_id, config)
    return None


async def _identify(
    sql: Pool | Sql, column: Literal["digest", "id"], value: bytes | str, config: Config
) -> Session | None:
    row = await sql.fetchrow(
        f"""SELECT p.id, p.name, admin, project, t.id, used < now() - interval '1 minute'
        FROM tokens t JOIN people p ON p.id = person WHERE t.{column} = $1 AND NOT (disabled OR waiting OR lapsed)""",
        value,
    )
    if row is None:
        return None
    person, name, admin, project, id, is_stale = row
    if is_stale:
        await sql.execute("UPDATE tokens SET used = now() WHERE id = $1", id)
    return Session(Person(str(person), name), admin, project, config.max_upload_mb)


async def devices(sql: Pool, person: str, current: str) -> list[SignedInDevice]:
    rows = await sql.fetch(
        """SELECT id, name, extract(epoch FROM created)::float, extract(epoch FROM used)::float, digest = $2 AS mine
        FROM tokens WHERE person = $1 AND kind = 'session' ORDER BY mine DESC, used DESC""",
        *(person, digest(current)),
    )
    return [SignedInDevice(*row) for row in rows]


async def api_tokens(sql: Pool, person: str) -> list[Token]:
    rows = await sql.fetch(
        "SELECT id, name, created FROM tokens WHERE person = $1 AND kind = 'api' ORDER BY created", person
    )
    return [Token(id, name, created.timestamp()) for id, name, created in rows]


async def _end(tx: Transaction, condition: str, *values: object) -> None:
    rows = await tx.sql.fetch(
        f"""WITH gone AS (DELETE FROM tokens WHERE {condition} RETURNING digest, kind, person), noted AS (
            INSERT INTO ended_sessions SELECT digest FROM gone WHERE kind = 'session' ON CONFLICT DO NOTHING)
        SELECT person::text FROM gone""",
        *values,
    )
    tx.rights_changed.update(person for (person,) in rows)


async def has_ended(sql: Pool, token: str) -> bool:
    """Whether someone ended this session, as opposed to its being unknown."""
    return bool(await sql.fetchval("SELECT 1 FROM ended_sessions WHERE digest = $1", digest(token)))


async def revoke(tx: Transaction, person: str, *, id: UUID | None = None, token: str = "") -> None:
    await _end(tx, "person = $1 AND (id = $2 OR digest = $3)", person, id, digest(token))


async def revoke_all(tx: Transaction, person: str) -> None:
    await _end(tx, "person = $1", person)
    tx.rights_changed.add(person)


async def end_session(tx: Transaction, token: str) -> None:
    await _end(tx, "digest = $1 AND kind = 'session'", digest(token))


async def end_sessions(tx: Transaction, person: str, *, but: str = "") -> None:
    await _end(tx, "person = $1 AND kind = 'session' AND digest <> $2", person, digest(but))
    tx.rights_changed.add(person)
