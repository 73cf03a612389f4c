"""Invitations: links that work once, until they expire, and while their maker could still make them."""

import secrets
from typing import NamedTuple
from uuid import UUID, uuid4

from msgspec import Struct

from plait import rights
from plait.accounts import tokens
from plait.audit import log as audit
from plait.projects import members
from plait.projects.shape import Role
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal, not_found
from plait_sync.transaction import Transaction

MAX_OPEN = 200

_OPEN = """SELECT i.id, p.id, p.name, i.project, role, note, makes_account, extract(epoch FROM expires)::float
    FROM invitations i JOIN people p ON p.id = maker WHERE expires > now() AND """


class Invitation(Struct):
    id: UUID
    maker: Person
    project: UUID | None
    """None invites to the site alone."""
    role: Role | None
    note: str
    makes_account: bool
    """Whether it also works for someone who has no account."""
    expires: float


class NewInvitation(Struct):
    invitation: Invitation
    token: str
    """The link is `/invite#TOKEN`."""


class Terms(NamedTuple):
    project: UUID | None
    role: Role | None
    note: str
    days: int


def _void() -> Refusal:
    return Refusal("not_found", "This invitation was used or revoked, or has expired. Ask for a new one.")


async def _select(sql: Pool | Sql, condition: str, *values: object) -> list[Invitation]:
    rows = await sql.fetch(f"{_OPEN} {condition} ORDER BY expires", *values)
    return [Invitation(id, Person(str(maker), name), *rest) for id, maker, name, *rest in rows]


async def create(tx: Transaction, maker: Person, terms: Terms) -> NewInvitation:
    sql, id, token = tx.sql, uuid4(), secrets.token_urlsafe(32)
    makes_account = await rights.require_to_invite(sql, maker, terms.project, terms.role)
    await sql.execute("DELETE FROM invitations WHERE maker = $1 AND expires < now()", maker.id)
    if await sql.fetchval("SELECT count(*) FROM invitations WHERE maker = $1", maker.id) >= MAX_OPEN:
        raise Refusal("too_large", f"You have {MAX_OPEN} open invitations. Revoke some first.")
    await sql.execute(
        "INSERT INTO invitations VALUES ($1, $2, $3, $4, $5, $6, $7, now() + make_interval(days => $8))",
        *(
            id,
            tokens.digest(token),
            maker.id,
            terms.project,
            terms.role,
            terms.note,
            makes_account,
            terms.days,
        ),
    )
    await audit.record(sql, maker, "invitation.created", terms.note, terms.role or "", project=terms.project)
    return NewInvitation((await _select(sql, "i.id = $1", id))[0], token)


async def listed(sql: Pool, person: Person, project: UUID | None) -> list[Invitation]:
    await rights.require_to_invite(sql, person, project, None)
    return await _select(sql, "i.project IS NOT DISTINCT FROM $1", project)


async def revoke(tx: Transaction, person: Person, id: UUID) -> None:
    found = await _select(tx.sql, "i.id = $1", id)
    if not found or not (found[0].project or await rights.is_administrator(tx.sql, person)):
        raise not_found()
    await rights.require_to_invite(tx.sql, person, found[0].project, None)
    await tx.sql.execute("DELETE FROM invitations WHERE id = $1", id)
    note, role, project = found[0].note, found[0].role, found[0].project
    await audit.record(tx.sql, person, "invitation.revoked", note, role or "", project=project)


async def _is_backed(sql: Sql, invitation: Invitation) -> bool:
    """Whether its maker could make it now. It loses the power to make an account if they have."""
    try:
        invitation.makes_account &= await rights.require_to_invite(
            sql, invitation.maker, invitation.project, invitation.role
        )
    except Refusal:
        return False
    return True


async def drop_unbacked(sql: Sql, maker: str, project: UUID | None = None) -> None:
    """After someone's rights shrink, so that a later promotion does not bring their old links back."""
    for invitation in await _select(
        sql, "maker = $1 AND ($2::uuid IS NULL OR i.project = $2)", maker, project
    ):
        if not await _is_backed(sql, invitation):
            await sql.execute("DELETE FROM invitations WHERE id = $1", invitation.id)
        elif not invitation.makes_account:
            await sql.execute("UPDATE invitations SET makes_account = false WHERE id = $1", invitation.id)


async def find(sql: Sql, token: str, *, newcomer: bool = False) -> Invitation:
    """Locks its project's members, so it stays good until the commit unless someone else uses it."""
    found = await _select(sql, "digest = $1", tokens.digest(token))
    if found and found[0].project:
        await members.lock(sql, found[0].project)
    if not found or not await _is_backed(sql, found[0]):
        raise _void()
    if newcomer and not found[0].makes_account:
        raise Refusal(
            "forbidden", "This invitation is for someone who has an account. Ask an administrator for one."
        )
    return found[0]


async def accept(tx: Transaction, invitation: Invitation, person: Person, *, newcomer: bool) -> None:
    """An invitation that would give the person nothing stays unused, and never lowers a role."""
    project, role = invitation.project, invitation.role
    gives = newcomer
    if project and role:
        held = await members.role_of(tx.sql, project, person)
        gives = held is None or not rights.at_least(held, role)
    if not gives:
        return
    if not await tx.sql.fetchval("DELETE FROM invitations WHERE id = $1 RETURNING 1", invitation.id):
        raise _void()
    await audit.record(tx.sql, person, "invitation.accepted", invitation.note, role or "", project=project)
    if project:
        await members.change_role(tx, invitation.maker, project, person, role)
