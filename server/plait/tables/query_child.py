"""Reads one `Query` from standard input and writes its `Result`. The table is `t`, and nothing else is in reach."""

import gc
import re
from functools import partial

import duckdb
import msgspec
import numpy

from plait.documents import confinement
from plait.tables import shape, values
from plait.tables.querying import MEMORY_MEGABYTES, Query, Result
from plait.tables.shape import ROW_ID, Column, Table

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
_DECIMALS = re.compile(r"^-?[0-9]+\.([0-9]+)$", re.MULTILINE)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""').replace("\0", ""))


def _typed(column: Column, source: str, stored: list[str]) -> str:
    """Numbers are decimals, so they add up exactly. An empty cell, or a value that does not fit, is NULL."""
    if column.type not in values.PATTERNS:
        return f"nullif({source}::VARCHAR, '')"
    if column.type == "number":
        scale = max(map(len, _DECIMALS.findall("\n".join(stored))), default=0)
        type = f"DECIMAL(38, {min(scale, values.MAX_DECIMALS)})"
    else:
        type = _TYPES[column.type]
    fits = f"regexp_full_match({source}::VARCHAR, '{values.PATTERNS[column.type]}')"
    return f"CASE WHEN {fits} THEN TRY_CAST({source} AS {type}) END"


def _needed(table: Table, sql: str) -> list[Column]:
    """The columns that a query names, if it is so plain that it can reach no other. Otherwise all."""
    sql = sql.lower().replace('""', '"').replace("(*)", "")
    is_plain = re.fullmatch(
        r"\s*select\b[^*#]*\bfrom\s+t(?:\s+(?:where|group|order|limit)\b[^*#]*)?[\s;]*", sql
    ) and re.findall(r"\b(?:from|join|t|columns|table)\b", sql) == ["from", "t"]
    return [column for column in table.columns if not is_plain or column.name.lower() in sql]


def _load(database: duckdb.DuckDBPyConnection, table: Table, columns: list[Column]) -> dict[str, str]:
    """Returns how to count each typed column's misfits."""
    arrays = {"id": numpy.array([row.id for row in table.rows], dtype=object)}
    selected, misfits = [f"id::VARCHAR AS {ROW_ID}"], {}
    for index, column in enumerate(columns):
        source, stored = f"c{index}", table.values(column)
        arrays[source] = numpy.array(stored, dtype=object)
        typed = _typed(column, f"stored.{source}", stored)
        selected.append(f"{typed} AS {_quoted(column.name)}")
        if column.type in values.PATTERNS:
            misfits[column.name] = (
                f"SELECT count(*) FROM stored WHERE {source}::VARCHAR <> '' AND {typed} IS NULL"
            )
    database.register("stored", arrays)
    database.execute(f"CREATE VIEW t AS SELECT {', '.join(selected)} FROM stored")
    return misfits


def _run(database: duckdb.DuckDBPyConnection, query: Query) -> Result:
    statements = database.extract_statements(query.sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        return Result("Give exactly one SELECT statement. A query cannot change anything.")
    table = shape.of_state(query.state)
    zones = (str(values.zone_of(column)) for column in table.columns if column.type == "datetime")
    result = Result(table_rows=len(table.rows), zone=query.zone or next(zones, "UTC"))
    counting = _load(database, table, _needed(table, query.sql))
    database.execute("SET TimeZone = ?", [result.zone])
    database.execute("SET lock_configuration = true")
    for name, counter in counting.items():
        is_read = name.lower() in query.sql.lower().replace('""', '"') or "*" in query.sql.replace("(*)", "")
        if is_read and (count := database.sql(counter).fetchall()[0][0]):
            result.misfits[name] = count
    relation = database.sql(statements[0])
    result.columns = relation.columns
    result.rows = list(map(list, relation.project("COLUMNS(*)::VARCHAR").limit(query.limit + 1).fetchall()))
    result.total = len(relation) if len(result.rows) > query.limit else len(result.rows)
    del result.rows[query.limit :]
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
