"""Makes versions of what people type, and removes what nothing needs any more."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from plait.files import tree, versions
from plait.node import Node
from plait_sync.database import UNAVAILABLE

logger = structlog.get_logger()


@contextmanager
def _next_time_if_it_fails() -> Iterator[None]:
    try:
        yield
    except UNAVAILABLE:
        pass
    except Exception:
        logger.exception("Upkeep of files failed")


async def run(node: Node) -> None:
    engine = node.engine
    while True:
        await asyncio.sleep(node.config.version_seconds)
        with _next_time_if_it_fails():
            for (file,) in await engine.pool.fetch(
                "SELECT f.id FROM files f JOIN documents d ON d.id = 'file:' || f.id WHERE position <> compared"
            ):
                with _next_time_if_it_fails():
                    async with engine.transaction() as tx:
                        await versions.note_typing(tx, file)
                        position = tx.head(tree.doc_of(file)).position
                    await engine.pool.execute("UPDATE files SET compared = $2 WHERE id = $1", file, position)
            await engine.pool.execute("DELETE FROM file_reads WHERE used < now() - interval '90 days'")
            await node.blobs.sweep(engine.pool)
