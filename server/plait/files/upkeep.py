"""Makes versions of what people type, and removes what nothing needs any more."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import structlog

from plait.blobs import sweeping
from plait.blobs.store import StoreError
from plait.files import retention, states, tree, versions
from plait.node import Node
from plait.projects import deleting
from plait.providers.shape import Retention
from plait.tables import forgetting
from plait_sync import log
from plait_sync.database import UNAVAILABLE, own_connection
from plait_sync.records import Records

# Cleaning reads whole tables, and nothing waits for it.
_ROUNDS_PER_CLEANING = 12

logger = structlog.get_logger()


@contextmanager
def _next_time_if_it_fails() -> Iterator[None]:
    try:
        yield
    except UNAVAILABLE:
        pass
    except StoreError as error:
        logger.warning("Unused blobs cannot be removed", cause=error.detail)
    except Exception:
        logger.exception("Upkeep of files failed")


async def run(node: Node) -> None:
    with _next_time_if_it_fails():
        async with node.engine.transaction() as tx:
            shown: Records[Retention] = Records(await tx.open("site"), "retention", Retention)
            shown["retention"] = Retention(node.config.trash_days, node.config.version_days)
    for round in count():
        await asyncio.sleep(node.config.version_seconds)
        with _next_time_if_it_fails():
            await note_typing(node)
            if round % _ROUNDS_PER_CLEANING == 0:
                await clean(node)


async def note_typing(node: Node) -> None:
    engine = node.engine
    for (file,) in await engine.pool.fetch(f"{versions.TYPED_IN} ORDER BY random()"):
        with _next_time_if_it_fails():
            async with engine.transaction() as tx:
                # Every node does this, each in its own order, and skips what another has done meanwhile.
                position = await tx.sql.fetchval(
                    """SELECT position FROM documents, files f
                    WHERE documents.id = $1 AND f.id = $2 AND position <> compared""",
                    *(tree.doc_of(file), file),
                )
                if position is None:
                    continue
                await versions.note_typing(tx, file)
                await forgetting.strip(tx, file)
                position = tx.head(tree.doc_of(file)).position
            await engine.pool.execute("UPDATE files SET compared = $2 WHERE id = $1", file, position)


async def clean(node: Node) -> None:
    """One node does it at a time, and none during a backup."""
    config, files, old_versions = node.config, 0, 0
    async with own_connection(node.engine.database_url) as sql:
        if not await sql.fetchval("SELECT pg_try_advisory_lock($1)", sweeping.LOCK):
            return
        if kept := timedelta(days=config.trash_days):
            for project, group in await retention.expired_trash(sql, kept):
                with _next_time_if_it_fails():
                    files += await retention.purge(node.engine, project, group, kept)
            for project in await deleting.expired(sql, kept):
                with _next_time_if_it_fails():
                    await deleting.purge(node.engine, project, kept)
        if kept := timedelta(days=config.version_days):
            old_versions = await retention.drop_versions(sql, kept)
        # A log holds deleted text. Only documents that have changed since the last time have one.
        for doc in await log.longer_than(node.engine.pool, 0, 0, None):
            with _next_time_if_it_fails():
                await log.compact(node.engine.pool, doc)
        await retention.drop_reads(sql)
        await states.drop_unused(sql)
        blobs = await sweeping.sweep(sql, node.blobs)
    if files or old_versions or blobs:
        logger.info("Removed what had expired", files=files, versions=old_versions, blobs=blobs)
