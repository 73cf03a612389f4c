"""What administrators decide: who has an account and of what kind, and how people get one and sign in."""

from uuid import UUID

from litestar import delete, get, patch, post, put
from msgspec import Struct

from plait import rights
from plait.accounts import identities, invitations, people, tokens
from plait.accounts.browsers import AnyRequest
from plait.accounts.identities import Provider
from plait.accounts.routes import Line, Secret
from plait.accounts.tokens import Session
from plait.audit import log as audit
from plait.node import Node
from plait.projects.shape import Role
from plait_sync.problems import Refusal, not_found


class Standing(Struct):
    id: UUID
    name: str
    admin: bool
    disabled: bool
    seen: float | None
    """When a device or token that they still have was last used."""


class StandingChange(Struct, forbid_unknown_fields=True):
    admin: bool | None = None
    disabled: bool | None = None


class Waiting(Struct):
    id: UUID
    name: str
    roles: list[tuple[str, Role]]
    """In shared projects, by their names."""


class Admission(Struct):
    people: list[UUID]


class ShownIssuer(Struct):
    label: str
    issuer: str
    client_id: str


class IssuerSettings(Struct, forbid_unknown_fields=True):
    label: Line
    issuer: Line
    client_id: Line
    secret: Secret | None = None
    """None keeps the stored one, while the issuer stays the same. A public client has an empty one."""


class InvitingRule(Struct):
    anyone_invites: bool
    """Whether the invitations of people who are not administrators can make accounts."""


class SignInSettings(InvitingRule):
    provider: ShownIssuer | None
    redirect_uri: str


@get("/admin/people", summary="Everyone who has an account")
async def list_people(node: Node, session: Session) -> list[Standing]:
    await rights.require_administrator(node.engine.pool, session.person)
    rows = await node.engine.pool.fetch(
        """SELECT id, name, admin, disabled, (SELECT extract(epoch FROM max(used))::float FROM tokens WHERE person = p.id)
        FROM people p ORDER BY folded_name"""
    )
    return [Standing(*row) for row in rows]


@patch(
    "/admin/people/{id:uuid}",
    status_code=204,
    summary="Make or unmake an administrator; disable or enable an account",
)
async def change_standing(id: UUID, data: StandingChange, node: Node, session: Session) -> None:
    await rights.require_administrator(node.engine.pool, session.person)
    async with node.engine.transaction() as tx:
        # One change at a time, or two administrators could each unmake the other.
        await people.lock(tx.sql)
        await rights.require_administrator(tx.sql, session.person)
        name = await tx.sql.fetchval(
            "UPDATE people SET admin = coalesce($2, admin), disabled = coalesce($3, disabled) WHERE id = $1 RETURNING name",
            *(id, data.admin, data.disabled),
        )
        if name is None:
            raise not_found()
        by = session.person
        if data.admin is not None:
            await audit.record(
                tx.sql, by, "administrator.granted" if data.admin else "administrator.revoked", name
            )
        if data.disabled is not None:
            await audit.record(tx.sql, by, "account.disabled" if data.disabled else "account.enabled", name)
        if not await tx.sql.fetchval("SELECT EXISTS (SELECT FROM people WHERE admin AND NOT disabled)"):
            raise Refusal("conflict", "The site needs an administrator. Make someone else one first.")
        await invitations.drop_unbacked(tx.sql, str(id))
        if data.disabled:
            await tokens.revoke_all(tx, str(id))


@get("/admin/waiting", summary="Who waits to be let in after a restore")
async def list_waiting(node: Node, session: Session) -> list[Waiting]:
    await rights.require_administrator(node.engine.pool, session.person)
    rows = await node.engine.pool.fetch(
        """SELECT id, name, ARRAY(SELECT (j.name, role) FROM members m JOIN projects j ON j.id = m.project
            WHERE person = p.id AND NOT private ORDER BY j.name)
        FROM people p WHERE waiting AND NOT disabled ORDER BY folded_name"""
    )
    return [Waiting(*row) for row in rows]


@post("/admin/waiting", status_code=204, summary="Let people in after a restore")
async def admit_waiting(data: Admission, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await rights.require_administrator(tx.sql, session.person)
        await people.admit(tx.sql, session.person, [str(id) for id in data.people])


@get("/admin/sign-in", summary="Who may bring new people, and the OpenID Connect provider")
async def sign_in_settings(request: AnyRequest, node: Node, session: Session) -> SignInSettings:
    await rights.require_administrator(node.engine.pool, session.person)
    provider = await identities.provider(node)
    return SignInSettings(
        await node.engine.pool.fetchval("SELECT anyone_invites FROM sign_in_settings"),
        ShownIssuer(provider.label, provider.issuer, provider.client_id) if provider else None,
        identities.redirect_uri(node, request.headers["host"]),
    )


@put("/admin/inviting", status_code=204, summary="Choose who may bring new people")
async def set_inviting(data: InvitingRule, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await rights.require_administrator(tx.sql, session.person)
        await tx.sql.execute("UPDATE sign_in_settings SET anyone_invites = $1", data.anyone_invites)
        await audit.record(
            tx.sql,
            session.person,
            "sign_in.anyone_invites" if data.anyone_invites else "sign_in.administrators_invite",
        )
        await tx.sql.execute(
            "UPDATE invitations SET makes_account = false FROM people p WHERE p.id = maker AND NOT (admin OR $1)",
            data.anyone_invites,
        )


@put("/admin/oidc", status_code=204, summary="Set the OpenID Connect provider, once it has answered")
async def set_issuer(data: IssuerSettings, node: Node, session: Session) -> None:
    await rights.require_administrator(node.engine.pool, session.person)
    issuer, secret = data.issuer.strip(), data.secret
    if secret is None:
        stored = await identities.provider(node)
        # A stored secret must not be sent to an address that it was not entered for.
        if stored is None or stored.secret is None or stored.issuer != issuer:
            raise Refusal("invalid", "Enter the client secret for this address.")
        secret = stored.secret
    from plait.accounts import oidc

    provider = Provider(data.label.strip(), issuer, data.client_id.strip(), secret.strip())
    issuer = await oidc.issuer_of(provider)
    async with node.engine.transaction() as tx:
        await tx.sql.execute(
            "UPDATE sign_in_settings SET label = $1, issuer = $2, client_id = $3, sealed_secret = $4",
            *(provider.label, issuer, provider.client_id, node.vault.seal(secret.strip())),
        )
        await identities.forgive_strangers(tx.sql)
        await audit.record(tx.sql, session.person, "sign_in.provider_set", provider.label)


@delete("/admin/oidc", summary="Turn single sign-on off; the links between accounts are kept")
async def remove_issuer(node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await rights.require_administrator(tx.sql, session.person)
        await tx.sql.execute(
            "UPDATE sign_in_settings SET label = NULL, issuer = NULL, client_id = NULL, sealed_secret = NULL"
        )
        await identities.forgive_strangers(tx.sql)
        await audit.record(tx.sql, session.person, "sign_in.provider_removed")


ROUTES = [
    list_people,
    change_standing,
    list_waiting,
    admit_waiting,
    sign_in_settings,
    set_inviting,
    set_issuer,
    remove_issuer,
]
