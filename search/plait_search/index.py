"""A Meilisearch index of the passages' words: keeping it level with them, replacing it, and asking it.

An index and its row hold the same random stamp, which changes with every write. If they differ, one of them was
lost or restored from a backup, and a new index is built.
"""

import asyncio
import secrets
from collections.abc import Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import msgspec
from asyncpg import Record

from plait_search import words
from plait_search.meili import SEARCH_SECONDS, Meili, Missing
from plait_search.passages import MEANING, Filter
from plait_sync import crash
from plait_sync.database import Pool, Sql

BATCH = 4000

_SETTINGS: dict[str, Any] = {
    "searchableAttributes": ["words"],
    "displayedAttributes": ["id"],
    "filterableAttributes": ["id", "project", "kind", "author", "hour"],
    "rankingRules": ["words", "typo", "is_name:desc", "exactness", "hour:desc", "id:desc"],
    "distinctAttribute": "thing",
}
# Meilisearch prefers a text that starts with the query, which in a set of words means nothing.
_FIRST_WORD = "0qz0"
_HOUR = 3600


class Proposed(NamedTuple):
    passages: list[int]
    total: int


async def begin(sql: Pool | Sql) -> str:
    """Asks for a new index. The present one answers until that has caught up."""
    name: str = await sql.fetchval(
        """WITH unfinished AS (DELETE FROM search_indexes WHERE NOT ready)
        INSERT INTO search_indexes (name) SELECT concat_ws('-', 'plait', site, $1::text) FROM search_state
        RETURNING name""",
        secrets.token_hex(4),
    )
    return name


async def advance(pool: Pool, meili: Meili) -> bool:
    """Brings the index in use up to date and a new one a step further. Returns whether there is more to do."""
    indexes = await pool.fetch("SELECT * FROM search_indexes ORDER BY ready DESC")
    for index in indexes:
        if not await _is_intact(pool, meili, index):
            await pool.execute("DELETE FROM search_indexes WHERE name = $1", index["name"])
            return True
        through = await _write(pool, meili, index["name"], index["through"])
        while index["ready"] and through is not None:
            through = await _write(pool, meili, index["name"], through)
        if through is not None:
            return True
        if not index["ready"]:
            await _put_in_use(pool, meili, index["name"])
    if not indexes:
        await begin(pool)
    return not indexes


async def _is_intact(pool: Pool, meili: Meili, index: Record) -> bool:
    name = index["name"]
    if not index["stamp"]:
        await meili.change(lambda client: client.index(name).update_settings(_SETTINGS))
        await _stamped(pool, meili, name, 0, [])
        return True
    try:
        stamp = (await meili.call(lambda client: client.index(name).get_document("stamp"))).stamp
    except Missing:
        return False
    if stamp == index["next_stamp"] != index["stamp"]:
        await pool.execute("UPDATE search_indexes SET stamp = $2 WHERE name = $1", name, stamp)
    return stamp in (index["stamp"], index["next_stamp"])


async def _write(pool: Pool, meili: Meili, name: str, after: int) -> int | None:
    """Writes one batch. If more may follow, it returns the position reached."""
    rows = await pool.fetch(
        """(SELECT id, NULL AS removes, project, kind, thing, text, at, author, line FROM passages
            WHERE id > $1 AND kind <> $3 ORDER BY id LIMIT $2)
        UNION ALL (SELECT id, passage, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM passage_removals
            WHERE id > $1 ORDER BY id LIMIT $2)
        ORDER BY id LIMIT $2""",
        *(after, BATCH, MEANING),
    )
    if not rows:
        return None
    through: int = rows[-1]["id"]
    removed = [row["removes"] for row in rows if row["removes"]]
    documents = await asyncio.to_thread(lambda: [_document(row) for row in rows if not row["removes"]])
    await _stamped(pool, meili, name, through, documents, removed)
    if removed:
        await pool.execute(
            "DELETE FROM passage_removals WHERE id <= (SELECT min(through) FROM search_indexes)"
        )
    return through if len(rows) == BATCH else None


def _document(row: Record) -> dict[str, Any]:
    # A full stop between words keeps Meilisearch from storing every pair of them, which is most of its disk and time.
    document = {
        "id": row["id"],
        "words": ". ".join([_FIRST_WORD, *words.terms(row["text"])]),
        "project": row["project"],
        "kind": row["kind"],
        "author": row["author"].partition(" ")[0],
        "hour": int(row["at"] // _HOUR),
        "is_name": int(not row["line"]),
    }
    # A long text is proposed once. Most things are one passage, and so need no entry for that.
    return document | {"thing": row["thing"]} if row["line"] > 1 or len(row["text"]) > 1000 else document


async def _stamped(
    pool: Pool, meili: Meili, name: str, through: int, added: list[Any], removed: Sequence[int] = ()
) -> None:
    """The stamp is recorded as expected first, so that a crash in between does not pass for a restore."""
    stamp = secrets.token_hex(8)
    await pool.execute("UPDATE search_indexes SET next_stamp = $2 WHERE name = $1", name, stamp)
    if removed:
        await meili.change(
            lambda client: client.index(name).delete_documents(filter=f"id IN {list(removed)}")
        )
    documents = msgspec.json.encode([*added, {"id": "stamp", "stamp": stamp}])
    await meili.change(lambda client: client.index(name).add_documents_json(documents, "id"))
    crash.point("search.after_index")
    await pool.execute(
        "UPDATE search_indexes SET stamp = $2, through = $3 WHERE name = $1", name, stamp, through
    )


async def _put_in_use(pool: Pool, meili: Meili, name: str) -> None:
    if await pool.fetchval(
        """WITH new AS (UPDATE search_indexes SET ready = true WHERE name = $1 RETURNING name),
        old AS (DELETE FROM search_indexes WHERE ready AND EXISTS (SELECT FROM new))
        SELECT name FROM new""",
        name,
    ):
        site = name.rpartition("-")[0]
        listed: Any = await meili.call(lambda client: client.get_raw_indexes({"limit": 1000}))
        for index in listed["results"]:
            if index["uid"] != name and index["uid"].startswith(f"{site}-"):
                await meili.change(methodcaller("delete_index", index["uid"]))


async def propose(
    meili: Meili, name: str, queries: list[list[str]], within: Filter, limit: int, offset: int = 0
) -> list[Proposed]:
    """For each list of words, the passages that may have them all, the likeliest first."""
    conditions = [_one_of("project", within.projects)]
    if within.kinds:
        conditions.append(_one_of("kind", within.kinds))
    if within.author:
        conditions.append(_one_of("author", [within.author]))
    if within.since:
        conditions.append(f"hour >= {int(within.since // _HOUR)}")
    options = {"filter": conditions, "limit": limit, "offset": offset, "matchingStrategy": "all"}
    stems = [" ".join(map(words.stem, query)) for query in queries]
    results = await meili.call(
        lambda client: [client.index(name).search(text, options) for text in stems], SEARCH_SECONDS
    )
    return [Proposed([hit["id"] for hit in one["hits"]], one["estimatedTotalHits"]) for one in results]


async def size(meili: Meili, name: str) -> int:
    """How many passages it has. Its one other document is the stamp."""
    return (await meili.call(lambda client: client.index(name).get_stats())).number_of_documents - 1


def _one_of(field: str, values: Sequence[object]) -> str:
    """The values are ids and names from the code, never typed text."""
    return f"{field} IN [{', '.join(repr(str(value)) for value in values)}]"
