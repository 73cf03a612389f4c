"""Pairing, a device's notifications, and sync in one round trip."""

from typing import Annotated
from uuid import UUID

from litestar import Response, delete, get, post, put
from msgspec import Meta, Struct

from plait.accounts import browsers, people, tokens
from plait.accounts.browsers import AnyRequest
from plait.accounts.tokens import Session
from plait.devices import services, subscriptions, wording
from plait.devices.subscriptions import PushWishes
from plait.host import Host
from plait.node import Node
from plait_bridge import exchange, pairing, web_push
from plait_bridge.apns import AppleDevice
from plait_bridge.web_push import Browser
from plait_sync.database import Pool, Sql
from plait_sync.frames import PROTOCOL, Person
from plait_sync.problems import Problem, Refusal


class Pairing(Struct):
    id: UUID
    link: str
    qr: list[str]
    """The link's QR code, row by row, with `1` for dark."""
    seconds: int


class PairingState(Struct):
    used: bool


class PairingCode(Struct):
    code: Annotated[str, Meta(max_length=100)]


class PairedApp(Struct):
    session: Session
    token: str
    media_pass: str


class PushState(Struct):
    web_key: str
    """The `applicationServerKey` that a browser subscribes with."""
    apns: bool
    wishes: PushWishes | None
    """None while this device gets no notifications."""


class PushSettings(Struct):
    target: Browser | AppleDevice
    wishes: PushWishes


async def _this_device(request: AnyRequest, node: Node) -> UUID:
    digest = tokens.digest(browsers.credential(request, node))
    id: UUID | None = await node.engine.pool.fetchval("SELECT id FROM tokens WHERE digest = $1", digest)
    if id is None:
        raise Refusal("signed_out", "This device was signed out.")
    return id


async def _owner(sql: Pool | Sql, device: UUID) -> Person:
    row = await sql.fetchrow(
        "SELECT p.id, p.name FROM tokens t JOIN people p ON p.id = person WHERE t.id = $1", device
    )
    if row is None:
        raise Refusal("not_found", "The device that showed this code was signed out.")
    return Person(str(row["id"]), row["name"])


@post("/pairings", summary="Make a code that signs one more device in, in place of this device's last")
async def begin_pairing(request: AnyRequest, node: Node, session: Session) -> Pairing:
    code = await pairing.issue(node.engine.pool, await _this_device(request, node))
    server = (node.config.url or f"http://{request.headers['host']}").rstrip("/")
    # A fragment reaches no log.
    link = f"{server}/pair#{code.text}"
    return Pairing(code.id, link, pairing.qr_rows(link), pairing.SECONDS)


@get("/pairings/{id:uuid}", summary="Whether this device's code has been used")
async def pairing_state(id: UUID, request: AnyRequest, node: Node, session: Session) -> PairingState:
    return PairingState(await pairing.is_used(node.engine.pool, await _this_device(request, node), id))


@delete("/pairings/{id:uuid}", summary="End this device's code")
async def end_pairing(id: UUID, request: AnyRequest, node: Node, session: Session) -> None:
    await pairing.withdraw(node.engine.pool, await _this_device(request, node), id)


@post("/pairings/read", status_code=200, summary="Whose account a code signs in to", security=[{}])
async def read_pairing(data: PairingCode, node: Node) -> Person:
    return await _owner(node.engine.pool, await pairing.maker_of(node.engine.pool, data.code))


@post("/pairings/browser", summary="Sign this browser in with a code", security=[{}])
async def pair_browser(data: PairingCode, request: AnyRequest, node: Node) -> Response[Session]:
    browsers.refuse_other_sites(request, node)
    async with node.engine.transaction() as tx:
        person = await _owner(tx.sql, await pairing.redeem(tx.sql, data.code))
    session, cookies = await browsers.enter(request, node, person.id)
    return Response(session, cookies=cookies)


@post("/pairings/app", summary="Trade a code for a device's token", security=[{}])
async def pair_app(data: PairingCode, request: AnyRequest, node: Node) -> PairedApp:
    async with node.engine.transaction() as tx:
        person = await _owner(tx.sql, await pairing.redeem(tx.sql, data.code))
        name = f"PlaitApp {request.headers.get('user-agent', '')[:300]}"
        issued = await tokens.issue(tx.sql, person.id, "session", name)
        session = await tokens.identify(tx.sql, issued.token, node.config)
        if session is None:
            raise await people.why_shut_out(tx.sql, person.id)
    return PairedApp(session, issued.token, tokens.media_pass(node.vault, issued.id))


@get("/push", summary="Which notifications this device gets")
async def push_state(request: AnyRequest, node: Node, session: Session) -> PushState:
    subscription = await subscriptions.load(node, await _this_device(request, node))
    has_apns = services.apns(node.config) is not None
    return PushState(
        services.web_push(node).public_key, has_apns, subscription.wishes if subscription else None
    )


@put("/push", status_code=204, summary="Send this device notifications")
async def subscribe(data: PushSettings, request: AnyRequest, node: Node, session: Session) -> None:
    if isinstance(data.target, Browser):
        from plait.outside import guard

        web_push.check(data.target)
        try:
            guard.parse(data.target.endpoint)
        except guard.Refused as error:
            raise Refusal("invalid", str(error)) from None
    elif services.apns(node.config) is None:
        raise Refusal("conflict", "This server has no key for Apple's push service. Set PLAIT_APNS_KEY.")
    await subscriptions.save(node, await _this_device(request, node), data.target, data.wishes)


@delete("/push", summary="Send this device no more notifications")
async def unsubscribe(request: AnyRequest, node: Node, session: Session) -> None:
    await subscriptions.remove(node.engine.pool, await _this_device(request, node))


@post("/push/trial", status_code=204, summary="Send this device a notification now")
async def send_trial(request: AnyRequest, node: Node, session: Session) -> None:
    to = await subscriptions.load(node, await _this_device(request, node))
    if to is None:
        raise Refusal("conflict", "Notifications are off on this device. Turn them on first.")
    outcome = await services.send(node, to, wording.trial(to.wishes))
    if outcome.kind != "sent":
        raise Refusal("unavailable", outcome.reason, retry=outcome.kind == "busy")


@post(
    "/sync",
    status_code=200,
    request_max_body_size=exchange.MAX_REQUEST_BYTES,
    summary="Send an outbox and get what changed, in the frames of the sync protocol",
)
async def sync_once(
    request: AnyRequest, node: Node, session: Session, protocol: int = PROTOCOL
) -> Response[bytes | Problem]:
    if protocol != PROTOCOL:
        problem = Problem("conflict", f"This server speaks protocol {PROTOCOL}. Update the app.", retry=False)
        return Response(problem, status_code=426)
    credential = browsers.credential(request, node)
    body = await exchange.exchange(node.engine, Host(node), session.person, credential, await request.body())
    return Response(body, media_type="application/vnd.msgpack")


ROUTES = [
    begin_pairing,
    pairing_state,
    end_pairing,
    read_pairing,
    pair_browser,
    pair_app,
    push_state,
    subscribe,
    unsubscribe,
    send_trial,
    sync_once,
]
