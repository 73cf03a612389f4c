"""The agent's tools that make a table and edit a few of its cells or columns."""

import asyncio
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import NewPath, Path
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.shape import Change
from plait.files import tree
from plait.files.tree import File
from plait.tables import limits, shape, spelling, store, values
from plait.tables.changes import Draft
from plait.tables.plans import ColumnName
from plait.tables.shape import Column, ColumnType, Table
from plait.tables.spelling import Habits

MAX_ADDED_ROWS = 200
MAX_EDITED_CELLS = 50

Value = str | int | float | bool | None
Cells = dict[str, Value]
NewRows = Annotated[
    list[Cells],
    Meta(
        max_length=MAX_ADDED_ROWS,
        description="Values by column name. Dates as 2027-01-31 or 2027-01-31 14:30.",
    ),
]


class NewColumn(Arguments):
    name: ColumnName
    type: ColumnType | None = None
    options: Annotated[list[str], Meta(max_length=200, description="The choices to add.")] = []
    zone: Annotated[str, Meta(description="A datetime column's time zone.")] = ""


class ColumnEdit(NewColumn):
    rename_to: ColumnName = ""


def column_named(table: Table, name: str) -> Column:
    if column := table.named(name):
        return column
    raise ToolError(
        f"There is no column {name!r}. The columns are: {', '.join(c.name for c in table.columns)}."
    )


def _check_name(draft: Draft, name: str, own: Column | None = None) -> str:
    name = " ".join(name.split())
    taken = {shape.fold(column.name) for column in draft.columns if column is not own}
    if shape.fold(name) in {"", shape.ROW_ID, *taken}:
        raise ToolError(f"A column cannot be named {name!r}: the name is empty or taken.")
    return name


def _check_settings(wanted: NewColumn) -> None:
    if not all(map(spelling.is_option, wanted.options)):
        raise ToolError(f"A choice is one line of 1 to {limits.MAX_OPTION_CHARACTERS} characters.")
    values.zone_named(wanted.zone or "UTC")


def _add_column(draft: Draft, wanted: NewColumn) -> None:
    _check_settings(wanted)
    name, type = _check_name(draft, wanted.name), wanted.type or ("choice" if wanted.options else "text")
    draft.add_column(Column("", name, type, list(dict.fromkeys(wanted.options)), zone=wanted.zone or "UTC"))


def _stored(table: Table, cells: Mapping[str, Value], people: Collection[str]) -> dict[str, str]:
    stored = {}
    for name, value in cells.items():
        column = column_named(table, name)
        text = str(value).lower() if isinstance(value, bool) else "" if value is None else str(value).strip()
        text = f"{Decimal(text):f}" if isinstance(value, float) else text
        limits.check_cell(text, f"A value of {column.name}")
        respelled = spelling.respell(column, [text], Habits(), people)
        stored[column.id] = text = respelled.stored.get(text, text)
        if text and not values.fitting(column, people)(text):
            allowed = {"choice": column.options, "person": sorted(people)}.get(column.type)
            hint = f" It takes: {', '.join(allowed)}." if allowed else ""
            raise ToolError(
                f"{text[:80]!r} does not fit the {column.type} column {column.name!r}.{hint} Nothing was changed."
            )
    return stored


async def _save(work: Work, file: File, draft: Draft, rows: Mapping[str, dict[str, str]]) -> list[int]:
    return [await store.apply(work.chat.tx, file, draft, places.author(work, file.id), rows)]


class CreateTable(Arguments):
    path: NewPath
    columns: Annotated[list[NewColumn], Meta(min_length=1, max_length=limits.MAX_COLUMNS)]
    rows: NewRows = []


@tool("changes")
async def create_table(arguments: CreateTable, work: Work) -> Outcome:
    """Make a table: typed columns that people edit as a grid or a board. Its name needs no extension."""
    chat = work.chat
    await places.check_free(chat, path := await places.for_new(chat, arguments.path))
    file = await tree.create(chat.tx, chat.head.project, uuid4(), path, "table")
    draft, people = Draft(await store.read(chat.tx, file)), await store.people(chat.tx.sql, file.project)
    for column in arguments.columns:
        _add_column(draft, column)
    rows = [_stored(Table({}, draft.columns, [], []), row, people) for row in arguments.rows]
    versions = await _save(work, file, draft, dict(zip(draft.add_rows(rows), rows, strict=True)))
    return Outcome(
        f"Created {places.link(file)} with {len(rows)} rows.",
        [Change("created", file.path, file.id, versions)],
    )


