"""Finds the header and the rows among a sheet's lines."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from statistics import median_high
from typing import NamedTuple

from msgspec import Struct

from plait.tables import dates, limits, numbers, plans
from plait.tables.plans import FirstLine, Unclear
from plait.tables.shape import distinct_names
from plait.tables.spelling import is_stand_in
from plait_sync.problems import Refusal

_MOST_TITLES = 20
_SAMPLED_ROWS = 60
_names_total = re.compile(r"\b(?:(?:grand |sub)?totals?|sum|(?:общий )?итого?|всего)\b", re.I).search
# Fewer figures than this can add up to the next by chance.
_LEAST_UNNAMED_PARTS = 3
_is_year = re.compile(r"(?:19|20)\d\d").fullmatch
# A total's shares and durations are not sums.
_is_average = re.compile(r".*%|[0-9]+(?::[0-9]{2})+").fullmatch
_has_year = re.compile(r"\b(?:19|20)\d\d\b").search
_names_report = re.compile(
    r"\b(?:report|export(?:ed)?|statement|overview|отч[её]т|выписка|выгрузка)\b", re.I
).search


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(Struct):
    lines: list[Line]
    """Those that hold something, without their empty last cells."""
    point_is_usual: bool = True
    name: str = ""
    names: list[str] = []
    """All of its workbook's sheets."""
    numerals: frozenset[str] = frozenset()
    """Values such as 1.250 that a workbook holds as numbers, whose point is therefore a decimal one."""
    unclear: Unclear | None = None

    @classmethod
    def of(cls, lines: Iterable[Line], *, point_is_usual: bool = True) -> "Sheet":
        """Stops reading as soon as a limit is passed."""
        kept: list[Line] = []
        for line in lines:
            cells = line.cells
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                kept.append(line)
                limits.check_extent(len(kept) - _MOST_TITLES, len(cells))
                limits.check_cell(max(cells, key=len), f"A value on line {line.number}")
        return cls(kept, point_is_usual)


class Layout(NamedTuple):
    names: list[str]
    columns: list[list[str]]
    numbers: list[int]
    """Each row's line in the file."""
    left_out: list[str] = []
    overlong: frozenset[int] = frozenset()
    """The lines with more cells than the header."""
    unclear: Unclear | None = None


def as_given(sheet: Sheet) -> Layout:
    """The first line is the header, and every other is a row."""
    if not sheet.lines:
        raise Refusal("invalid", "The file is empty. It needs a header with the columns' names.")
    return _layout(sheet.lines[0].cells, sheet.lines[1:], [])


def find(sheet: Sheet, first_line: FirstLine | None = None) -> Layout:
    if len(sheet.lines) < 2:
        return as_given(sheet)
    start = _labels(sheet.lines[:_MOST_TITLES])
    start += _header_index(sheet.lines[start : start + _SAMPLED_ROWS])
    first, unclear = sheet.lines[start], None
    later, is_sure = _later_header(sheet.lines[start : start + _SAMPLED_ROWS])
    if later and not (is_sure or first_line):
        unclear = Unclear("first_line", "", first.number, _joined(first))
    elif first_line != "header":
        start += later or first_line == "title"
    return _below(sheet, min(start, len(sheet.lines) - 1))._replace(unclear=unclear)


def _below(sheet: Sheet, start: int) -> Layout:
    titles, (header, *rest) = sheet.lines[:start], sheet.lines[start:]
    if _is_data(header, rest[:_SAMPLED_ROWS]):
        return _layout([], [header, *rest], titles)
    if len(rest) > 1 and _is_units(rest[0], rest[1:_SAMPLED_ROWS]):
        titles.append(rest.pop(0))
    end = _end(header, rest)
    # A report that was printed in pages repeats its header.
    repeats = [line for line in rest[:end] if line.cells == header.cells and len(line.cells) > 1]
    rows = [line for line in rest[:end] if line.cells != header.cells] if repeats else rest[:end]
    rows, totals = _without_totals(rows)
    _check_unsplit(header, rows)
    return _layout(header.cells, rows, titles + repeats[:1] + totals + rest[end:])


def _labels(lines: list[Line]) -> int:
    """How many lines such as "Account:,123" come before the header. They can be as wide as the table."""

    def is_label(line: Line) -> bool:
        return _filled(line) <= 2 and [cell for cell in line.cells if cell.endswith(":")] == line.cells[:1]

    count = len(list(takewhile(is_label, lines)))
    return count if count < len(lines) - 1 and _is_words(lines[count]) else 0


