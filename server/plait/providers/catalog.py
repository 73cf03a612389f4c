"""The providers and models that are configured, and which of them a chat uses."""

from uuid import UUID

import msgspec
from asyncpg import Record
from msgspec import Struct

from plait.config import Config
from plait.models.conversation import Dialect, Endpoint, ModelError
from plait.node import Node
from plait.providers.shape import Choices, Model
from plait_sync.database import Pool, Sql
from plait_sync.records import Records
from plait_sync.transaction import Transaction

ENVIRONMENT, LOCAL = "environment", "local"
AUTO = "auto"
QUERY = """SELECT choices, id, name, kind, url, sealed_key, models, created, (SELECT stamp FROM outside_settings)
FROM model_choices LEFT JOIN providers ON true"""


class Provider(Struct):
    id: str
    name: str
    kind: Dialect
    url: str
    sealed_key: bytes | None
    models: list[Model]


def id_of(model: Model) -> str:
    return f"{model.provider}/{model.name}"


class Catalog:
    def __init__(self, providers: list[Provider], choices: Choices, outside: UUID) -> None:
        self.outside = outside
        """The stamp of the outside tools' settings, read along so that an answer needs no query for it."""
        self.providers = {provider.id: provider for provider in providers}
        self.models = {id_of(model): model for provider in providers for model in provider.models}
        # A choice outlives its model, and counts again if the model returns.
        default, fallback, light = (
            id if id in self.models else None for id in (choices.default, choices.fallback, choices.light)
        )
        self.choices = Choices(default or next(iter(self.models), None), fallback, light)

    def candidates(self, choice: str | None, *, easy: bool = False) -> list[Model]:
        """The models to ask, in order. One that was chosen and then removed gives way to the default."""
        if choice == AUTO:
            first = [self.choices.light if easy else None, self.choices.default]
        else:
            first = [choice if choice in self.models else self.choices.default]
        return [self.models[id] for id in dict.fromkeys([*first, self.choices.fallback]) if id]

    def endpoint(self, node: Node, provider_id: str) -> Endpoint:
        provider = self.providers[provider_id]
        key: str | None = node.config.model_key if provider.id == ENVIRONMENT else ""
        if provider.sealed_key:
            key = node.vault.unseal(provider.sealed_key)
        if key is None:
            raise ModelError(
                "auth",
                f"The key for {provider.name} was stored under another secret. "
                "Bring back secret.key or PLAIT_SECRET_KEY, or enter the key again in Settings.",
            )
        return Endpoint(provider.kind, provider.url, key)


async def load(sql: Pool | Sql, config: Config) -> Catalog:
    return from_rows(await sql.fetch(QUERY), config)


def from_rows(rows: list[Record], config: Config) -> Catalog:
    providers = []
    if config.model_url and config.model:
        prices = config.model_input_price, config.model_output_price
        model = Model(ENVIRONMENT, "Environment", config.model, config.model_context, *prices)
        model.cached_price = config.model_cached_price
        providers.append(Provider(ENVIRONMENT, "Environment", "openai", config.model_url, None, [model]))
    for row in sorted(
        (row for row in rows if row["id"]), key=lambda row: (row["id"] == LOCAL, row["created"])
    ):
        models = msgspec.json.decode(row["models"], type=list[Model])
        for model in models:
            model.charges_for_caching = row["kind"] == "anthropic"
        providers.append(Provider(row["id"], row["name"], row["kind"], row["url"], row["sealed_key"], models))
    return Catalog(providers, msgspec.json.decode(rows[0]["choices"], type=Choices), rows[0]["stamp"])


async def put(tx: Transaction, provider: Provider) -> None:
    await tx.sql.execute(
        """INSERT INTO providers VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (id) DO UPDATE SET name = $2, kind = $3, url = $4, sealed_key = $5, models = $6""",
        *(provider.id, provider.name, provider.kind, provider.url, provider.sealed_key),
        msgspec.json.encode(provider.models).decode(),
    )


async def remove(tx: Transaction, id: str) -> None:
    await tx.sql.execute("DELETE FROM providers WHERE id = $1", id)


async def choose(tx: Transaction, choices: Choices) -> None:
    await tx.sql.execute("UPDATE model_choices SET choices = $1", msgspec.json.encode(choices).decode())


async def publish(tx: Transaction, config: Config) -> None:
    """Shows the catalog to devices, without addresses or keys."""
    site = await tx.open("site")
    catalog = await load(tx.sql, config)
    models: Records[Model] = Records(site, "models", Model)
    for id in models.all().keys() - catalog.models.keys():
        models.discard(id)
    for id, model in catalog.models.items():
        models[id] = model
    Records[Choices](site, "choices", Choices)["choices"] = catalog.choices
