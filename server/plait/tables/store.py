"""Reads a table, and applies a plan to it, inside a transaction."""

from collections.abc import Mapping
from uuid import UUID

from plait.files import tree, writing
from plait.files.computing import compute
from plait.files.tree import File
from plait.files.versions import Author
from plait.tables import shape
from plait.tables.changes import Draft
from plait.tables.shape import Table
from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


def check_is_table(file: File) -> None:
    if file.kind != "table":
        raise Refusal(
            "invalid", f"{file.path} is not a table. A CSV or XLSX file becomes one by importing it."
        )


async def state_of(tx: Transaction, file: File) -> bytes:
    check_is_table(file)
    return (await tx.open(tree.doc_of(file.id))).get_update()


async def read(tx: Transaction, file: File) -> Table:
    return await compute(tx.sql, shape.of_state, await state_of(tx, file))


async def people(sql: Pool | Sql, project: UUID) -> set[str]:
    """Those whom a column of people can name."""
    rows = await sql.fetch(
        "SELECT name FROM members JOIN people ON id = person WHERE members.project = $1", project
    )
    return {name for (name,) in rows}


async def apply(
    tx: Transaction,
    file: File,
    draft: Draft,
    author: Author,
    expected: Mapping[str, Mapping[str, str] | None],
) -> int:
    """Writes a draft and reads it back. `expected` has values by row and column, or None for a row that is gone."""
    version = await writing.change_table(tx, file.id, draft.changes, author)
    if not await compute(tx.sql, _holds, await state_of(tx, file), expected):
        raise Refusal(
            "conflict", "The table did not read back as planned, so nothing was changed. Try again."
        )
    return version


def _holds(state: bytes, expected: Mapping[str, Mapping[str, str] | None]) -> bool:
    rows = {row.id: row.cells for row in shape.of_state(state).rows}

    def holds(id: str, cells: Mapping[str, str]) -> bool:
        row = rows.get(id, {})
        return list(cells.values()) == [row.get(column, "") for column in cells]

    return all(id not in rows if cells is None else holds(id, cells) for id, cells in expected.items())
