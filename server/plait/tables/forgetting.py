"""Takes a deleted column's values out of the rows, which every device gets. Earlier versions keep them."""

import secrets
from collections.abc import Collection
from typing import Any
from uuid import UUID

import msgspec
from pycrdt import Doc, Map, get_state

from plait.files import tree, versions
from plait.files.computing import compute
from plait.tables import changes, shape
from plait_sync.transaction import Transaction
from plait_sync.updates import decode_vector

# Of two values set at once, the higher client's stays. So a row that an offline device has deleted stays deleted.
_LOW_CLIENTS = range(1, 2**16)


async def strip(tx: Transaction, file: UUID) -> None:
    """Call it once the file's newest version is up to date. It does nothing to a text."""
    doc = await tx.open(tree.doc_of(file))
    fields = doc.get("columns", type=Map).to_py() or {}
    deleted = {key.removesuffix(".deleted") for key, it in fields.items() if it and key.endswith(".deleted")}
    if deleted and (update := await compute(tx.sql, _without, doc.get_update(), deleted)):
        doc.apply_update(update)
        await versions.note_typing(tx, file)


def _without(state: bytes, columns: Collection[str]) -> bytes | None:
    taken = decode_vector(get_state(state))
    fork: Doc[Any] = Doc(client_id=secrets.choice([id for id in _LOW_CLIENTS if id not in taken]))
    fork.apply_update(state)
    rows: dict[str, str | None] = {
        id: msgspec.json.encode(
            {column: it for column, it in cells.items() if column not in columns}
        ).decode()
        for id, packed in shape.maps_in(fork)["rows"].items()
        if not (cells := shape.unpacked(packed)).keys().isdisjoint(columns)
    }
    return changes.written_on(fork, {"rows": rows}) if rows else None
