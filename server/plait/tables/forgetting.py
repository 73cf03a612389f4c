"""Takes a deleted column's values out of the rows, once the history has forgotten them too.

Not sooner: an undo needs them, and rewriting a row brings it back if a device that is offline has deleted it.
"""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

import msgspec

from plait.files import tree, versions
from plait.files.computing import compute
from plait.tables import changes, shape
from plait_sync.database import Sql
from plait_sync.engine import Engine


async def due(sql: Sql, kept: timedelta) -> list[UUID]:
    rows = await sql.fetch(
        "SELECT DISTINCT file FROM hidden_columns WHERE since < now() - $1::interval", kept
    )
    return [file for (file,) in rows]


async def forget(engine: Engine, file: UUID, kept: timedelta) -> None:
    async with engine.transaction() as tx:
        await versions.note_typing(tx, file)
        columns = await tx.sql.fetch(
            "SELECT id FROM hidden_columns WHERE file = $1 AND since < now() - $2::interval", file, kept
        )
        doc = await tx.open(tree.doc_of(file))
        doc.apply_update(await compute(tx.sql, _without, doc.get_update(), {id for (id,) in columns}))
        await versions.note_typing(tx, file)


def _without(state: bytes, columns: Collection[str]) -> bytes:
    rows: dict[str, str | None] = {
        id: msgspec.json.encode(rest).decode()
        for id, packed in shape.maps_of(state)["rows"].items()
        if (rest := shape.unpacked(packed, columns)) != shape.unpacked(packed)
    }
    return changes.as_update(state, {"rows": rows})
