"""A workbook's cells as they are. markitdown goes through pandas, which rounds numbers and reads "007" as 7."""

from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from typing import Any

from openpyxl import load_workbook


def read(data: bytes) -> Iterator[str]:
    values, formulas = (
        load_workbook(BytesIO(data), read_only=True, data_only=computed) for computed in (True, False)
    )
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        rows = [row for row in map(_row, _cells(sheet), _cells(twin)) if row]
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
