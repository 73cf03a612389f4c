"""XLSX, in and out. It runs as a child process, since a workbook is untrusted bytes and slow to write."""

import gc
import sys
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from io import BytesIO

import msgspec

from plait.documents import confinement
from plait.documents.containers import Allowance
from plait.documents.formats import Unreadable
from plait.tables import dates, delimited, shape, values
from plait.tables.layout import Line, Sheet
from plait.tables.shape import Column
from plait_sync.problems import Refusal

# What a spreadsheet keeps of a number, and the years that it has dates for.
_DIGITS, _YEARS = 15, range(1901, 9999)


def _read(data: bytes, wanted: str) -> Sheet:
    from plait.documents import sheets

    book = list(sheets.each(data, Allowance().open(data, 0)))
    names = [sheet.name for sheet in book if not sheet.hidden]
    for sheet in book:
        if shape.fold(sheet.name) == shape.fold(wanted) if wanted else not sheet.hidden:
            result = Sheet.of(
                Line(n, list(map(delimited.tidied, row))) for n, row in enumerate(sheet.rows, 1)
            )
            if result.lines or wanted:
                result.name, result.names = sheet.name, names
                result.numerals = frozenset(sheet.numerals)
                return result
    if wanted:
        raise Refusal("invalid", f"The workbook has no sheet {wanted!r}. It has: {', '.join(names)}.")
    return Sheet([])


def _write(state: bytes) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    table, out = shape.of_state(state), BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True, "num_format": "@"})
        shown_as = cache(lambda code: book.add_format({"num_format": code}))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(table.columns), 20)
        for x, column in enumerate(table.columns):
            sheet.write_string(0, x, column.name, bold)
        cells = [
            (column.id, cache(partial(_cell, column, values.fitting(column)))) for column in table.columns
        ]
        writers = {str: sheet.write_string, float: sheet.write_number, bool: sheet.write_boolean}
        for y, row in enumerate(table.rows, 1):
            for x, (id, cell) in enumerate(cells):
                if stored := row.cells.get(id):
                    value, code = cell(stored)
                    if writers[type(value)](y, x, value, shown_as(code)):
                        name = table.columns[x].name
                        raise Refusal("too_large", f"Row {y} of {name!r} is too long for XLSX. Export CSV.")
    return out.getvalue()


def _cell(column: Column, fits: Callable[[str], object], value: str) -> tuple[str | float | bool, str]:
    """With its format. Text is a string cell in the text format, so it stays text even when someone edits it."""
    kind = column.type if fits(value) else "text"
    if kind == "number" and len(value.lstrip("-0.").replace(".", "")) <= _DIGITS:
        code = f"0.{'0' * len(value.partition('.')[2])}".rstrip(".")
        if column.unit == "%":
            return float(Decimal(value) / 100), f"{code}%"
        return float(value), '{} "{}"'.format(
            code, column.unit[:20].replace('"', "")
        ) if column.unit else code
    if kind == "checkbox":
        return value == "true", "General"
    if kind == "date" and int(value[:4]) in _YEARS:
        return dates.serial(datetime.fromisoformat(value)), "yyyy-mm-dd"
    if kind == "datetime" and int(value[:4]) in _YEARS:
        return dates.serial(
            datetime.fromisoformat(value).astimezone(values.zone_of(column))
        ), "yyyy-mm-dd hh:mm:ss"
    return value, "@"


def _answer(data: bytes) -> object:
    try:
        return _write(data) if sys.argv[1] == "write" else _read(data, sys.argv[2])
    except Refusal as refusal:
        return [refusal.code, refusal.message]
    except Unreadable as error:
        return ["invalid", f"The workbook cannot be read. {error}"]


if __name__ == "__main__":
    # Few of the many objects are garbage, and looking for it would take a fifth of the time.
    gc.set_threshold(100_000)
    confinement.serve(lambda data: msgspec.msgpack.encode(_answer(data)))
