"""What a table's document holds, and how it reads. `web/src/tables/model.ts` reads it the same way.

`file:{id}` has four root maps of strings. Whatever two people may change at once has a key of its own.
    columns   {column}.name, .type, .place, .unit, .zone, .width, .deleted; {column}.option.{label} -> place
    rows      {row} -> JSON {"#": place, column: value, ...}, the row as it was added; empty once a device deletes it
    cells     {row}.{column}, {row}.{column}.{writer} -> a value set since; {row}.# -> a place set since
    views     {view}.name, .kind, .place, .group; .filters and .sorts -> JSON [{"column": column, ...}]

Every value is text, so numbers are exact and a value outlives a change of its column's type. A deleted row or
column stays in sight for as long as it holds a cell that its deleter had not seen.

Each device sets a cell under its own key, and deletes the keys that it has seen; the server's has no writer. So
values that were set at once all stay. The first by key that is not empty is the cell's, and the others are its rivals.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, Literal, TypedDict, get_args

import msgspec
from msgspec import Struct
from pycrdt import Doc, Map

from plait_sync.client_ids import new_doc

ROOTS = ("columns", "rows", "cells", "views")
PLACE = "#"
ROW_ID = "_row"
"""What queries call a row's id, so no column has this name."""

Maps = dict[str, dict[str, str]]
ColumnType = Literal["text", "number", "date", "datetime", "checkbox", "choice", "person"]

_TYPES: dict[str, ColumnType] = {name: name for name in get_args(ColumnType)}
_is_id = re.compile("[a-z0-9]{1,10}").fullmatch
is_place = re.compile("[0-9a-f]+").fullmatch
_decode_row = msgspec.json.Decoder(dict[str, str]).decode


class Column(Struct):
    id: str
    name: str
    type: ColumnType = "text"
    options: list[str] = []
    unit: str = ""
    """A currency sign or %, which the numbers are stored without."""
    zone: str = "UTC"
    """The time zone that its dates and times are shown and typed in."""
    place: str = ""
    deleted: bool = False


class Row(Struct, gc=False):
    id: str
    place: str
    cells: dict[str, str]


class View(Struct):
    name: str
    columns: set[str]
    """Those that it filters, sorts or groups by."""


class _Rule(Struct):
    column: str


class Table(Struct):
    maps: Maps
    columns: list[Column]
    rows: list[Row]
    views: list[View]
    disputed: int = 0
    """How many cells have rivals."""

    def values(self, column: Column) -> list[str]:
        id = column.id
        return [row.cells.get(id, "") for row in self.rows]

    def named(self, name: str) -> Column | None:
        return next((column for column in self.columns if fold(column.name) == fold(name)), None)


def fold(name: str) -> str:
    return " ".join(name.lower().split())


def distinct_names(names: Iterable[str]) -> list[str]:
    """Numbers the names that repeat: two people can add the same column offline."""
    taken, result = {ROW_ID}, []
    for name in names:
        candidates = (name if number == 1 else f"{name} {number}" for number in count(1))
        result.append(next(candidate for candidate in candidates if fold(candidate) not in taken))
        taken.add(fold(result[-1]))
    return result


def is_table(doc: Doc[Any]) -> bool:
    """False for a table that holds nothing, which reads as the empty text."""
    return any(len(doc.get(root, type=Map)) for root in ROOTS)


def maps_in(doc: Doc[Any]) -> Maps:
    return {root: doc.get(root, type=Map).to_py() or {} for root in ROOTS}


def maps_of(state: bytes) -> Maps:
    return maps_in(new_doc(state))


def of_state(state: bytes) -> Table:
    return read(maps_of(state))


def read(maps: Maps, wanted: Callable[[Column], bool] | None = None) -> Table:
    """Devices write the maps, so anything malformed reads as absent. Columns that are not `wanted` are left out."""
    changed: dict[str, dict[str, str]] = defaultdict(dict)
    disputed = set()
    for key, value in sorted(maps["cells"].items()):
        owner, field = cell = cell_of(key)
        if not changed[owner].get(field):
            changed[owner][field] = value
        elif value not in ("", changed[owner][field]):
            disputed.add(cell)
    written = {c for row, cells in changed.items() if _is_id(row) for c, value in cells.items() if value}
    described = _by_owner(maps["columns"])
    shown = written | {id for id, it in described.items() if "name" in it and not it.get("deleted")}
    columns = [_column(id, described.get(id, {})) for id in filter(_is_id, shown)]
    columns.sort(key=_order)
    for column, name in zip(columns, distinct_names(column.name for column in columns), strict=True):
        column.name = name
    columns = list(filter(wanted, columns))
    fields = dict.fromkeys([PLACE, *(column.id for column in columns if not column.deleted)], str)
    decode = msgspec.json.Decoder(TypedDict("Packed", fields, total=False)).decode  # type: ignore[operator]
    rows = []
    for id in filter(_is_id, maps["rows"] | changed):
        cells = changed.get(id, {})
        if packed := maps["rows"].get(id):
            cells = unpacked(packed, decode) | cells if cells else unpacked(packed, decode)
        elif not any(value and _is_id(column) for column, value in cells.items()):
            continue
        rows.append(Row(id, _place(cells.pop(PLACE, "")), cells))
    rows.sort(key=_order)
    views = [_view(fields) for fields in _by_owner(maps["views"]).values() if "name" in fields]
    return Table(maps, columns, rows, sorted(views, key=lambda view: view.name), len(disputed))


def cell_of(key: str) -> tuple[str, str]:
    """The row and the column of a key in `cells`."""
    row, column, *_ = f"{key}.".split(".", 2)
    return row, column


def unpacked(packed: str, decode: Callable[[str], dict[str, str]] = _decode_row) -> dict[str, str]:
    try:
        return decode(packed)
    except (msgspec.DecodeError, RecursionError):
        return {}


def _by_owner(entries: dict[str, str]) -> dict[str, dict[str, str]]:
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    for key, value in entries.items():
        owner, _, field = key.partition(".")
        if _is_id(owner):
            owners[owner][field] = value
    return owners


def _place(text: str) -> str:
    return text if is_place(text) else ""


def _order(placed: Column | Row) -> tuple[str, str]:
    """What has lost its place comes last."""
    return placed.place or "z", placed.id


def _column(id: str, fields: dict[str, str]) -> Column:
    options = sorted((place, key[7:]) for key, place in fields.items() if key.startswith("option."))
    return Column(
        id,
        fields.get("name", "").strip() or "Column",
        _TYPES.get(fields.get("type", ""), "text"),
        [label for _, label in options],
        fields.get("unit", ""),
        fields.get("zone") or "UTC",
        _place(fields.get("place", "")),
        bool(fields.get("deleted")),
    )


def _view(fields: dict[str, str]) -> View:
    used = {fields.get("group", "")}
    for name in ("filters", "sorts"):
        try:
            used |= {rule.column for rule in msgspec.json.decode(fields.get(name, "[]"), type=list[_Rule])}
        except (msgspec.DecodeError, RecursionError):
            continue
    return View(fields["name"], used)
