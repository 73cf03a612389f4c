"""Accounts and their passwords."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from plait.audit import log as audit
from plait.chats.chat import AGENT
from plait.projects.members import create_project
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

_hasher = PasswordHasher()
# Each hash takes 64 MB, so a burst of sign-ins must queue.
_hashing = ThreadPoolExecutor(2)


def fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


async def hash_password(password: str) -> str:
    if not 8 <= len(password) <= 1000:
        raise Refusal("invalid", "A password needs 8 to 1,000 characters.")
    return await asyncio.get_running_loop().run_in_executor(_hashing, _hasher.hash, password)


async def anyone(sql: Pool | Sql) -> bool:
    return bool(await sql.fetchval("SELECT EXISTS (SELECT FROM people)"))


async def find(sql: Pool | Sql, name: str) -> Person:
    row = await sql.fetchrow(
        "SELECT id, name FROM people WHERE folded_name = $1", fold(name).replace("\0", "")
    )
    if row is None:
        raise Refusal("not_found", f"Nobody here is named {name!r}.")
    return Person(str(row[0]), row[1])


async def lock(sql: Sql) -> None:
    """One change to the list of people at a time. Take it before any other lock."""
    await sql.execute("LOCK people IN SHARE ROW EXCLUSIVE MODE")


async def is_free(sql: Sql, name: str) -> bool:
    """Nobody may pass for the agent."""
    return fold(name) != fold(AGENT.name) and not await sql.fetchval(
        "SELECT 1 FROM people WHERE folded_name = $1", fold(name)
    )


async def add(tx: Transaction, name: str, password_hash: str | None, *, first_only: bool = False) -> Person:
    """The first account is the administrator."""
    name = name.strip()
    if not 0 < len(name) <= 60 or not name.isprintable():
        raise Refusal("invalid", "A name needs 1 to 60 printable characters.")
    await lock(tx.sql)
    first = not await anyone(tx.sql)
    if first_only and not first:
        raise Refusal("conflict", "This link has been used. Sign in instead.")
    if not await is_free(tx.sql, name):
        raise Refusal("conflict", f"Someone is already named {name!r}. Choose another name.")
    person, project = Person(str(uuid4()), name), uuid4()
    await tx.sql.execute(
        "INSERT INTO people VALUES ($1, $2, $3, $4, $5, $6)",
        *(person.id, name, fold(name), password_hash, first, project),
    )
    await tx.open(f"person:{person.id}", create=True)
    await create_project(tx, project, "Personal", person, private=True)
    return person


async def admit(sql: Sql, by: Person | None, ids: list[str]) -> None:
    """Lets in those of these people who wait after a restore."""
    for (name,) in await sql.fetch(
        "UPDATE people SET waiting = false WHERE id = ANY($1) AND waiting RETURNING name", ids
    ):
        await audit.record(sql, by, "account.admitted", name)


async def why_shut_out(sql: Sql, person: str) -> Refusal:
    [(disabled, waiting)] = await sql.fetch("SELECT disabled, waiting FROM people WHERE id = $1", person)
    if disabled:
        return Refusal("forbidden", "This account is disabled. Ask an administrator to enable it.")
    if waiting:
        return Refusal(
            "forbidden", "The server was restored from a backup. Ask an administrator to let you in again."
        )
    return Refusal("forbidden", "Single sign-on has to confirm this account. Sign in through it first.")


async def has_password(sql: Pool, person: Person) -> bool:
    return bool(await sql.fetchval("SELECT password IS NOT NULL FROM people WHERE id = $1", person.id))


async def set_password(sql: Sql, person: str, password_hash: str) -> None:
    await sql.execute("UPDATE people SET password = $2 WHERE id = $1", person, password_hash)


async def check_password(sql: Pool, name: str, password: str) -> UUID | None:
    row = await sql.fetchrow("SELECT id, password FROM people WHERE folded_name = $1", fold(name))

    def verify() -> UUID | None:
        if row is None or row[1] is None:
            _hasher.hash(password)  # takes as long as a check, so the time does not tell who has an account
            return None
        try:
            _hasher.verify(row[1], password)
        except VerifyMismatchError:
            return None
        id: UUID = row[0]
        return id

    return await asyncio.get_running_loop().run_in_executor(_hashing, verify)
