"""A workbook's cells as they are. markitdown goes through pandas, which rounds numbers and reads "007" as 7."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import repeat
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook

from plait.documents.formats import MAX_CHARACTERS

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_DECIMALS = re.compile(r"0\.(0+)(?![0E,])")


class Worksheet(NamedTuple):
    name: str
    hidden: bool
    rows: Iterator[list[str]]


def each(data: bytes, archive: ZipFile) -> Iterator[Worksheet]:
    values = load_workbook(BytesIO(data), read_only=True, data_only=True)
    # Formulas take a second pass, which a large export of data can do without.
    has_formulas = any(
        _FORMULA.search(archive.read(name)) for name in archive.namelist() if "sheets/" in name
    )
    formulas = load_workbook(BytesIO(data), read_only=True) if has_formulas else None
    for sheet in values.worksheets:
        twins = _cells(formulas[sheet.title]) if formulas else repeat(None)
        yield Worksheet(sheet.title, sheet.sheet_state != "visible", map(_row, _cells(sheet), twins))


def read(data: bytes, archive: ZipFile) -> Iterator[str]:
    for sheet in each(data, archive):
        rows, room = [], MAX_CHARACTERS
        for row in filter(None, sheet.rows):
            rows.append([" ".join(cell.split()).replace("|", r"\|") for cell in row])
            if (room := room - len(" | ".join(row))) < 0:
                break
        hidden = " (hidden)" if sheet.hidden else ""
        yield f"## {sheet.name}{hidden}\n\n{_table(rows) if rows else '(This sheet is empty.)'}"


def _cells(sheet: Any) -> Any:
    # Some programs record a size that leaves out most of the sheet.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _row(cells: Any, formulas: Any) -> list[str]:
    row = list(map(_shown, cells, formulas or cells))
    while row and not row[-1].strip():
        row.pop()
    return row


def _shown(cell: Any, formula: Any) -> str:
    value = cell.value
    # A workbook that no spreadsheet program has opened holds no results. "str" marks a result of empty text.
    if value is None and cell.data_type != "str":
        value = getattr(formula.value, "text", formula.value)
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float):
        return _number(value, cell.number_format)
    return str(value)


def _number(value: float, format: str) -> str:
    """Shows the zeros that its format adds, and never rounds."""
    if format.endswith("%"):
        return f"{value * 100:.15g}%"
    if set(format) == {"0"} and isinstance(value, int):
        return str(value).zfill(len(format))
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    if "e" not in text and (zeros := _DECIMALS.search(format)):
        whole, _, decimals = text.partition(".")
        return f"{whole}.{decimals.ljust(len(zeros[1]), '0')}"
    return text


def _table(rows: list[list[str]]) -> str:
    """A renderer drops cells beyond the first row's, and fills in those that a later row lacks."""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *rows[1:]])
