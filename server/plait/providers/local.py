"""Runs the built-in model for as long as no other is configured."""

import asyncio
from contextlib import suppress
from functools import partial

from platformdirs import user_cache_path

from plait.config import Config
from plait.embedded.local_model import LocalModel
from plait.embedded.progress import Progress
from plait.node import Node, running
from plait.providers import catalog
from plait.providers.catalog import LOCAL, Provider
from plait.providers.shape import LocalStatus, Model
from plait_sync.database import UNAVAILABLE
from plait_sync.records import Records

_NAME = "Built in"
_OTHERS = f"SELECT FROM providers WHERE id <> '{LOCAL}' AND models::text <> '[]'"


def _may_be_needed(config: Config) -> bool:
    return config.local_model and not (config.model_url and config.model)


async def prepare(node: Node) -> None:
    """Call it before any turn runs, so that a turn waits for the model instead of failing."""
    is_needed = _may_be_needed(node.config) and not await node.engine.pool.fetch(_OTHERS)
    await _record(node, Progress("starting", "") if is_needed else None)


async def run(node: Node) -> None:
    model = LocalModel(user_cache_path("plait"), node.data / "model")
    while _may_be_needed(node.config):
        await node.engine.lookout.until(f"SELECT WHERE NOT EXISTS ({_OTHERS})")
        async with running(model.run(partial(_report, node))):
            await node.engine.lookout.until(_OTHERS)
        await _record(node, None)


async def _report(node: Node, progress: Progress) -> None:
    size = f" {progress.done / 2**20:,.0f} of {progress.total / 2**20:,.0f} MB" if progress.total else ""
    print(
        " ".join(f"Local model {progress.name}: {progress.stage}{size}. {progress.message}".split()),
        flush=True,
    )
    await _record(node, progress)


async def _record(node: Node, progress: Progress | None) -> None:
    """While the model loads, its provider is there with no models."""
    while True:
        with suppress(*UNAVAILABLE):
            async with node.engine.transaction() as tx:
                status: Records[LocalStatus] = Records(await tx.open("site"), "local", LocalStatus)
                if progress is None:
                    status.discard("local")
                    await catalog.remove(tx, LOCAL)
                else:
                    p = progress
                    status["local"] = LocalStatus(p.stage, p.name, p.done, p.total, p.message)
                    models = [Model(LOCAL, _NAME, p.name, p.context_window, 0, 0, p.tools)] if p.url else []
                    await catalog.put(
                        tx, Provider(LOCAL, _NAME, "openai", p.url, node.vault.seal(p.key), models)
                    )
                await catalog.publish(tx, node.config)
            return
        await asyncio.sleep(1)
