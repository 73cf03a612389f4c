"""Changes to a table, as the keys to set and delete. Merging is by key, so they apply to any later state."""

import secrets
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
from pycrdt import Doc, Map

from plait.tables import limits, places, shape
from plait.tables.shape import PLACE, ROOTS, Column, Maps, Row, Table
from plait_sync.client_ids import new_doc

Changes = dict[str, dict[str, str | None]]

_DIGITS = string.digits + string.ascii_lowercase


def new_id(length: int = 8) -> str:
    return "".join(secrets.choice(_DIGITS) for _ in range(length))


def _numeral(number: int) -> str:
    return (_numeral(number // 36) if number >= 36 else "") + _DIGITS[number % 36]


class Draft:
    """Gathers changes to a table as it was read."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = list(table.columns)
        self.changes: Changes = {root: {} for root in ROOTS}
        self._row_count = len(table.rows)

    def add_column(self, column: Column) -> Column:
        """Gives it an id and, unless it has one, the last place."""
        limits.check_extent(self._row_count, len(self.columns) + 1)
        # Every row repeats its columns' ids. Nobody else can be adding to a table that is only now being made.
        is_fresh = not any(self.table.maps.values())
        column.id = _numeral(len(self.columns)) if is_fresh else new_id(6)
        last = max((other.place for other in self.columns), default="")
        column.place = column.place or places.between(last, "", 1)[0]
        self.columns.append(column)
        self.describe(column, name=column.name, type=column.type, place=column.place)
        if column.unit:
            self.describe(column, unit=column.unit)
        if column.type == "datetime":
            self.describe(column, zone=column.zone)
        self.add_options(column, column.options)
        return column

    def describe(self, column: Column, **fields: str) -> None:
        self.changes["columns"] |= {f"{column.id}.{field}": value for field, value in fields.items()}

    def add_options(self, column: Column, labels: Sequence[str]) -> None:
        prefix = f"{column.id}.option."
        known = {key: place for key, place in self.table.maps["columns"].items() if key.startswith(prefix)}
        keys = [prefix + label for label in labels if prefix + label not in known]
        last = max(filter(shape.is_place, known.values()), default="")
        self.changes["columns"].update(zip(keys, places.between(last, "", len(keys)), strict=True))

    def delete_column(self, column: Column) -> None:
        self.columns.remove(column)
        self.describe(column, deleted="1")
        self._forget(key for key in self.table.maps["cells"] if shape.cell_of(key)[1] == column.id)

    def add_rows(self, rows: Sequence[Mapping[str, str]], at: Sequence[str] = ()) -> list[str]:
        """Takes values by column id, and returns the new rows' ids. Without places, they go last."""
        self._row_count += len(rows)
        limits.check_extent(self._row_count, len(self.columns))
        at = at or places.between(max((row.place for row in self.table.rows), default=""), "", len(rows))
        prefix, revived = new_id(6), {column.id for column in self.columns if column.deleted}
        ids = [prefix + _numeral(number) for number in range(len(rows))]
        for id, place, row in zip(ids, at, rows, strict=True):
            packed = {PLACE: place} | {column: value for column, value in row.items() if value}
            for column in revived & packed.keys():
                self.changes["cells"][f"{id}.{column}"] = packed.pop(column)
            self.changes["rows"][id] = msgspec.json.encode(packed).decode()
        return ids

    def set(self, row: Row, column: str, value: str) -> None:
        if row.cells.get(column, "") != value:
            self._forget(key for key in self._cell_keys[row.id] if shape.cell_of(key)[1] == column)
            self.changes["cells"][f"{row.id}.{column}"] = value

    def delete_row(self, row: Row) -> None:
        self._row_count -= 1
        self.changes["rows"][row.id] = None
        self._forget(self._cell_keys[row.id])

    def _forget(self, keys: Iterable[str]) -> None:
        self.changes["cells"] |= dict.fromkeys(keys)

    @cached_property
    def _cell_keys(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self.table.maps["cells"]:
            keys[shape.cell_of(key)[0]].append(key)
        return keys


def as_update(state: bytes, changes: Changes) -> bytes:
    """Made on a fork, so that a thread can do it."""
    return written_on(new_doc(state), changes)


def written_on(doc: Doc[Any], changes: Changes) -> bytes:
    vector = doc.get_state()
    with doc.transaction():
        for root, entries in changes.items():
            shared = doc.get(root, type=Map)
            for key, value in entries.items():
                if value is not None:
                    shared[key] = value
                elif key in shared:
                    del shared[key]
    return doc.get_update(vector)


def applied(maps: Maps, changes: Changes) -> Maps:
    return {
        root: {key: value for key, value in {**maps[root], **changes[root]}.items() if value is not None}
        for root in ROOTS
    }


def between(before: Maps, after: Maps) -> Changes:
    return {
        root: {
            key: after[root].get(key)
            for key in before[root].keys() | after[root].keys()
            if before[root].get(key) != after[root].get(key)
        }
        for root in ROOTS
    }


def rebased(changes: Changes, base: Maps, now: Maps) -> Changes:
    """Spares what was written after `base`: it is not deleted, and a cell's value stays as a rival."""
    result = {
        root: {
            key: value
            for key, value in changes[root].items()
            if value is not None or root == "rows" or now[root].get(key) == base[root].get(key)
        }
        for root in ROOTS
    }
    for key, value in changes["cells"].items():
        other = now["cells"].get(key)
        if value is not None and other and other not in (value, base["cells"].get(key)) and key[-1] != PLACE:
            result["cells"][f"{key}.{new_id(6)}"] = other
    return result


def undoing(steps: Sequence[tuple[Maps, Maps]], now: Maps) -> Changes:
    """Takes back (before, after) steps, except where someone has since written over them or into what they added."""
    undone = now
    for before, after in reversed(steps):
        back, since = between(after, before), between(after, undone)
        retyped = set(map(shape.cell_of, since["cells"]))
        for root in ("columns", "views"):
            back[root] = {key: value for key, value in back[root].items() if key not in since[root]}
        back["cells"] = {key: it for key, it in back["cells"].items() if shape.cell_of(key) not in retyped}
        undone = applied(undone, back)
    changes = between(now, undone)
    typed = [shape.cell_of(key) for key, value in undone["cells"].items() if value]
    for row, _ in typed:
        if changes["rows"].get(row, "") is None:
            del changes["rows"][row]
    used = {column for _, column in typed}
    for packed in applied(now, changes)["rows"].values():
        used.update(shape.unpacked(packed))
    added = {
        key.partition(".")[0]
        for key, value in changes["columns"].items()
        if value is None and key.endswith(".name")
    }
    changes["columns"] = {
        key: value for key, value in changes["columns"].items() if key.partition(".")[0] not in added & used
    }
    return changes
