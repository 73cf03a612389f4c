"""XLSX, in and out. It runs as a child process, since a workbook is untrusted bytes and slow to write."""

import gc
import sys
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from io import BytesIO
from typing import Any

import msgspec
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from plait.documents import confinement, sheets
from plait.documents.containers import Allowance
from plait.documents.formats import Unreadable
from plait.tables import delimited, shape, values
from plait.tables.layout import Line, Sheet
from plait.tables.shape import Column
from plait_sync.problems import Refusal

# What a spreadsheet keeps of a number, and the first year that it has dates for.
_DIGITS, _FIRST_YEAR = 15, 1901


def _read(data: bytes, wanted: str) -> Sheet:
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
    table, out = shape.of_state(state), BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True, "num_format": "@"})
        sheet.freeze_panes(1, 0)
        for x, column in enumerate(table.columns):
            sheet.set_column(x, x, 20)
            sheet.write_string(0, x, column.name, bold)
            write = _writer(book, sheet, column)
            for y, value in enumerate(table.values(column), 1):
                if value and write(y, x, value):
                    raise Refusal(
                        "too_large", f"Row {y} of {column.name!r} is too long for XLSX. Export CSV."
                    )
    return out.getvalue()


def _writer(book: Any, sheet: Any, column: Column) -> Callable[[int, int, str], int]:
    """Text is a string cell in the text format, so it stays text even when someone edits it."""
    fits, zone = values.fitting(column), values.zone_of(column)
    formats: dict[str, Any] = {}

    def shown_as(code: str) -> Any:
        return formats.get(code) or formats.setdefault(code, book.add_format({"num_format": code}))

    def write(y: int, x: int, value: str) -> Any:
        kind = column.type if fits(value) else "text"
        if kind == "number" and len(value.lstrip("-0.").replace(".", "")) <= _DIGITS:
            decimals = len(value.partition(".")[2])
            code = f"0.{'0' * decimals}" if decimals else "0"
            if column.unit == "%":
                return sheet.write_number(y, x, float(Decimal(value) / 100), shown_as(f"{code}%"))
            return sheet.write_number(y, x, float(value), shown_as(code))
        if kind == "checkbox":
            return sheet.write_boolean(y, x, value == "true")
        if kind == "date" and int(value[:4]) >= _FIRST_YEAR:
            return sheet.write_datetime(y, x, datetime.fromisoformat(value), shown_as("yyyy-mm-dd"))
        if kind == "datetime" and _FIRST_YEAR <= int(value[:4]) < datetime.max.year:  # noqa: DTZ901
            local = datetime.fromisoformat(value).astimezone(zone).replace(tzinfo=None)
            return sheet.write_datetime(y, x, local, shown_as("yyyy-mm-dd hh:mm:ss"))
        return sheet.write_string(y, x, value, shown_as("@"))

    return write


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
