"""Makes versions of what people type, and removes blobs that nothing holds."""

import asyncio
from contextlib import suppress

from plait.files import tree, versions
from plait.node import Node
from plait_sync.database import UNAVAILABLE


async def run(node: Node) -> None:
    engine = node.engine
    while True:
        await asyncio.sleep(node.config.version_seconds)
        with suppress(*UNAVAILABLE):
            for (file,) in await engine.pool.fetch(
                "SELECT f.id FROM files f JOIN documents d ON d.id = 'file:' || f.id WHERE position <> compared"
            ):
                async with engine.transaction() as tx:
                    await versions.note_typing(tx, file)
                    position = tx.head(tree.doc_of(file)).position
                await engine.pool.execute("UPDATE files SET compared = $2 WHERE id = $1", file, position)
            await node.blobs.sweep(engine.pool)
