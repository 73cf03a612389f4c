"""The agent's tools that answer questions about a table. They always work on all of its rows."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated
from uuid import uuid4

import msgspec
from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.tool import Arguments, Commit, Later, Outcome, Outside, tool
from plait.chats.shape import Change
from plait.files import paths, tree, writing
from plait.files.tree import File
from plait.tables import charts, duplicates, querying, shape, store, values
from plait.tables.querying import Query, Result
from plait.tables.shape import Column, Table
from plait.tables.tools import column_named

SHOWN_ROWS = 100
_SAMPLE_ROWS = 5
_SHOWN_GROUPS, _SHOWN_IN_GROUP = 50, 10

Zone = Annotated[str, Meta(description="The time zone that days are counted in, such as Europe/Berlin.")]


def checked(zone: str) -> str:
    return zone and values.zone_named(zone).key


def _line(cells: Sequence[str | None], mask: Callable[[str], str]) -> str:
    """Masked before it is escaped, which would disguise a secret."""
    return msgspec.json.encode([cell and mask(cell) for cell in cells]).decode()


def _scope(file: File, result: Result) -> list[str]:
    lines = [
        f"Computed over all {result.table_rows} rows of {places.link(file)}, in the time zone {result.zone}."
    ]
    lines += (
        f"{count} values of {name!r} do not fit its type, so they counted as empty. Tell the person. "
        "The table `written` has every value as text."
        for name, count in result.misfits.items()
    )
    if result.disputed:
        lines.append(
            f"{result.disputed} cells were given two values at once. The one that people see counted."
        )
    return lines


def _described(column: Column) -> str:
    detail = {"number": column.unit, "datetime": column.zone, "choice": ", ".join(column.options)}.get(
        column.type
    )
    return f"{column.name!r}: {column.type}{f' ({detail})' if detail else ''}"


class QueryTable(Arguments):
    path: Path
    sql: Annotated[
        str, Meta(max_length=20_000, description="Leave it out to see the columns and first rows.")
    ] = ""
    time_zone: Zone = ""


@tool("reads", untrusted=True, prepare=querying.prepare)
async def query_table(arguments: QueryTable, work: Work) -> Later:
    """Run one DuckDB SELECT on a table, named t, with its columns and the row id _row. Count, sum and group with this,
    never by reading rows. Empty cells are NULL, and numbers are exact decimals."""
    file = await places.existing(work.chat, arguments.path)
    state, zone = await store.state_of(work.chat.tx, file), checked(arguments.time_zone)

    async def query(outside: Outside) -> Outcome:
        sql, limit = (arguments.sql, SHOWN_ROWS) if arguments.sql.strip() else ("FROM t", _SAMPLE_ROWS)
        result = await querying.run(Query(state, sql, zone, limit))
        lines = _scope(file, result)
        if not arguments.sql.strip():
            table = await asyncio.to_thread(shape.of_state, state)
            views = ", ".join(repr(view.name) for view in table.views) or "none"
            lines += [*map(_described, table.columns), f"Saved views: {views}."]
        if result.total > len(result.rows):
            lines.append(
                f"Only the first {len(result.rows)} of {result.total} result rows follow. Say so if you show them."
            )
        else:
            lines.append(f"All {result.total} result rows follow.")
        lines.append(_line(result.columns, outside.mask))
        return Outcome("\n".join(lines + [_line(row, outside.mask) for row in result.rows]))

    return query


class ChartTable(Arguments):
    path: Path
    sql: Annotated[
        str, Meta(max_length=20_000, description="As in query_table. It gives labels, then values.")
    ]
    kind: charts.Kind
    title: Annotated[str, Meta(min_length=1, max_length=100)]
    time_zone: Zone = ""


@tool("changes", untrusted=True, prepare=querying.prepare)
async def chart_table(arguments: ChartTable, work: Work) -> Later:
    """Draw a query's result as a chart, which is shown in the chat and saved as a Mermaid file."""
    source = await places.existing(work.chat, arguments.path)
    state, zone = await store.state_of(work.chat.tx, source), checked(arguments.time_zone)

    async def draw(outside: Outside) -> Commit:
        result = await querying.run(Query(state, arguments.sql, zone, charts.MAX_POINTS))
        result.rows = [[cell and outside.mask(cell) for cell in row] for row in result.rows]
        chart, empty = charts.draw(arguments.kind, arguments.title, result)
        lines = _scope(source, result)
        if empty:
            lines.append(f"Not drawn, as they have no value: {', '.join(empty)}.")

        async def save(work: Work) -> Outcome:
            chat = work.chat
            path = await places.for_new(chat, paths.as_name(f"{arguments.title}.mmd"))
            await places.check_writable(chat, path)
            file = await tree.create(chat.tx, chat.head.project, uuid4(), path)
            written = await writing.write(chat.tx, file.id, chart, places.author(work, file.id))
            lines.append(f"Saved as {places.link(file)}. People see it in the chat, so do not copy it:")
            change = Change("created", file.path, file.id, [written.version])
            return Outcome("\n".join([*lines, f"```mermaid\n{chart}```"]), [change])

        return save

    return draw


class FindDuplicates(Arguments):
    path: Path
    columns: Annotated[
        list[str], Meta(min_length=1, description="Those that identify a row, such as a name.")
    ]


@tool("reads", untrusted=True)
async def find_duplicates(arguments: FindDuplicates, work: Work) -> Later:
    """List a table's rows that are alike in all the given columns, allowing for case, word order and typos.
    It merges nothing: the person decides."""
    file = await places.existing(work.chat, arguments.path)
    state = await store.state_of(work.chat.tx, file)

    async def find(outside: Outside) -> Outcome:
        table = await asyncio.to_thread(shape.of_state, state)
        return Outcome(await asyncio.to_thread(_duplicates, file, table, arguments.columns, outside.mask))

    return find


def _duplicates(file: File, table: Table, names: list[str], mask: Callable[[str], str]) -> str:
    columns = [column_named(table, name) for name in names]
    groups = duplicates.groups(table, columns)
    lines = [
        f"{len(groups)} groups of likely duplicates among all {len(table.rows)} rows of {places.link(file)}.",
        "Nothing was changed.",
    ]
    if len(groups) > _SHOWN_GROUPS:
        lines.append(f"Only the first {_SHOWN_GROUPS} follow. Say so.")
    for group in groups[:_SHOWN_GROUPS]:
        lines.append(f"{len(group)} rows{f', the first {_SHOWN_IN_GROUP}' * (len(group) > _SHOWN_IN_GROUP)}:")
        lines += [
            _line([row.id, *(row.cells.get(c.id) for c in columns)], mask) for row in group[:_SHOWN_IN_GROUP]
        ]
    return "\n".join(lines)
