"""Signing in through OpenID Connect. The provider sends the browser back to a page, which posts the code here.

What a sign-in must remember in between is sealed in a cookie, so any node can finish it, and only in that browser.
"""

import hmac
import time
from typing import Annotated

import msgspec
from litestar import Response, delete, get, post
from msgspec import Meta, Struct

from plait.accounts import browsers, identities, invitations
from plait.accounts.browsers import AnyRequest
from plait.accounts.identities import Identity, Provider
from plait.accounts.routes import Secret
from plait.accounts.tokens import Session
from plait.node import Node
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

_COOKIE = "plait_oidc"
_SECONDS = 15 * 60


class SingleSignOn(Struct):
    label: str | None
    """The provider's name, if the site has one."""


class Departure(Struct, forbid_unknown_fields=True):
    invitation: Secret | None = None
    link: bool = False
    """Whether to tie the provider's account to the person who is signed in."""


class Destination(Struct):
    url: str


class Arrival(Struct):
    code: Annotated[str, Meta(max_length=10_000)]
    state: Secret


class _Flow(Struct):
    issuer: str
    state: str
    nonce: str
    verifier: str
    until: float
    invitation: str | None
    links: Person | None


async def _provider(node: Node) -> Provider:
    provider = await identities.provider(node)
    if provider is None:
        raise Refusal("conflict", "This server has no single sign-on. Sign in with a password.")
    return provider


@get("/oidc", summary="Whether there is single sign-on", security=[{}])
async def single_sign_on(node: Node) -> SingleSignOn:
    provider = await identities.provider(node)
    return SingleSignOn(provider.label if provider else None)


@post("/oidc/begin", status_code=200, summary="Where to send the browser to sign in", security=[{}])
async def begin(data: Departure, request: AnyRequest, node: Node) -> Response[Destination]:
    browsers.refuse_other_sites(request, node)
    links = (await browsers.signed_in(request, node)).person if data.link else None
    provider = await _provider(node)
    from plait.accounts import oidc

    made = await oidc.begin(provider, identities.redirect_uri(node, request.headers["host"]))
    secrets = made["state"], made["nonce"], made["code_verifier"]
    flow = _Flow(provider.issuer, *secrets, time.time() + _SECONDS, data.invitation, links)
    sealed = node.vault.seal(msgspec.json.encode(flow).decode()).decode()
    return Response(Destination(made["url"]), cookies=[browsers.cookie(request, _COOKIE, sealed, _SECONDS)])


def _flow(request: AnyRequest, node: Node, provider: Provider, state: str) -> _Flow:
    try:
        flow = msgspec.json.decode(
            node.vault.unseal(request.cookies.get(_COOKIE, "").encode()) or "", type=_Flow
        )
        if (
            hmac.compare_digest(flow.state.encode(), state.encode())
            and flow.until > time.time()
            and flow.issuer == provider.issuer
        ):
            return flow
    except msgspec.DecodeError:
        pass
    raise Refusal("invalid", "This sign-in took too long, or began in another browser. Start it again.")


async def _admit(tx: Transaction, identity: Identity, invitation: str | None) -> Person:
    known = await identities.owner(tx.sql, identity)
    if invitation is None:
        if known is None:
            raise Refusal(
                "signed_out",
                "No account here is linked to that one. "
                "Open an invitation, or sign in with a password and link it in Settings.",
            )
        return known
    person = known or await identities.add_person(tx, identity)
    newcomer = known is None
    await invitations.accept(
        tx, await invitations.find(tx.sql, invitation, newcomer=newcomer), person, newcomer=newcomer
    )
    return person


@post("/oidc/finish", status_code=200, summary="Sign in with the code that the provider gave", security=[{}])
async def finish(data: Arrival, request: AnyRequest, node: Node) -> Response[Session]:
    browsers.refuse_other_sites(request, node)
    provider = await _provider(node)
    flow = _flow(request, node, provider, data.state)
    if flow.links and (await browsers.signed_in(request, node)).person != flow.links:
        raise Refusal("conflict", "Someone else has signed in here since. Start again.")
    from plait.accounts import oidc

    back = identities.redirect_uri(node, request.headers["host"])
    identity = await oidc.finish(provider, back, data.code, nonce=flow.nonce, verifier=flow.verifier)
    async with node.engine.transaction() as tx:
        if flow.links:
            await identities.link(tx.sql, identity, flow.links)
        person = await _admit(tx, identity, flow.invitation)
        await identities.confirm(tx.sql, node, identity)
    spent = browsers.cookie(request, _COOKIE, "", 0)
    if flow.links:
        return Response(await browsers.signed_in(request, node), cookies=[spent])
    session, cookies = await browsers.enter(request, node, person.id)
    return Response(session, cookies=[*cookies, spent])


@delete("/oidc/link", summary="Stop signing in through the provider")
async def unlink(node: Node, session: Session) -> None:
    await identities.unlink(node.engine.pool, session.person)


ROUTES = [single_sign_on, begin, finish, unlink]
