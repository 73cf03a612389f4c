"""CSV, in and out."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from plait.tables import limits, values
from plait.tables.layout import Line, Sheet
from plait.tables.plans import Unclear
from plait.tables.shape import Table
from plait_sync.problems import Refusal

# On a tie the comma loses, because it also turns up inside numbers and sentences.
_DELIMITERS = "\t;,|"
_SAMPLED_ROWS = 60
_NAMED_DELIMITER = re.compile(r'"?sep=([\t;,|])"?\n')
# How programs keep a spreadsheet from dropping leading zeros.
_kept_as_text = re.compile(r'="([^"]*)"').fullmatch
_is_one_number = re.compile(r"[-+]?[0-9][0-9. ]*(?:,[0-9]+|(?:,[0-9]{3})*(?:\.[0-9]+)?)\s?[€₽%]?").fullmatch
_FENCE = re.compile(r"```[a-z]*\n")
# Apostrophes are counted in, so that reading takes off exactly what writing puts on.
_could_be_formula = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])").match


def write(table: Table) -> str:
    if not table.columns:
        return ""
    ids, out = [column.id for column in table.columns], io.StringIO()
    numeric = [column.type == "number" for column in table.columns]
    writer = csv.writer(out)
    writer.writerow(_guarded(column.name, False) for column in table.columns)
    for row in table.rows:
        cells = [row.cells.get(id, "") for id in ids]
        writer.writerow(map(_guarded, cells, numeric) if any(map(_could_be_formula, cells)) else cells)
    return out.getvalue()


def _guarded(value: str, is_numeric: bool) -> str:
    """A spreadsheet reads a cell that starts with an apostrophe as text."""
    return f"'{value}" if _could_be_formula(value) and not (is_numeric and values.is_number(value)) else value


def decoded(data: bytes, encoding: str | None = None) -> str:
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Refusal("invalid", "The file is not UTF-8 text. Save it as CSV UTF-8, or as XLSX.") from None


def read_bytes(data: bytes, encoding: str | None) -> Sheet:
    """UTF-8 and UTF-16 show themselves. An older encoding does not, so it gets a question."""
    try:
        text = decoded(data, encoding)
    except Refusal:
        sheet = read(data.decode(errors="replace"))
        places = ((number, cell) for number, cells in sheet.lines for cell in cells if not cell.isascii())
        sheet.unclear = Unclear("encoding", "", *next(places, (1, "")))
        return sheet
    return read(text)


def tidied(value: str) -> str:
    """A stored value as `read` gives it back."""
    return value.replace("\r\n", "\n").replace("\r", "\n").strip()


def read(text: str) -> Sheet:
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise Refusal(
            "invalid", f"Line {line} has a NUL character, so it is not text. Save the file as CSV UTF-8."
        )
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if fence := _FENCE.match(text):
        text = text[fence.end() - 1 :].rstrip().removesuffix("```")
    if named := _NAMED_DELIMITER.match(text):
        delimiter, text = named[1], text[named.end() - 1 :]
    elif _is_column_of_numbers(text[: 2**17]):
        delimiter = ";"
    else:
        delimiter = _delimiter(text[: 2**17])
    return Sheet.of(_lines(text, delimiter), point_is_usual=delimiter != ";")


def _is_column_of_numbers(sample: str) -> bool:
    """A spreadsheet that separates with semicolons writes none for one column, and leaves its commas bare."""
    name, *lines = [line.strip() for line in sample.split("\n") if line.strip()][:_SAMPLED_ROWS] or [""]
    return not set(name) & set(_DELIMITERS) and "," in "".join(lines) and all(map(_is_one_number, lines))


def _bare(cell: str) -> str:
    if cell[0] == "'":
        return cell[1:].strip() if _could_be_formula(cell) else cell
    return kept[1].strip() if (kept := _kept_as_text(cell)) else cell


def _delimiter(sample: str) -> str:
    """The one that gives the most rows of one width. A title or a decimal comma misleads `csv.Sniffer`."""

    def agreement(delimiter: str) -> tuple[int, bool]:
        widths: list[int] = []
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
            widths += map(len, islice(filter(None, rows), _SAMPLED_ROWS))
        width, count = (
            Counter(width for width in widths if width > 1).most_common(1)[0]
            if max(widths, default=0) > 1
            else (0, 0)
        )
        # A stray semicolon in a single column of sentences splits few of its rows.
        is_header = bool(widths) and widths[0] == width
        return (count if is_header or 2 * count >= len(widths) else 0), is_header

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best)[0] else ","


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            yield Line(number, [_bare(cell) if cell.startswith(("'", "=")) else cell for cell in cells])
            number = reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"has a cell of over {limits.MAX_CELL_CHARACTERS:,} characters, or a quote that is never closed"
            if "limit" in str(error)
            else 'has a quote that is not closed, or has text after one. Write a quote inside a quoted value as ""'
        )
        raise Refusal("invalid", f"The row on line {number} {cause}.") from None
