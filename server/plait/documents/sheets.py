"""A workbook's cells as they are. markitdown goes through pandas, which rounds numbers and reads "007" as 7."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import repeat
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from plait.documents.formats import MAX_CHARACTERS

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def read(data: bytes, archive: ZipFile) -> Iterator[str]:
    values = load_workbook(BytesIO(data), read_only=True, data_only=True)
    # Formulas take a second pass, which a large export of data can do without.
    has_formulas = any(
        _FORMULA.search(archive.read(name)) for name in archive.namelist() if "sheets/" in name
    )
    formulas = load_workbook(BytesIO(data), read_only=True) if has_formulas else None
    for sheet in values.worksheets:
        rows, room = [], MAX_CHARACTERS
        twins = _cells(formulas[sheet.title]) if formulas else repeat(None)
        for cells, twin in zip(_cells(sheet), twins, strict=False):
            if row := _row(cells, twin or cells):
                rows.append(row)
                if (room := room - len(" | ".join(row))) < 0:
                    break
        hidden = "" if sheet.sheet_state == "visible" else " (hidden)"
        yield f"## {sheet.title}{hidden}\n\n{_table(rows) if rows else '(This sheet is empty.)'}"


def _cells(sheet: Any) -> Any:
    # Some programs record a size that leaves out most of the sheet.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _row(cells: Any, formulas: Any) -> list[str]:
    row = list(map(_shown, cells, formulas))
    while row and not row[-1]:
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
        if cell.number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        if set(cell.number_format) == {"0"} and isinstance(value, int):
            return str(value).zfill(len(cell.number_format))
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return " ".join(str(value).split()).replace("|", r"\|")


def _table(rows: list[list[str]]) -> str:
    """A renderer drops cells beyond the first row's, and fills in those that a later row lacks."""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *rows[1:]])
