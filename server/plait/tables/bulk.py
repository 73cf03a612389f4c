"""Plans a change to every row that a condition matches."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

import msgspec

from plait.tables import limits, plans, spelling, values
from plait.tables.changes import Draft
from plait.tables.plans import CellChange, Misfit, TablePlan
from plait.tables.shape import ROW_ID, Column, Row, Table
from plait.tables.spelling import Habits
from plait_sync.problems import Refusal


class Assignment(NamedTuple):
    column: Column
    expression: str


class Bulk(NamedTuple):
    plan: TablePlan
    rows: dict[str, dict[str, str] | None]
    """The new values by row and column, or None for a row to delete."""


def query(where: str, assignments: list[Assignment]) -> str:
    """Each part has its own lines, so that a comment in one cannot swallow the rest."""
    computed = "".join(f", (\n{assignment.expression}\n)" for assignment in assignments)
    return f"SELECT {ROW_ID}{computed} FROM t WHERE (\n{where}\n)"


def plan(
    table: Table,
    path: str,
    assignments: list[Assignment],
    found: list[list[str | None]],
    people: Collection[str],
) -> Bulk:
    """Without assignments, the rows are deleted. `found` is what `query` gave."""
    by_id = {row.id: (number, row) for number, row in enumerate(table.rows, 1)}
    if any(id not in by_id or len(computed) != len(assignments) for id, *computed in found):
        raise Refusal("invalid", "Give a condition and expressions, not whole queries.")
    matched = [by_id[str(id)] for id, *_ in found]
    result = TablePlan(path)
    rows: dict[str, dict[str, str] | None] = {} if assignments else {row.id: None for _, row in matched}
    invalid, first = set(), table.columns[0].id if table.columns else ""
    for index, (column, _) in enumerate(assignments, 1):
        computed = [line[index] or "" for line in found]
        stored, fits = (
            spelling.respell(column, computed, Habits("."), people).stored,
            values.fitting(column, people),
        )
        for (number, row), value in zip(matched, computed, strict=True):
            before, after = row.cells.get(column.id, ""), stored.get(value, value)
            if _are_equal(column, before, after):
                continue
            limits.check_cell(after, f"A value of {column.name}")
            rows[row.id] = (rows.get(row.id) or {}) | {column.id: after}
            if len(result.changes) < plans.EXAMPLES * index // len(assignments) + (index == 1):
                result.changes.append(CellChange(row.cells.get(first, ""), column.name, before, after))
            if after and not fits(after):
                invalid.add(row.id)
                if len(result.misfits) < plans.EXAMPLES:
                    result.misfits.append(Misfit(number, column.name, after))
    if assignments:
        result.changed, result.invalid = len(rows), len(invalid)
    else:
        result.deleted = len(rows)
        result.changes = [
            CellChange(_summary(table, row), "", "", "") for _, row in matched[: plans.EXAMPLES]
        ]
    result.digest = digest(table, rows)
    return Bulk(result, rows)


def _are_equal(column: Column, before: str, after: str) -> bool:
    if column.type == "number" and values.is_number(before) and values.is_number(after):
        return Decimal(before) == Decimal(after)
    return before == after


def _summary(table: Table, row: Row) -> str:
    return ", ".join(filter(None, (row.cells.get(column.id) for column in table.columns)))


def _touched(table: Table, ids: Collection[str]) -> Iterable[Row]:
    return (row for row in table.rows if row.id in ids)


def digest(table: Table, rows: Mapping[str, dict[str, str] | None]) -> str:
    """Covers all that the touched rows hold, but not their order, nor any other row."""
    held = {row.id: {c: value for c, value in row.cells.items() if value} for row in _touched(table, rows)}
    types = {column.id: column.type for column in table.columns}
    return hashlib.sha256(msgspec.json.encode([types, held, rows], order="deterministic")).hexdigest()


def draft(table: Table, rows: Mapping[str, dict[str, str] | None]) -> Draft:
    result = Draft(table)
    for row in _touched(table, rows):
        if (cells := rows[row.id]) is None:
            result.delete_row(row)
        for column, value in (cells or {}).items():
            result.set(row, column, value)
    return result
