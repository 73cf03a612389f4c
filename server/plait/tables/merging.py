"""Works out what an edited CSV changes in the table that it was read from. A CSV has no ids, so content tells."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby

from plait.tables import delimited, importing, layout, places, plans, spelling
from plait.tables.changes import Changes, Draft
from plait.tables.importing import Mapped
from plait.tables.layout import Layout
from plait.tables.shape import PLACE, Column, Table
from plait.tables.spelling import Habits
from plait_sync.problems import Refusal

Values = tuple[str, ...]


def changes(base: Table, text: str) -> Changes:
    sheet = delimited.read(text)
    found, draft = layout.as_given(sheet), Draft(base)
    columns = _columns(base, found)
    # A row with nothing in it leaves no line behind, so its absence means nothing.
    old = [row for row in base.rows if any(row.cells.get(column.id, "").strip() for column in base.columns)]
    before = {c.id: [delimited.tidied(row.cells.get(c.id, "")) for row in old] for c in columns if c.id}
    stored = _stored(columns, found, before, Habits(point_is_usual=sheet.point_is_usual))
    shared = [index for index, column in enumerate(columns) if column.id]
    if base.columns and old and not shared:
        raise Refusal(
            "invalid",
            "The first line names none of the table's columns. Keep the header, or import the file as a new table.",
        )
    pairs = _pair(
        list(zip(*(before[columns[index].id] for index in shared), strict=True)),
        list(zip(*(stored[index] for index in shared), strict=True)),
    )

    for column in base.columns:
        if column not in columns:
            draft.delete_column(column)
    kept = [column.place if column.id else None for column in columns]
    for column, name, place in zip(columns, found.names, _in_order(kept), strict=True):
        if not column.id:
            column.place = place
            draft.add_column(column)
            continue
        if name != " ".join(column.name.split()):
            draft.describe(column, name=name)
        if place != column.place:
            draft.describe(column, place=place)

    for index in set(range(len(old))) - set(pairs.values()):
        draft.delete_row(old[index])
    added, at = [], []
    placed = _in_order(
        [old[pairs[index]].place if index in pairs else None for index in range(len(found.numbers))]
    )
    for index, (place, line) in enumerate(zip(placed, zip(*stored, strict=True), strict=True)):
        if index not in pairs:
            added.append({column.id: value for column, value in zip(columns, line, strict=True)})
            at.append(place)
            continue
        row = old[pairs[index]]
        if place != row.place:
            draft.set(row, PLACE, place)
        for column, value in zip(columns, line, strict=True):
            if value != (before[column.id][pairs[index]] if column.id in before else ""):
                draft.set(row, column.id, value)
    draft.add_rows(added, at)
    return draft.changes


def _columns(base: Table, found: Layout) -> list[Column]:
    """A new name over mostly the values of a column that is gone renames it."""
    named = [base.named(name) for name in found.names]
    gone = [column for column in base.columns if column not in named]
    columns = []
    for name, column, written in zip(found.names, named, found.columns, strict=True):
        if column is None:
            now = set(written) - {""}
            for candidate in gone:
                was = set(map(delimited.tidied, base.values(candidate))) - {""}
                if 2 * len(now & was) > min(len(now), len(was)) or not (now or was):
                    gone.remove(column := candidate)
                    break
        columns.append(column or spelling.infer(name, written, "UTC"))
    return columns


def _stored(
    columns: list[Column], found: Layout, before: dict[str, list[str]], habits: Habits
) -> list[list[str]]:
    """A value that the column already has is taken as it is, whether or not it fits."""
    mapped = []
    for name, column, written in zip(found.names, columns, found.columns, strict=True):
        known = set(before.get(column.id, ()))
        mapped.append(Mapped(name, column, ["" if value in known else value for value in written]))
    stored, unclear = importing.respelled(mapped, found.numbers, habits)
    if unclear:
        example = "2027-01-31" if unclear[0].option == "date_order" else "1234.5"
        raise Refusal("invalid", f"{plans.question(unclear[0])} Write it like {example}.")
    return [
        [new or old for new, old in zip(respelled, written, strict=True)]
        for respelled, written in zip(stored, found.columns, strict=True)
    ]


def _pair(old: list[Values], new: list[Values]) -> dict[int, int]:
    """The old row of each new line that has one: an equal row, or else one that is more like it than not."""
    pairs: dict[int, int] = {}
    equal: dict[Values, deque[int]] = defaultdict(deque)
    for index, row in enumerate(old):
        equal[row].append(index)
    for index, line in enumerate(new):
        if equal[line]:
            pairs[index] = equal[line].popleft()
    free = {index for waiting in equal.values() for index in waiting}
    holders: dict[tuple[int, str], list[int]] = defaultdict(list)
    for index in free:
        for cell in enumerate(old[index]):
            holders[cell].append(index)

    def alike(line: Values, index: int) -> int:
        filled = [(was, now) for was, now in zip(old[index], line, strict=True) if was and now]
        same = sum(was == now for was, now in filled)
        return same if 2 * same >= len(filled) else 0

    # First by a value that only one free row has, such as a name, and then by following the row before.
    proposals = [
        (-alike(line, candidate), index, candidate)
        for index, line in enumerate(new)
        if index not in pairs
        for candidate in {
            holders[cell][0] for cell in enumerate(line) if cell[1] and len(holders.get(cell, ())) == 1
        }
    ]
    for score, index, candidate in sorted(proposals):
        if score and index not in pairs and candidate in free:
            pairs[index] = candidate
            free.remove(candidate)
    following = 0
    for index, line in enumerate(new):
        if index not in pairs and following in free and (len(line) == 1 or alike(line, following)):
            pairs[index] = following
            free.remove(following)
        following = pairs.get(index, following - 1) + 1
    return pairs


def _in_order(kept: Sequence[str | None]) -> Iterator[str]:
    """Rising places, of which as many as possible are the ones given."""
    stays = _longest_rise(kept)
    low = ""
    for is_kept, run in groupby(range(len(kept)), stays.__contains__):
        indexes = list(run)
        if is_kept:
            yield from (low := kept[index] or "" for index in indexes)
        else:
            high = kept[indexes[-1] + 1] if indexes[-1] + 1 < len(kept) else ""
            yield from places.between(low, high or "", len(indexes))


def _longest_rise(kept: Sequence[str | None]) -> set[int]:
    ends: list[str] = []
    last: list[int] = []
    previous: dict[int, int | None] = {}
    for index, place in enumerate(kept):
        if place:
            length = bisect_left(ends, place)
            previous[index] = last[length - 1] if length else None
            ends[length : length + 1], last[length : length + 1] = [place], [index]
    rise, at = set(), last[-1] if last else None
    while at is not None:
        rise.add(at)
        at = previous[at]
    return rise
