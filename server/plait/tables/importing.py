"""Plans the import of a sheet into a table, new or not."""

import hashlib
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import msgspec

from plait.tables import layout, limits, plans, shape, spelling, values
from plait.tables.changes import Draft, applied
from plait.tables.layout import Layout, Sheet
from plait.tables.plans import ImportOptions, Misfit, PlannedColumn, TablePlan, Unclear
from plait.tables.shape import Column, Table
from plait.tables.spelling import Habits
from plait_sync.problems import Refusal

_MAX_NEW_OPTIONS = 200


class Mapped(NamedTuple):
    source: str
    column: Column
    """Without an id if it is new."""
    written: list[str]


class Import(NamedTuple):
    plan: TablePlan
    draft: Draft
    rows: dict[str, dict[str, str]]
    """What must be read back: each added row's values, by row id and column id."""


def plan(sheet: Sheet, table: Table, options: ImportOptions, people: Collection[str], path: str) -> Import:
    values.zone_named(options.zone)
    found = layout.find(sheet, options.first_line)
    mapped = _map(found, table, options)
    habits = Habits(options.decimal, options.date_order, sheet.point_is_usual, sheet.numerals)
    stored, unclear = respelled(mapped, found.numbers, habits, people)
    # These two decide what the columns are, so other questions wait for them.
    unclear = [first] if (first := sheet.unclear or found.unclear) else unclear
    result = TablePlan(path, sheet=sheet.name, sheets=sheet.names, unclear=unclear, left_out=found.left_out)
    result.skip_repeats = options.skip_repeats
    result.zone = next((each.column.zone for each in mapped if each.column.type == "datetime"), "")
    by_source = {each.source: (each.column, column) for each, column in zip(mapped, stored, strict=True)}
    for name, written in zip(found.names, found.columns, strict=True):
        column, shown = by_source.get(name, (Column("-", ""), written))
        examples = list(islice(filter(None, shown), 3))
        result.columns.append(PlannedColumn(name, column.name, column.type, not column.id, examples))
    kept = _new_rows(result, table, mapped, stored, options)
    if not unclear:
        _count_invalid(result, found, mapped, stored, kept, people)
    rows = list(zip(*stored, strict=True))
    rows = [rows[index] for index in kept]
    described = [(each.column.id, each.column.name, each.column.type) for each in mapped]
    result.digest = hashlib.sha256(msgspec.json.encode([result.present, described, rows])).hexdigest()

    draft = Draft(table)
    ids = [each.column.id or draft.add_column(each.column).id for each in mapped]
    added = [dict(zip(ids, row, strict=True)) for row in rows]
    by_id = dict(zip(draft.add_rows(added), added, strict=True))
    limits.check_stored(table.maps, applied(table.maps, draft.changes))
    return Import(result, draft, by_id)


def _map(found: Layout, table: Table, options: ImportOptions) -> list[Mapped]:
    choices = {shape.fold(choice.source): choice for choice in options.columns}
    known = set(map(shape.fold, found.names))
    for name in [*(choice.source for choice in options.columns), *options.key]:
        if shape.fold(name) not in known:
            raise Refusal("invalid", f"The file has no column {name!r}. It has: {', '.join(found.names)}.")
    mapped: list[Mapped] = []
    for source, written in zip(found.names, found.columns, strict=True):
        choice = choices.get(shape.fold(source))
        if not (name := " ".join(choice.name.split()) if choice else source):
            continue
        if any(shape.fold(name) == shape.fold(other.column.name) for other in mapped):
            raise Refusal(
                "invalid", f"Two of the file's columns go to {name!r}. Rename one, or leave it out."
            )
        column = table.named(name) or spelling.infer(name, written, options.zone)
        if choice and choice.type and not column.id and choice.type != column.type:
            labels = filter(spelling.is_option, dict.fromkeys(written)) if choice.type == "choice" else ()
            column = Column("", name, choice.type, list(islice(labels, _MAX_NEW_OPTIONS)), zone=options.zone)
        mapped.append(Mapped(source, column, written))
    if not mapped:
        raise Refusal("invalid", "Every column is left out. Choose at least one.")
    return mapped


def respelled(
    mapped: list[Mapped], lines: list[int], habits: Habits, people: Collection[str] = ()
) -> tuple[list[list[str]], list[Unclear]]:
    """Each column's values as stored, and what has to be asked first."""
    results = [spelling.respell(each.column, each.written, habits, people) for each in mapped]
    # One program wrote all of a file's numbers, so a column that proves its mark speaks for the others.
    if len(marks := {result.decimal for result in results} - {None}) == 1 and not habits.decimal:
        habits = habits._replace(decimal=marks.pop())
        results = [
            spelling.respell(each.column, each.written, habits)
            if each.column.type == "number"
            and not result.decimal
            and (result.unclear or habits.decimal == ",")
            else result
            for each, result in zip(mapped, results, strict=True)
        ]
    stored, unclear = [], []
    for each, result in zip(mapped, results, strict=True):
        stored.append(list(map(result.stored.get, each.written, each.written)))
        if result.unclear:
            option, value = result.unclear
            unclear.append(Unclear(option, each.source, lines[each.written.index(value)], value))
    return stored, unclear


def _comparable(column: Column, stored: list[str]) -> list[object]:
    if column.type == "number":
        return [Decimal(value) if values.is_number(value) else value for value in stored]
    return list(stored)


def _new_rows(
    result: TablePlan, table: Table, mapped: list[Mapped], stored: list[list[str]], options: ImportOptions
) -> list[int]:
    """Two equal lines may be two real purchases, so each of the table's rows stands for only one of them."""
    named = set(map(shape.fold, options.key))
    key = [index for index, each in enumerate(mapped) if not named or shape.fold(each.source) in named]
    if not key:
        raise Refusal("invalid", "The columns that identify a row are left out. Choose others.")
    # A new column is empty in the table's rows, so it cannot tell whether a line is among them.
    shared = [index for index in key if mapped[index].column.id]
    columns = {index: _comparable(mapped[index].column, stored[index]) for index in key}
    held = Counter(
        zip(*(_comparable(mapped[i].column, table.values(mapped[i].column)) for i in shared), strict=True)
    )
    seen, kept = set(), []
    for index, identity in enumerate(zip(*columns.values(), strict=True)):
        match = tuple(columns[column][index] for column in shared)
        is_blank = all(value == "" for value in identity)
        if held[match] and any(value != "" for value in match):
            held[match] -= 1
            result.present += 1
        else:
            is_repeat = identity in seen and not is_blank
            result.repeated += is_repeat
            if not (is_repeat and options.skip_repeats):
                kept.append(index)
        seen.add(identity)
    result.added = len(kept)
    return kept


def _count_invalid(
    result: TablePlan,
    found: Layout,
    mapped: list[Mapped],
    stored: list[list[str]],
    kept: list[int],
    people: Collection[str],
) -> None:
    invalid: dict[int, Misfit] = {}
    for each, column in zip(mapped, stored, strict=True):
        fits = values.fitting(each.column, people)
        if misfits := {value for value in set(column) if value and not fits(value)}:
            for index in kept:
                if column[index] in misfits and index not in invalid:
                    invalid[index] = Misfit(found.numbers[index], each.source, column[index])
    for index in kept:
        if found.numbers[index] in found.overlong:
            name, value = next(
                (n, c[index]) for n, c in zip(found.names[::-1], found.columns[::-1], strict=True) if c[index]
            )
            invalid.setdefault(index, Misfit(found.numbers[index], name, value))
    result.invalid = len(invalid)
    result.misfits = [invalid[index] for index in sorted(invalid)[: plans.EXAMPLES]]
