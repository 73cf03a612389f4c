"""Sign-in, the first account, passwords, devices and API tokens."""

import hmac
from typing import Annotated
from uuid import UUID

from litestar import Response, delete, get, post, put
from msgspec import Meta, Struct

from plait.accounts import attempts, browsers, identities, origins, people, tokens
from plait.accounts.browsers import AnyRequest
from plait.accounts.tokens import NewToken, Session, SignedInDevice, Token
from plait.node import Node
from plait_sync.problems import Refusal

Line = Annotated[str, Meta(max_length=200, pattern=r"\A[^\x00-\x1f]+\Z")]
Secret = Annotated[str, Meta(max_length=1000)]


class SetupState(Struct):
    needed: bool


class Visitor(Struct):
    session: Session | None
    needs_setup: bool = False
    keeps_copies: bool = False
    """Whether its session was lost and not ended, as in a restore. The device may then hold what the server lacks."""


class SignIn(Struct):
    name: Line
    password: Secret


class FirstAccount(SignIn):
    token: str


class PasswordChange(Struct):
    password: Secret
    current: Secret = ""
    """Not needed by someone who has no password yet."""


class WaysIn(Struct):
    password: bool
    provider: str | None
    linked: bool


class TokenRequest(Struct):
    name: Line


def setup_token(node: Node) -> str:
    """Good only while nobody has an account."""
    return node.vault.derive("first account").rstrip("=")


@get("/setup", summary="Whether the first account is still to be made", security=[{}])
async def setup_state(node: Node) -> SetupState:
    return SetupState(not await people.anyone(node.engine.pool))


@post("/setup", summary="Make the first account, with the token of the printed link", security=[{}])
async def set_up(data: FirstAccount, request: AnyRequest, node: Node) -> Response[Session]:
    if not hmac.compare_digest(data.token.encode(), setup_token(node).encode()):
        raise Refusal(
            "forbidden", "This link is not valid. Use the one that the server printed when it started."
        )
    password = await people.hash_password(data.password)
    async with node.engine.transaction() as tx:
        person = await people.add(tx, data.name, password, first_only=True)
    session, cookies = await browsers.enter(request, node, person.id)
    return Response(session, cookies=cookies)


@get("/visitor", summary="Who is signed in, if anyone", security=[{}])
async def visitor(request: AnyRequest, node: Node) -> Visitor:
    pool, token = node.engine.pool, browsers.credential(request, node)
    if session := await tokens.identify(pool, token, node.config):
        return Visitor(session)
    return Visitor(
        None, not await people.anyone(pool), bool(token) and not await tokens.has_ended(pool, token)
    )


@get("/session", summary="Who is signed in")
async def current_session(session: Session) -> Session:
    return session


@post("/session", summary="Sign in with a password", security=[{}])
async def sign_in(data: SignIn, request: AnyRequest, node: Node) -> Response[Session]:
    browsers.refuse_other_sites(request, node)
    source = browsers.source(request, node, data.name)
    person = await attempts.check_password(node, data.name, data.password, source)
    if person is None:
        raise Refusal("signed_out", "The name or the password is wrong.")
    session, cookies = await browsers.enter(request, node, person)
    return Response(session, cookies=cookies)


@delete("/session", summary="Sign out")
async def sign_out(request: AnyRequest, node: Node, session: Session) -> Response[None]:
    async with node.engine.transaction() as tx:
        await tokens.revoke(tx, session.person.id, token=browsers.credential(request, node))
    return Response(None, cookies=[browsers.cookie(request, origins.COOKIE, "", 0)])


@get("/ways-in", summary="Whether you have a password, and an account at the site's provider")
async def ways_in(node: Node, session: Session) -> WaysIn:
    pool, provider = node.engine.pool, await identities.provider(node)
    return WaysIn(
        await people.has_password(pool, session.person),
        provider.label if provider else None,
        await identities.is_linked(pool, session.person),
    )


@put("/password", status_code=204, summary="Change the password, and sign other devices out")
async def change_password(data: PasswordChange, request: AnyRequest, node: Node, session: Session) -> None:
    person = session.person
    if await people.has_password(node.engine.pool, person) and not await attempts.check_password(
        node, person.name, data.current, attempts.KNOWN
    ):
        raise Refusal("forbidden", "The current password is wrong.")
    password = await people.hash_password(data.password)
    async with node.engine.transaction() as tx:
        await people.set_password(tx.sql, person.id, password)
        await tokens.end_sessions(tx, person.id, but=browsers.credential(request, node))


@get("/devices", summary="The browsers in which you are signed in")
async def list_devices(request: AnyRequest, node: Node, session: Session) -> list[SignedInDevice]:
    return await tokens.devices(node.engine.pool, session.person.id, browsers.credential(request, node))


@delete("/devices/{id:uuid}", summary="Sign a browser out, and close its socket")
async def sign_device_out(id: UUID, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await tokens.revoke(tx, session.person.id, id=id)


@get("/tokens", summary="List API tokens")
async def list_tokens(node: Node, session: Session) -> list[Token]:
    return await tokens.api_tokens(node.engine.pool, session.person.id)


@post("/tokens", summary="Make an API token, which is shown only here")
async def create_token(data: TokenRequest, node: Node, session: Session) -> NewToken:
    return await tokens.issue(node.engine.pool, session.person.id, "api", data.name)


@delete("/tokens/{id:uuid}", summary="Revoke an API token, and close its sockets")
async def revoke_token(id: UUID, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await tokens.revoke(tx, session.person.id, id=id)


ROUTES = [
    setup_state,
    set_up,
    visitor,
    current_session,
    sign_in,
    sign_out,
    ways_in,
    change_password,
    list_devices,
    sign_device_out,
    list_tokens,
    create_token,
    revoke_token,
]
