"""The administrator's model settings. Keys go in here and never come out."""

from typing import Annotated
from uuid import UUID

from litestar import delete, get, post, put
from msgspec import Meta, Struct

from plait import rights
from plait.accounts.routes import Line
from plait.accounts.tokens import Session
from plait.audit import log as audit
from plait.models.conversation import Dialect, Endpoint, ListedModel, ModelError
from plait.node import Node
from plait.providers import catalog
from plait.providers.catalog import Catalog, Provider
from plait.providers.shape import Choices, Model
from plait_sync.problems import Refusal

DEFAULT_CONTEXT_WINDOW = 128_000

Price = Annotated[float, Meta(ge=0)]


class ShownProvider(Struct):
    id: str
    name: str
    kind: Dialect
    url: str
    has_key: bool
    managed: bool


class Connection(Struct, kw_only=True):
    kind: Dialect
    url: Annotated[str, Meta(max_length=2000)]
    key: Annotated[str, Meta(max_length=4000)] | None = None
    """None keeps the stored key."""


class ProviderTest(Connection):
    id: str | None = None


class ListedModels(Struct):
    models: list[ListedModel]


class ModelSettings(Struct):
    name: Line
    context_window: Annotated[int, Meta(ge=1000)] | None = None
    input_price: Price | None = None
    output_price: Price | None = None
    cached_price: Price | None = None


class ProviderSettings(Connection):
    name: Line
    models: Annotated[list[ModelSettings], Meta(max_length=1000)]


async def _catalog(node: Node, session: Session) -> Catalog:
    await rights.require_administrator(node.engine.pool, session.person)
    return await catalog.load(node.engine.pool, node.config)


def _endpoint(node: Node, known: Catalog, id: str | None, connection: Connection) -> Endpoint:
    url, key = connection.url.strip().rstrip("/"), (connection.key or "").strip()
    if not url.startswith(("http://", "https://")) or not url.isprintable():
        raise Refusal("invalid", "The address must start with http:// or https://.")
    if not (key.isascii() and key.isprintable()):
        raise Refusal("invalid", "The key has characters that no key has. Copy it again.")
    if connection.key is None and id in known.providers:
        stored = known.endpoint(node, id)
        # A stored key must not be sent to an address that it was not entered for.
        if stored.key and stored.url.rstrip("/") != url:
            raise Refusal("invalid", "The address has changed, so enter the key again.")
        key = stored.key
    return Endpoint(connection.kind, url, key)


@get("/providers", summary="List model providers")
async def list_providers(node: Node, session: Session) -> list[ShownProvider]:
    return [
        ShownProvider(
            p.id, p.name, p.kind, p.url, bool(p.sealed_key), p.id in (catalog.ENVIRONMENT, catalog.LOCAL)
        )
        for p in (await _catalog(node, session)).providers.values()
    ]


@post("/providers/test", status_code=200, summary="Try an address and key, and list its models")
async def test_provider(data: ProviderTest, node: Node, session: Session) -> ListedModels:
    known = await _catalog(node, session)
    try:
        return ListedModels(await node.gateway.list_models(_endpoint(node, known, data.id, data)))
    except ModelError as error:
        raise Refusal("invalid", error.message) from None


@put("/providers/{id:uuid}", status_code=204, summary="Add or change a provider")
async def put_provider(id: UUID, data: ProviderSettings, node: Node, session: Session) -> None:
    try:
        endpoint = _endpoint(node, await _catalog(node, session), str(id), data)
    except ModelError as error:
        raise Refusal("invalid", error.message) from None
    models = [
        Model(
            str(id),
            data.name,
            m.name,
            m.context_window or DEFAULT_CONTEXT_WINDOW,
            m.input_price,
            m.output_price,
            cached_price=m.cached_price,
        )
        for m in data.models
    ]
    sealed = node.vault.seal(endpoint.key) if endpoint.key else None
    async with node.engine.transaction() as tx:
        await catalog.put(tx, Provider(str(id), data.name, data.kind, endpoint.url, sealed, models))
        await audit.record(tx.sql, session.person, "provider.saved", data.name)
        await catalog.publish(tx, node.config)


@delete("/providers/{id:uuid}", summary="Remove a provider and its key")
async def delete_provider(id: UUID, node: Node, session: Session) -> None:
    provider = (await _catalog(node, session)).providers.get(str(id))
    async with node.engine.transaction() as tx:
        await catalog.remove(tx, str(id))
        if provider:
            await audit.record(tx.sql, session.person, "provider.removed", provider.name)
        await catalog.publish(tx, node.config)


@put("/choices", status_code=204, summary="Choose the default, fallback and light models")
async def put_choices(data: Choices, node: Node, session: Session) -> None:
    known = await _catalog(node, session)
    for id in (data.default, data.fallback, data.light):
        if id is not None and id not in known.models:
            raise Refusal("invalid", f"No model has the id {id!r}.")
    async with node.engine.transaction() as tx:
        await catalog.choose(tx, data)
        names = [known.models[id].name for id in (data.default, data.fallback, data.light) if id]
        await audit.record(tx.sql, session.person, "models.chosen", ", ".join(names))
        await catalog.publish(tx, node.config)


ROUTES = [list_providers, test_provider, put_provider, delete_provider, put_choices]
