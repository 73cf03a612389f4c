"""Reads one `Query` from standard input and writes its `Result`. Nothing but its table is in reach."""

import gc
import re
from collections.abc import Callable
from functools import partial

import duckdb
import msgspec
import numpy

from plait.documents import confinement
from plait.tables import shape, values
from plait.tables.querying import MEMORY_MEGABYTES, Query, Result
from plait.tables.shape import ROW_ID, Column

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
    "memory_limit": f"{MEMORY_MEGABYTES}MB",
}
_TYPES = {"date": "DATE", "datetime": "TIMESTAMPTZ", "checkbox": "BOOLEAN"}
# What a value that does not fit could stand for, at either end.
_EXTREMES = {
    "number": ("-999999999999", "999999999999"),
    "date": ("1000-01-01", "9000-01-01"),
    "datetime": ("1000-01-01", "9000-01-01"),
    "checkbox": ("false", "true"),
}
_DECIMALS = re.compile(r"^-?[0-9]+\.([0-9]+)$", re.MULTILINE)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""').replace("\0", ""))


def _typed(column: Column, stored: list[str], extreme: int | None = None) -> str:
    """Numbers are decimals, so they add up exactly. An empty cell, or a value that does not fit, is NULL."""
    text = f"written.{_quoted(column.name)}"
    if column.type not in values.PATTERNS:
        return text
    if column.type == "number":
        scale = max(map(len, _DECIMALS.findall("\n".join(stored))), default=0)
        type = f"DECIMAL(38, {min(scale, values.MAX_DECIMALS)})"
    else:
        type = _TYPES[column.type]
    typed = f"CASE WHEN regexp_full_match({text}, '{values.PATTERNS[column.type]}') THEN TRY_CAST({text} AS {type}) END"
    if extreme is None:
        return typed
    return f"coalesce({typed}, CASE WHEN {text} IS NOT NULL THEN '{_EXTREMES[column.type][extreme]}'::{type} END)"


def _needed(sql: str) -> Callable[[Column], bool]:
    """The columns that a query names, if it is so plain that it can reach no other. Otherwise all."""
    sql = sql.lower().replace('""', '"').replace("(*)", "")
    is_plain = re.fullmatch(
        r"\s*select\b[^*#]*\bfrom\s+t(?:\s+(?:where|group|order|limit)\b[^*#]*)?[\s;]*", sql
    ) and re.findall(r"\b(?:from|join|t|columns|table)\b", sql) == ["from", "t"]
    # The first column of dates and times gives the time zone.
    return lambda column: not is_plain or column.name.lower() in sql or column.type == "datetime"


def _view(database: duckdb.DuckDBPyConnection, name: str, source: str, selected: dict[str, str]) -> None:
    listed = "".join(f", {sql} AS {_quoted(column)}" for column, sql in selected.items())
    database.execute(
        f"CREATE OR REPLACE VIEW {name} AS SELECT {ROW_ID}::VARCHAR AS {ROW_ID}{listed} FROM {source}"
    )


def _rows(relation: duckdb.DuckDBPyRelation, limit: int) -> list[tuple[str | None, ...]]:
    return relation.project("COLUMNS(*)::VARCHAR").limit(limit).fetchall()


def _run(database: duckdb.DuckDBPyConnection, query: Query) -> Result:
    statements = database.extract_statements(query.sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        return Result("Give exactly one SELECT statement. A query cannot change anything.")
    table = shape.read(shape.maps_of(query.state), _needed(query.sql))
    zones = (str(values.zone_of(column)) for column in table.columns if column.type == "datetime")
    result = Result(
        table_rows=len(table.rows), zone=query.zone or next(zones, "UTC"), disputed=table.disputed
    )
    columns = [(column, table.values(column)) for column in table.columns]
    arrays = {ROW_ID: [row.id for row in table.rows]} | {
        f"c{column.id}": stored for column, stored in columns
    }
    database.register("stored", {name: numpy.array(it, dtype=object) for name, it in arrays.items()})
    _view(database, "written", "stored", {c.name: f"nullif(stored.c{c.id}::VARCHAR, '')" for c, _ in columns})
    typed = {column.name: _typed(column, stored) for column, stored in columns}
    _view(database, "t", "written", typed)
    database.execute("SET TimeZone = ?", [result.zone])
    database.execute("SET lock_configuration = true")

    named, doubtful = query.sql.lower().replace('""', '"').replace("(*)", ""), set[str]()
    for column, _ in columns:
        if column.type in values.PATTERNS and (column.name.lower() in named or "*" in named):
            misfit = f"written.{_quoted(column.name)} IS NOT NULL AND {typed[column.name]} IS NULL"
            if ids := database.sql(f"SELECT {ROW_ID} FROM written WHERE {misfit}").fetchall():
                result.misfits[column.name] = len(ids)
                doubtful.update(id for (id,) in ids)

    relation = database.sql(statements[0])
    result.columns, rows = relation.columns, _rows(relation, query.limit + 1)
    result.total = len(relation) if len(rows) > query.limit else len(rows)
    for extreme in (0, 1) if query.firm and doubtful else ():
        _view(database, "t", "written", {c.name: _typed(c, stored, extreme) for c, stored in columns})
        same = set(_rows(database.sql(statements[0]), query.limit))
        rows = [row for row in rows if row[0] not in doubtful or row in same]
        result.spared = result.total - len(rows)
    result.rows = list(map(list, rows[: query.limit]))
    return result


def _answer(database: duckdb.DuckDBPyConnection, request: bytes) -> bytes:
    try:
        result = _run(database, msgspec.msgpack.decode(request, type=Query))
    except (duckdb.OutOfMemoryException, MemoryError):
        result = Result(f"The query needs over {MEMORY_MEGABYTES} MB of memory. Simplify it.")
    except duckdb.PermissionException:
        result = Result("A query can read only the table `t`: no files and no network.")
    except duckdb.BinderException as error:
        result = Result(f"{str(error)[:2000]}\nCall query_table without sql to see the columns.")
    except duckdb.Error as error:
        result = Result(str(error)[:2000])
    return msgspec.msgpack.encode(result)


if __name__ == "__main__":
    gc.disable()
    confinement.serve(partial(_answer, duckdb.connect(config=_SETTINGS)))
