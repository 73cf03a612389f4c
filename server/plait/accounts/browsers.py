"""Who a request comes from, and the cookies that keep a browser signed in."""

import hmac
from typing import Any

from litestar import Request
from litestar.datastructures import Cookie

from plait.accounts import attempts, origins, people, tokens
from plait.accounts.tokens import Session
from plait.node import Node
from plait_sync.problems import Refusal

AnyRequest = Request[Any, Any, Any]

_KNOWN_COOKIE = "plait_known"
_LONGEST_SECONDS = 400 * 24 * 3600


def credential(request: AnyRequest, node: Node) -> str:
    return origins.credential(request.headers, node.config.url, writes=request.method not in ("GET", "HEAD"))


async def signed_in(request: AnyRequest, node: Node) -> Session:
    if request.route_handler.opt.get("takes_pass") and (key := request.query_params.get("pass")):
        session = await tokens.identify_pass(node.engine.pool, node.vault, key, node.config)
    else:
        session = await tokens.identify(node.engine.pool, credential(request, node), node.config)
    if session is None:
        raise Refusal("signed_out", "Sign in, or send an API token as `Authorization: Bearer TOKEN`.")
    return session


def refuse_other_sites(request: AnyRequest, node: Node) -> None:
    """For the routes that need no cookie: another site must not sign a browser in to an account of its choice."""
    if "origin" in request.headers:
        origins.check_origin(request.headers, node.config.url)


def cookie(request: AnyRequest, name: str, value: str, seconds: int = _LONGEST_SECONDS) -> Cookie:
    secure = request.headers.get("origin", "").startswith("https:")
    return Cookie(name, value=value, max_age=seconds, httponly=True, secure=secure, samesite="lax")


def _mark(node: Node, name: str) -> str:
    return node.vault.derive(f"browser of {people.fold(name)}").rstrip("=")


def source(request: AnyRequest, node: Node, name: str) -> str:
    """Whose attempts a password from this request counts among."""
    if hmac.compare_digest(request.cookies.get(_KNOWN_COOKIE, "").encode(), _mark(node, name).encode()):
        return attempts.KNOWN
    return attempts.source_of(request.client.host if request.client else "")


async def enter(request: AnyRequest, node: Node, person: str) -> tuple[Session, list[Cookie]]:
    """Starts a session. Whoever was signed in here is signed out, so their other tabs fall silent."""
    async with node.engine.transaction() as tx:
        token = (
            await tokens.issue(tx.sql, person, "session", request.headers.get("user-agent", "")[:300])
        ).token
        session = await tokens.identify(tx.sql, token, node.config)
        if session is None:
            raise await people.why_shut_out(tx.sql, person)
        await tokens.end_session(tx, request.cookies.get(origins.COOKIE, ""))
    known = cookie(request, _KNOWN_COOKIE, _mark(node, session.person.name))
    return session, [cookie(request, origins.COOKIE, token), known]
