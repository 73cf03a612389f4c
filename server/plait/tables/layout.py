"""Finds the header and the rows among a sheet's lines."""

import math
import re
from collections.abc import Iterable
from statistics import median_high
from typing import NamedTuple

from msgspec import Struct

from plait.tables import dates, limits, numbers, plans
from plait.tables.shape import distinct_names
from plait_sync.problems import Refusal

_MOST_TITLES = 20
_SAMPLED_ROWS = 60
_is_total = re.compile(r"(?:grand |sub)?totals?:?|sum:?|итого:?|всего:?|общий итог:?", re.I).fullmatch
_is_year = re.compile(r"(?:19|20)\d\d").fullmatch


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


def as_given(sheet: Sheet) -> Layout:
    """The first line is the header, and every other is a row."""
    if not sheet.lines:
        raise Refusal("invalid", "The file is empty. It needs a header with the columns' names.")
    return _layout(sheet.lines[0].cells, sheet.lines[1:], [])


def find(sheet: Sheet) -> Layout:
    if len(sheet.lines) < 2:
        return as_given(sheet)
    start = _header_index(sheet.lines[:_SAMPLED_ROWS])
    titles, (header, *rest) = sheet.lines[:start], sheet.lines[start:]
    if _is_data(header, rest[:_SAMPLED_ROWS]):
        return _layout([], [header, *rest], titles)
    if len(rest) > 1 and _is_units(rest[0], rest[1:_SAMPLED_ROWS]):
        titles.append(rest.pop(0))
    end = _end(header, rest)
    # A report that was printed in pages repeats its header.
    repeats = [line for line in rest[:end] if line.cells == header.cells and len(line.cells) > 1]
    rows = [line for line in rest[:end] if line.cells != header.cells] if repeats else rest[:end]
    return _layout(header.cells, rows, titles + repeats[:1] + rest[end:])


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
        is_set_apart = index + 1 < len(lines) and lines[index + 1].number > line.number + 1
        is_full = _filled(line) >= filled or (len(line.cells) >= extent and 2 * _filled(line) > filled)
        if not is_full:
            continue
        # A title with a comma in it can be as wide as a narrow table.
        if is_set_apart and _is_words(following := lines[index + 1]) and _filled(following) >= filled:
            under = lines[index + 2 : index + 5]
            if under and not any(map(_is_words, under)):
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


def _is_data(first: Line, rest: list[Line]) -> bool:
    """Whether it has a number or a date wherever the lines below have one."""
    typed = []
    for index, cell in enumerate(first.cells):
        kinds = {_kind(line.cells[index]) for line in rest if line.cells[index : index + 1] not in ([], [""])}
        if len(kinds) == 1 and kinds != {"text"}:
            typed.append((cell, kinds.pop()))
    cells = [cell for cell, _ in typed]
    is_numbering = len(cells) > 2 and cells in (
        [str(n + start) for n in range(len(cells))] for start in (0, 1)
    )
    return all(_kind(cell) == kind for cell, kind in typed) and not (
        is_numbering or all(map(_is_year, cells))
    )


def _is_units(line: Line, below: list[Line]) -> bool:
    """Whether it has only short words such as "kg", over numbers, and nothing where the rows have their text."""
    kinds = [
        {_kind(row.cells[index]) for row in below if row.cells[index : index + 1] not in ([], [""])}
        for index in range(max(len(row.cells) for row in [line, *below]))
    ]
    return {"text"} in kinds and all(
        cell in ("", "-") or (len(cell) <= 12 and not any(map(str.isdigit, cell)) and kind == {"number"})
        for cell, kind in zip(line.cells, kinds, strict=False)
    )


def _end(header: Line, lines: list[Line]) -> int:
    """Where the rows end, before a total and any notes that are set apart under it."""
    end = len(lines)
    while end and len(lines[end - 1].cells) == 1 and len(header.cells) > 2:
        end -= 1
    is_set_apart = 0 < end < len(lines) and lines[end].number > lines[end - 1].number + 1
    are_notes = is_set_apart and all(" " in line.cells[0] for line in lines[end:])
    if not are_notes or any(len(line.cells) == 1 for line in lines[:end]):
        end = len(lines)
    if end > 1:
        last = lines[end - 1].cells
        if _is_total(next(filter(None, last))):
            end -= any(_adds_up(lines[: end - 1], index, cell) for index, cell in enumerate(last))
    return end


def _adds_up(lines: list[Line], index: int, total: str) -> bool:
    """A row can also be about something that is named "Total"."""
    if (stated := numbers.parse(total)) is None:
        return False
    parts = [number for line in lines if (number := numbers.parse("".join(line.cells[index : index + 1])))]
    return any(
        math.isclose(
            sum(float(part[side] or 0) for part in parts), float(stated[side] or "nan"), rel_tol=1e-3
        )
        for side in (0, 1)
    )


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
        [" ".join(filter(None, line.cells)) for line in left_out[: plans.EXAMPLES]],
        frozenset(overlong if 2 * len(overlong) < len(rows) else ()),
    )
