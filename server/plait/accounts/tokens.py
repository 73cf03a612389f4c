"""Session and API tokens. Only their digests are stored."""

import hashlib
import secrets
from typing import Literal
from uuid import UUID, uuid4

from msgspec import Struct

from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class Session(Struct):
    person: Person
    admin: bool
    project: UUID
    """The person's private project."""


class Token(Struct):
    id: UUID
    name: str
    created: float


class NewToken(Token):
    token: str


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def issue(sql: Pool | Sql, person: str, kind: Literal["session", "api"], name: str = "") -> NewToken:
    id, token = uuid4(), f"plait_{secrets.token_urlsafe(32)}"
    created = await sql.fetchval(
        "INSERT INTO tokens VALUES ($1, $2, $3, $4, $5) RETURNING created",
        id,
        _digest(token),
        person,
        kind,
        name,
    )
    return NewToken(id, name, created.timestamp(), token)


async def identify(sql: Pool | Sql, token: str) -> Session | None:
    row = await sql.fetchrow(
        "SELECT p.id, p.name, admin, project FROM tokens JOIN people p ON p.id = person WHERE digest = $1",
        _digest(token),
    )
    return None if row is None else Session(Person(str(row[0]), row[1]), row[2], row[3])


async def api_tokens(sql: Pool, person: str) -> list[Token]:
    rows = await sql.fetch(
        "SELECT id, name, created FROM tokens WHERE person = $1 AND kind = 'api' ORDER BY created", person
    )
    return [Token(id, name, created.timestamp()) for id, name, created in rows]


async def revoke(tx: Transaction, person: str, *, id: UUID | None = None, token: str = "") -> None:
    await tx.sql.execute(
        "DELETE FROM tokens WHERE person = $1 AND (id = $2 OR digest = $3)", person, id, _digest(token)
    )
    tx.rights_changed.add(person)


async def end_sessions(tx: Transaction, person: str, *, but: str = "") -> None:
    await tx.sql.execute(
        "DELETE FROM tokens WHERE person = $1 AND kind = 'session' AND digest <> $2", person, _digest(but)
    )
    tx.rights_changed.add(person)