def _check_unsplit(header: Line, rows: list[Line]) -> None:
    """Where most rows are too long they pass for a header that lacks a name, and would not be flagged."""
    overlong = [line for line in rows if len(line.cells) > len(header.cells)]
    if 2 * len(overlong) >= len(rows) > 1 and all(
        any(_is_split(*pair) for pair in pairwise(line.cells)) for line in overlong
    ):
        raise Refusal(
            "invalid",
            f"Line {overlong[0].number} has more cells than the header, so a comma may have split a number. "
            "Put such numbers in quotes, or give every column a name.",
        )


def _is_split(whole: str, rest: str) -> bool:
    return bool(re.fullmatch(r"[-$€£]?[0-9]+,(?:[0-9]{2}|[0-9]{3}(?:\.[0-9]+)?)", f"{whole},{rest}"))


def _filled(line: Line) -> int:
    return sum(map(bool, line.cells))


def _kind(value: str) -> str:
    return "date" if dates.parse(value) else "number" if numbers.parse(value) else "text"


def _is_words(line: Line) -> bool:
    return all(_kind(cell) == "text" for cell in line.cells)


def _header_index(lines: list[Line]) -> int:
    """The first line that is about as full as the rows. Titles are shorter."""
    if max(map(_filled, lines)) == 1:
        return 0
    later = lines[len(lines) // 2 :]
    filled = max(2, median_high(map(_filled, later)))
    extent = median_high(len(line.cells) for line in later)
    for index, line in enumerate(lines[:_MOST_TITLES]):
        is_full = _filled(line) >= filled or (len(line.cells) >= extent and 2 * _filled(line) > filled)
        if not is_full:
            continue
        # A header may lack names for the last columns.
        above = lines[index - 1]
        if (
            index
            and not _is_words(line)
            and _filled(above) > 1
            and _is_words(above)
            and _is_data(line, lines[index + 1 :])
        ):
            return index - 1
        return index
    return 0


def _later_header(lines: list[Line]) -> tuple[int, bool]:
    """Titles can be as wide as the table. Gives a later line that reads as the header, and whether it surely is."""
    first, width = lines[0], median_high(map(_filled, lines[len(lines) // 2 :]))
    for index, line in enumerate(lines[1:_MOST_TITLES], 1):
        below = lines[index + 1 :]
        is_names = _is_words(line) and len(set(filter(None, line.cells))) >= max(width, 2)
        if not (below and is_names) or line.cells == first.cells or any(map(is_stand_in, line.cells)):
            continue
        kinds = _kinds(below, len(line.cells))
        typed = [x for x, kind in enumerate(kinds) if kind and "text" not in kind]
        recurs = any(
            set(enumerate(line.cells)) & set(enumerate(row.cells)) for row in below if row.cells != line.cells
        )
        has_rows_above = any(_fits(row, typed) for row in lines[1:index] if not row.cells[0].endswith(":"))
        if recurs or has_rows_above:
            continue
        is_set_apart = line.number > lines[index - 1].number + 1
        above = " ".join(map(_joined, lines[:index]))
        if typed and all(line.cells[x][:1].isalpha() for x in typed):
            return index, bool(is_set_apart or _names_report(above) or (_has_year(above) and len(typed) > 1))
        if index == 1 and (_names_report(above) or _has_year(above)) and not re.search(r"\d", _joined(line)):
            return index, is_set_apart
    return 0, False


def _fits(line: Line, typed: list[int]) -> bool:
    return any(_kind(cell) != "text" for x, cell in enumerate(line.cells) if x in typed)


def _kinds(lines: list[Line], width: int) -> list[set[str]]:
    """What each column holds."""
    kinds: list[set[str]] = [set() for _ in range(width)]
    for line in lines:
        for kind, cell in zip(kinds, line.cells, strict=False):
            if cell and not is_stand_in(cell):
                kind.add(_kind(cell))
    return kinds


def _joined(line: Line) -> str:
    return " ".join(filter(None, line.cells))


def _is_data(first: Line, rest: list[Line]) -> bool:
    """Whether it has a number or a date wherever the lines below have one."""
    kinds = zip(first.cells, _kinds(rest, len(first.cells)), strict=True)
    typed = [(cell, kind.pop()) for cell, kind in kinds if kind in ({"number"}, {"date"})]
    cells = [cell for cell, _ in typed]
    is_numbering = len(cells) > 2 and cells in (
        [str(n + start) for n in range(len(cells))] for start in (0, 1)
    )
    return all(_kind(cell) == kind for cell, kind in typed) and not (
        is_numbering or all(map(_is_year, cells))
    )


def _is_units(line: Line, below: list[Line]) -> bool:
    """Whether it has only short words such as "kg", over numbers, and nothing where the rows have their text."""
    kinds = _kinds(below, max(len(row.cells) for row in [line, *below]))
    return {"text"} in kinds and all(
        cell in ("", "-") or (len(cell) <= 12 and not any(map(str.isdigit, cell)) and kind == {"number"})
        for cell, kind in zip(line.cells, kinds, strict=False)
    )


def _end(header: Line, lines: list[Line]) -> int:
    """Where the rows end, before any notes that are set apart under them."""
    end = len(lines)
    while end and len(lines[end - 1].cells) == 1 and len(header.cells) > 2:
        end -= 1
    is_set_apart = 0 < end < len(lines) and lines[end].number > lines[end - 1].number + 1
    are_notes = is_set_apart and any(" " in line.cells[0] for line in lines[end:])
    return end if are_notes and not any(len(line.cells) == 1 for line in lines[:end]) else len(lines)


class _Sums:
    """Each column's running sums, under either decimal mark. A column is read only if a total asks for it."""

    def __init__(self, rows: list[Line]) -> None:
        self._rows = rows
        self._running: dict[int, list[tuple[float, float]]] = {}

    def since(self, start: int, index: int, total: str) -> bool:
        """Whether a total is the sum of the rows from `start` on."""
        if (stated := numbers.parse(total)) is None:
            return False
        running = self._running.setdefault(index, [(0, 0)])
        for line in self._rows[len(running) - 1 :]:
            part = numbers.parse("".join(line.cells[index : index + 1])) or (None, None)
            running.append((running[-1][0] + float(part[0] or 0), running[-1][1] + float(part[1] or 0)))
        sums = [(running[-1][side] - running[start][side], float(stated[side] or 0)) for side in (0, 1)]
        return any(said and math.isclose(found, said, rel_tol=1e-3) for found, said in sums)


def _without_totals(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The rows, and the lines that add them up. A row can also be about something that is named "Total"."""
    rows: list[Line] = []
    totals: list[Line] = []
    sums, group = _Sums(rows), 0
    for line in lines:
        label = next(filter(None, line.cells)).rstrip(":")
        cells = ((index, cell) for index, cell in enumerate(line.cells) if cell)
        if named := _names_total(label):
            # Among the rows or in a longer name, one figure may match by chance, so all have to.
            is_plain = named[0] == label and line is lines[-1]
            figures = [cell for cell in cells if numbers.parse(cell[1])]
            is_total = bool(figures) and any(
                (any if is_plain else all)(sums.since(start, *cell) for cell in figures)
                for start in (0, group)
                if is_plain or len(rows) - start > 1 or totals or label.lower() == "subtotal"
            )
        else:
            is_total = (
                line is lines[-1]
                and len(rows) >= _LEAST_UNNAMED_PARTS
                and not line.cells[0]
                and all(row.cells[0] for row in rows)
                and bool(figures := [cell for cell in cells if not _is_average(cell[1])])
                and all(sums.since(0, *cell) for cell in figures)
            )
        (totals if is_total else rows).append(line)
        group = len(rows) if is_total else group
    return rows, totals


def _layout(header: list[str], rows: list[Line], left_out: list[Line]) -> Layout:
    width = max([len(header), *(len(line.cells) for line in rows)])
    limits.check_extent(len(rows), width)
    padded = [line.cells + [""] * (width - len(line.cells)) for line in [Line(0, header), *rows]]
    kept = [column for column in zip(*padded, strict=True) if any(column)]
    names = [
        " ".join(column[0].split())[: limits.MAX_NAME_CHARACTERS - 4] or f"Column {number}"
        for number, column in enumerate(kept, 1)
    ]
    overlong = [line.number for line in rows if header and len(line.cells) > len(header)]
    return Layout(
        distinct_names(names),
        [list(column[1:]) for column in kept],
        [line.number for line in rows],
        list(map(_joined, left_out[: plans.EXAMPLES])),
        frozenset(overlong if 2 * len(overlong) < len(rows) else ()),
    )
