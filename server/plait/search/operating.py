"""What an operator can ask of search: how it is, and to build its index again."""

import asyncio
import time
from collections.abc import Callable

from plait.embedded.errors import SetupError
from plait.node import Node, running
from plait.search import indexer, service
from plait_search import index
from plait_search.meili import MeiliError
from plait_sync.problems import Refusal

_PATIENCE_SECONDS = 5
_REPORT_SECONDS = 5


async def status(node: Node) -> tuple[bool, str]:
    """Whether all is well, and one line that says how search is."""
    if not node.config.search:
        return True, "Switched off by PLAIT_SEARCH."
    ((problem, meaning_problem),) = await node.engine.pool.fetch(
        "SELECT problem, meaning_problem FROM search_state"
    )
    try:
        meili, name, behind = await service.locate(node)
        size = await index.size(meili, name)
    except (Refusal, MeiliError) as error:
        return False, " ".join((problem or str(error)).split())
    words = problem or f"{size:,} passages{', and more to read' if behind else ''}."
    meaning = meaning_problem or node.config.embedding_model or "no embedding model is set."
    return not (problem or meaning_problem), f"{words} By meaning: {meaning}"


async def reindex(node: Node, say: Callable[[str], None]) -> None:
    """A running server does the work. With none, this process does."""
    if not node.config.search:
        raise SetupError("Search is switched off. Unset PLAIT_SEARCH.")
    pool = node.engine.pool
    async with pool.acquire() as sql, sql.transaction():
        await sql.execute("SELECT FROM search_state FOR UPDATE")
        await sql.execute("UPDATE search_sources SET mark = ''")
        await sql.execute("UPDATE search_state SET rebuild = $1", await index.begin(sql))
    well = said = time.monotonic()
    async with running(indexer.run(node)):
        while True:
            await asyncio.sleep(0.2)
            ((problem, is_done, unread, unsent),) = await pool.fetch(
                """SELECT problem, NOT behind AND (SELECT bool_and(ready) FROM search_indexes),
                    (SELECT count(*) FROM search_sources WHERE mark = ''),
                    (SELECT count(*) FROM passages
                    WHERE kind <> 'meaning' AND id > (SELECT min(through) FROM search_indexes))
                FROM search_state"""
            )
            if is_done and not unread and not unsent:
                return say(f"The index is rebuilt. {(await status(node))[1]}")
            now = time.monotonic()
            well = well if problem else now
            if now - well > _PATIENCE_SECONDS:
                raise SetupError(f"{problem} The server rebuilds the index once that is put right.")
            if now - said > _REPORT_SECONDS:
                said = now
                say(f"{unread:,} documents to read and {unsent:,} passages to index.")