class EditRows(Arguments):
    path: Path
    add: NewRows = []
    set: Annotated[dict[str, Cells], Meta(description="New values by _row and then by column name.")] = {}


@tool("changes")
async def edit_rows(arguments: EditRows, work: Work) -> Outcome:
    """Add rows to a table, or set up to 50 cells. query_table gives a row's _row. For more, use change_rows."""
    count = sum(map(len, arguments.set.values()))
    if not (arguments.add or count) or count > MAX_EDITED_CELLS:
        raise ToolError(
            f"Give rows to add, or 1 to {MAX_EDITED_CELLS} cells to set. change_rows changes more."
        )
    file = await places.writable(work.chat, arguments.path)
    table, people = await store.read(work.chat.tx, file), await store.people(work.chat.tx.sql, file.project)
    draft, rows = Draft(table), {row.id: row for row in table.rows}
    edited = {id: _stored(table, cells, people) for id, cells in arguments.set.items()}
    for id, cells in edited.items():
        if id not in rows:
            raise ToolError(f"There is no row {id!r}; someone may have deleted it. Nothing was changed.")
        for column, value in cells.items():
            draft.set(rows[id], column, value)
    added = [_stored(table, row, people) for row in arguments.add]
    ids = draft.add_rows(added)
    versions = await _save(work, file, draft, edited | dict(zip(ids, added, strict=True)))
    new = f" Added the rows {', '.join(ids)}." if ids else ""
    return Outcome(
        f"Set {count} cells in {places.link(file)}.{new}", [Change("edited", file.path, file.id, versions)]
    )


class EditColumns(Arguments):
    path: Path
    columns: Annotated[list[ColumnEdit], Meta(min_length=1, max_length=limits.MAX_COLUMNS)]


@tool("changes")
async def edit_columns(arguments: EditColumns, work: Work) -> Outcome:
    """Add a table's columns (give a new name), rename them, change their type or add choices. Values are kept.
    Tell the person which views the result names as affected."""
    file = await places.writable(work.chat, arguments.path)
    table = await store.read(work.chat.tx, file)
    draft, people = Draft(table), await store.people(work.chat.tx.sql, file.project)
    report = await asyncio.to_thread(
        lambda: [_edit_column(draft, edit, people) for edit in arguments.columns]
    )
    change = Change("edited", file.path, file.id, await _save(work, file, draft, {}))
    return Outcome("\n".join([f"Edited {places.link(file)}.", *report]), [change])


def _edit_column(draft: Draft, edit: ColumnEdit, people: Collection[str]) -> str:
    table = draft.table
    if not edit.rename_to and table.named(edit.name) is None:
        _add_column(draft, edit)
        return f"Added {edit.name!r}. Every grid view shows it."
    _check_settings(edit)
    column, said = column_named(table, edit.name), []
    if edit.rename_to:
        column.name = _check_name(draft, edit.rename_to, column)
        draft.describe(column, name=column.name)
        said.append(f"is now named {column.name!r}")
    if edit.zone:
        draft.describe(column, zone=edit.zone)
        said.append(f"shows times in {edit.zone}")
    if edit.options:
        draft.add_options(column, labels := list(dict.fromkeys(edit.options)))
        column.options = [*column.options, *labels]
        said.append(f"offers {', '.join(labels)}")
    if edit.type and edit.type != column.type:
        column.type = edit.type
        draft.describe(column, type=edit.type)
        fits = values.fitting(column, people)
        misfits = sum(not fits(value) for value in table.values(column) if value)
        said.append(f"is now of type {edit.type}; {misfits} values do not fit, and are kept and flagged")
    views = ", ".join(repr(view.name) for view in table.views if column.id in view.columns) or "none"
    return f"{edit.name!r} {' and '.join(said) or 'is unchanged'}. Views that filter, sort or group by it: {views}."
