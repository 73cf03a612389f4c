"""The doctor's checks of what the agent needs: its models and its sandbox."""

import asyncio

from plait.config import Config
from plait.models.conversation import Endpoint, ModelError
from plait.models.gateway import Gateway
from plait.operating.findings import Finding, Grade
from plait.providers import catalog
from plait.providers.catalog import ENVIRONMENT, LOCAL, Provider
from plait.sandbox.cache import Cache
from plait.sandbox.job import Limits
from plait.sandbox.runner import Sandbox
from plait.vault import Vault
from plait_sync.database import Pool


async def models(pool: Pool, config: Config, vault: Vault | None) -> list[Finding]:
    """Asks each provider for its list, which costs nothing."""
    providers = [each for each in (await catalog.load(pool, config)).providers.values() if each.id != LOCAL]
    if not providers:
        if config.local_model:
            return [Finding("ok", "models", "None is configured, so the built-in one is used")]
        return [Finding("warning", "models", "There is none. Add one in Settings, or set PLAIT_MODEL_URL.")]
    gateway = Gateway()

    async def ask(provider: Provider) -> Finding:
        key: str | None = config.model_key if provider.id == ENVIRONMENT else ""
        if provider.sealed_key:
            key = vault.unseal(provider.sealed_key) if vault else None
        if key is None:
            return Finding("fault", "models", f"The key for {provider.name} cannot be read. Enter it again.")
        try:
            await gateway.list_models(Endpoint(provider.kind, provider.url, key))
        except ModelError as error:
            return Finding("warning", "models", f"{provider.name} does not list its models. {error}")
        return Finding("ok", "models", f"{provider.name} answers")

    try:
        return await asyncio.gather(*map(ask, providers))
    finally:
        await gateway.close()


async def sandbox(config: Config) -> Finding:
    cache = Cache()
    if config.sandbox == "auto" and not cache.find_bubblewrap():
        return Finding(
            "ok", "sandbox", "It is chosen, and bubblewrap fetched, at the first script or document"
        )
    trial = Sandbox(cache, Limits(10, 2**28, 2**20), namespaces=config.sandbox == "auto")
    await trial.prepare(lambda _: None)
    if trial.is_full:
        return Finding("ok", "sandbox", "bubblewrap works")
    grade: Grade = "ok" if config.sandbox == "monty" else "warning"
    return Finding(
        grade,
        "sandbox",
        f"Scripts run in Monty, without libraries, and documents are read unconfined: {trial.lack}",
    )
