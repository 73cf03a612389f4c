"""Sign-in, the first account, passwords and API tokens."""

import hmac
from typing import Annotated, Any
from uuid import UUID

from cachetools import TTLCache
from litestar import Request, Response, delete, get, post, put
from litestar.datastructures import Cookie
from msgspec import Meta, Struct

from plait.accounts import origins, people, tokens
from plait.accounts.tokens import NewToken, Session, Token
from plait.node import Node
from plait_sync.problems import Refusal

MAX_ATTEMPTS = 10
_COOKIE_SECONDS = 400 * 24 * 3600

Line = Annotated[str, Meta(max_length=200, pattern=r"\A[^\x00-\x1f]+\Z")]
Password = Annotated[str, Meta(max_length=1000)]

_attempts: TTLCache[tuple[str, str], int] = TTLCache(100_000, ttl=60)


class SetupState(Struct):
    needed: bool


class SignIn(Struct):
    name: Line
    password: Password


class FirstAccount(SignIn):
    token: str


class PasswordChange(Struct):
    current: Password
    password: Password


class TokenRequest(Struct):
    name: Line


def setup_token(node: Node) -> str:
    """Good only while nobody has an account."""
    return node.vault.derive("first account").rstrip("=")


def _credential(request: Request[Any, Any, Any], node: Node) -> str:
    return origins.credential(request.headers, node.config.url, writes=request.method not in ("GET", "HEAD"))


async def signed_in(request: Request[Any, Any, Any], node: Node) -> Session:
    session = await tokens.identify(node.engine.pool, _credential(request, node))
    if session is None:
        raise Refusal("signed_out", "Sign in, or send an API token as `Authorization: Bearer TOKEN`.")
    return session


async def _verified(request: Request[Any, Any, Any], node: Node, name: str, password: str) -> str | None:
    key = (people.fold(name), request.client.host if request.client else "")
    if _attempts.get(key, 0) >= MAX_ATTEMPTS:
        raise Refusal("too_fast", "Too many wrong passwords. Wait a minute and try again.", retry=True)
    _attempts[key] = _attempts.get(key, 0) + 1
    person = await people.check_password(node.engine.pool, name, password)
    if person is None:
        return None
    _attempts.pop(key, None)
    return str(person)


def _cookie(request: Request[Any, Any, Any], value: str, seconds: int) -> Cookie:
    secure = request.headers.get("origin", "").startswith("https:")
    return Cookie(origins.COOKIE, value=value, max_age=seconds, httponly=True, secure=secure, samesite="lax")


async def _new_session(request: Request[Any, Any, Any], node: Node, person: str) -> Response[Session]:
    token = (await tokens.issue(node.engine.pool, person, "session")).token
    session = await tokens.identify(node.engine.pool, token)
    assert session is not None
    return Response(session, cookies=[_cookie(request, token, _COOKIE_SECONDS)])


@get("/setup", summary="Whether the first account is still to be made", security=[{}])
async def setup_state(node: Node) -> SetupState:
    return SetupState(not await people.anyone(node.engine.pool))


@post("/setup", summary="Make the first account, with the token of the printed link", security=[{}])
async def set_up(data: FirstAccount, request: Request[Any, Any, Any], node: Node) -> Response[Session]:
    if not hmac.compare_digest(data.token.encode(), setup_token(node).encode()):
        raise Refusal(
            "forbidden", "This link is not valid. Use the one that the server printed when it started."
        )
    password = await people.hash_password(data.password)
    async with node.engine.transaction() as tx:
        person = await people.add(tx, data.name, password, first_only=True)
    return await _new_session(request, node, person.id)


@get("/session", summary="Who is signed in")
async def current_session(session: Session) -> Session:
    return session


@post("/session", summary="Sign in with a password", security=[{}])
async def sign_in(data: SignIn, request: Request[Any, Any, Any], node: Node) -> Response[Session]:
    if "origin" in request.headers:
        origins.check_origin(request.headers, node.config.url)
    person = await _verified(request, node, data.name, data.password)
    if person is None:
        raise Refusal("signed_out", "The name or the password is wrong.")
    return await _new_session(request, node, person)


@delete("/session", summary="Sign out")
async def sign_out(request: Request[Any, Any, Any], node: Node, session: Session) -> Response[None]:
    async with node.engine.transaction() as tx:
        await tokens.revoke(tx, session.person.id, token=_credential(request, node))
    return Response(None, cookies=[_cookie(request, "", 0)])


@put("/password", status_code=204, summary="Change the password, and sign other devices out")
async def change_password(
    data: PasswordChange, request: Request[Any, Any, Any], node: Node, session: Session
) -> None:
    if await _verified(request, node, session.person.name, data.current) is None:
        raise Refusal("forbidden", "The current password is wrong.")
    password = await people.hash_password(data.password)
    async with node.engine.transaction() as tx:
        await people.set_password(tx.sql, session.person.id, password)
        await tokens.end_sessions(tx, session.person.id, but=_credential(request, node))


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
    current_session,
    sign_in,
    sign_out,
    change_password,
    list_tokens,
    create_token,
    revoke_token,
]
