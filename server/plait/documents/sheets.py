"""A workbook's cells as they are. markitdown goes through pandas, which rounds numbers and reads "007" as 7."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import cache
from io import BytesIO
from itertools import repeat
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook

from plait.documents.formats import MAX_CHARACTERS

_UNCOMPUTED = re.compile(rb"<(?:/(?:\w+:)?f>|(?:\w+:)?f(?: [^<>]*)?/>)(?!\s*<(?:\w+:)?v>[^<])")
_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*]')
# Postcodes and phone numbers, such as 00000-0000.
_is_mask = re.compile(r"[+(]?0+(?:[-() ]+0+)+").fullmatch
_DECIMALS = re.compile(r"0\.(0+)(?![0E,])")


class Worksheet(NamedTuple):
    name: str
    hidden: bool
    rows: Iterator[list[str]]
    numerals: set[str]
    """Of the rows read so far, the numbers with three decimals, which as text could pass for thousands."""


def each(data: bytes, archive: ZipFile) -> Iterator[Worksheet]:
    values = load_workbook(BytesIO(data), read_only=True, data_only=True)
    # Formulas take a second pass, which only those without a stored result need.
    has_formulas = any(
        _UNCOMPUTED.search(archive.read(name)) for name in archive.namelist() if "sheets/" in name
    )
    formulas = load_workbook(BytesIO(data), read_only=True) if has_formulas else None
    for sheet in values.worksheets:
        twins = _cells(formulas[sheet.title]) if formulas else repeat(None)
        numerals: set[str] = set()
        rows = map(_row, _cells(sheet), twins, repeat(numerals))
        yield Worksheet(sheet.title, sheet.sheet_state != "visible", rows, numerals)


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


def _row(cells: Any, formulas: Any, numerals: set[str]) -> list[str]:
    row = list(map(_shown, cells, formulas or cells, repeat(numerals)))
    while row and not row[-1].strip():
        row.pop()
    return row


def _shown(cell: Any, formula: Any, numerals: set[str]) -> str:
    value = cell.value
    if type(value) is str:
        return value
    # A workbook that no spreadsheet program has opened holds no results. "str" marks a result of empty text.
    if value is None and cell.data_type != "str":
        value = getattr(formula.value, "text", formula.value)
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float):
        text = _number(value, _positive(cell.number_format))
        if text.removesuffix("%")[-4:-3] == ".":
            numerals.add(text)
        return text
    return str(value)


@cache
def _positive(format: str) -> str:
    """A format's part for positive numbers, without its colours, padding and words."""
    bare = _LITERALS.sub(lambda it: text if (text := it[0].strip('"\\')) in "-+() " else "", format)
    return bare.partition(";")[0].strip()


def _number(value: float, format: str) -> str:
    """Shows the zeros that its format adds, and never rounds."""
    if "%" in format:
        return f"{value * 100:.15g}%"
    if set(format) == {"0"} and isinstance(value, int):
        return str(value).zfill(len(format))
    if _is_mask(format) and isinstance(value, int) and 0 <= value < 10 ** format.count("0"):
        digits = iter(str(value).zfill(format.count("0")))
        return "".join(next(digits) if mark == "0" else mark for mark in format)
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
