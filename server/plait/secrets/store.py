"""The vault's rows. A value leaves them only for an approved tool call, or to be recognised and masked."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple
from uuid import UUID, uuid4

from msgspec import Meta, Struct

from plait import rights
from plait.audit import log as audit
from plait.node import Node
from plait.secrets.masking import MIN_CHARACTERS, Mask
from plait.vault import Vault
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal

MAX_CHARACTERS = 10_000
MAX_SECRETS = 100
"""For a person, and for a project."""

SecretName = Annotated[
    str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$", description="A secret's name, such as SHOP_TOKEN.")
]

_PROVIDER_KEY = "provider key"
# Servers that need no key are given words like "not-needed", which belong to ordinary text too.
_MIN_PROVIDER_KEY_CHARACTERS = 16
_OWNED = "(person = $1 OR project = $2)"


class Secret(Struct):
    id: UUID
    name: str
    author: str
    stored: float


class Sealed(NamedTuple):
    id: UUID
    is_personal: bool
    value: bytes


async def _owner(sql: Pool | Sql, person: Person, project: UUID | None) -> tuple[str | None, UUID | None]:
    """Whose secrets a person means to change: their own or, as its admin, a project's."""
    if project:
        await rights.require(sql, person, "project", project, "admin")
    return None if project else person.id, project


async def put(sql: Sql, vault: Vault, person: Person, project: UUID | None, name: str, value: str) -> None:
    owner, name, value = await _owner(sql, person, project), name.strip().upper(), value.strip()
    if not MIN_CHARACTERS <= len(value) <= MAX_CHARACTERS:
        raise Refusal("invalid", f"A secret has {MIN_CHARACTERS} to {MAX_CHARACTERS:,} characters.")
    others = await sql.fetchval(f"SELECT count(*) FROM secrets WHERE {_OWNED} AND name <> $3", *owner, name)
    if others >= MAX_SECRETS:
        raise Refusal("too_large", f"This vault holds {MAX_SECRETS} secrets already. Delete one first.")
    await sql.execute(
        """INSERT INTO secrets (person, project, id, name, sealed, author) VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (person, project, name) DO UPDATE SET id = $3, sealed = $5, author = $6, stored = now()""",
        *(*owner, uuid4(), name, vault.seal(value), person.name),
    )
    await audit.record(sql, person, "secret.stored", name, project=project)


async def remove(sql: Sql, person: Person, project: UUID | None, name: str) -> None:
    owner, name = await _owner(sql, person, project), name.strip().upper()
    if not await sql.fetchval(f"DELETE FROM secrets WHERE {_OWNED} AND name = $3 RETURNING 1", *owner, name):
        raise Refusal("not_found", f"This vault has no secret named {name}.")
    await audit.record(sql, person, "secret.deleted", name, project=project)


async def listed(sql: Pool, person: Person, project: UUID | None) -> list[Secret]:
    if project:
        await rights.require(sql, person, "project", project, "editor")
    rows = await sql.fetch(
        f"SELECT id, name, author, extract(epoch FROM stored)::float8 FROM secrets WHERE {_OWNED} ORDER BY name",
        *(None if project else person.id, project),
    )
    return [Secret(*row) for row in rows]


async def within_reach(sql: Sql, person: str, project: UUID) -> dict[str, Sealed]:
    """By name. A person's own secret stands in for the project's of the same name."""
    rows = await sql.fetch(
        f"SELECT name, id, person IS NOT NULL, sealed FROM secrets WHERE {_OWNED} ORDER BY 3", person, project
    )
    return {name: Sealed(id, is_personal, value) for name, id, is_personal, value in rows}


async def mask(sql: Pool | Sql, node: Node, person: str, project: UUID) -> Mask:
    """Knows a person's secrets, a project's, and the keys of providers and services.

    Other people's are left out, or anyone could test guesses at them by seeing what is masked.
    """
    return await mask_of_all(sql, node, [person], project)


async def mask_of_all(sql: Pool | Sql, node: Node, people: list[str], project: UUID) -> Mask:
    """For a text that none of them is shown."""
    rows = await sql.fetch(
        f"""SELECT name, sealed FROM secrets WHERE person = ANY($1) OR project = $2
        UNION ALL SELECT '{_PROVIDER_KEY}', sealed_key FROM providers WHERE sealed_key IS NOT NULL
        UNION ALL SELECT name, sealed_key FROM services
        WHERE sealed_key IS NOT NULL AND (project IS NULL OR project = $2)""",
        *(people, project),
    )
    config = node.config
    keys = (config.model_key, config.embedding_key, config.speech_key)
    return _unsealed(node.vault, keys, tuple(map(tuple, rows)))


@lru_cache(256)
def _unsealed(vault: Vault, keys: Sequence[str], rows: Sequence[tuple[str, bytes]]) -> Mask:
    pairs = [(_PROVIDER_KEY, key) for key in keys] + [(name, vault.unseal(it) or "") for name, it in rows]
    return Mask(
        (name, value)
        for name, value in pairs
        if name != _PROVIDER_KEY or len(value) >= _MIN_PROVIDER_KEY_CHARACTERS
    )
