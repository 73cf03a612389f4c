"""Turns a column of values as written into values as stored, and finds its type. It asks rather than guesses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

from plait.tables import dates, limits, numbers, values
from plait.tables.plans import DateOrder, DecimalMark
from plait.tables.shape import Column, ColumnType

_SAMPLED = 200
_NEEDED_SHARE = 0.8
_MAX_CHOICES = 12
_USES_PER_CHOICE = 3
_TRUTHS = dict.fromkeys(("true", "yes", "да", "истина"), "true") | dict.fromkeys(
    ("false", "no", "нет", "ложь"), "false"
)
_TICKS = _TRUTHS | {"1": "true", "x": "true", "y": "true", "✓": "true", "0": "false", "n": "false"}
is_stand_in = re.compile(
    r"[-–—?.]+|#?n/?a|nan|-?inf(?:inity)?|null|none|tb[adc]|unknown|н/?д|#[a-z/0]+[!?]", re.I
).fullmatch
_names_codes = re.compile(
    r"(?<![^\W\d_])(?:(?:tele|home|work|cell|mobile)?phone(?:n[or]|number)?|tel|telefon|mobile|fax|whatsapp"
    r"|zip|zip.?code|post(?:al)?.?code|postal|телефона?|тел|мобильный|инн)(?![^\W\d_])",
    re.I,
).search
# As stored, and without the three decimals that could be thousands.
_is_clear_number = re.compile(rf"(?!.*\.[0-9]{{3}}$){values.PATTERNS['number']}").fullmatch
_names_dates = re.compile(r"(?<![^\W_])(?:date|дата)(?![^\W_])", re.I).search

T = TypeVar("T")


class Habits(NamedTuple):
    """How to read a value that has two readings, where the rest of its column does not tell."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    point_is_usual: bool = True
    """Whether 1.234 needs no question. It does in a file with semicolons."""
    numerals: Collection[str] = ()
    """Values whose point is known to be a decimal one."""


class Respelled(NamedTuple):
    stored: dict[str, str]
    """By the value as written. One that is not here stays as it is."""
    unclear: tuple[Literal["decimal", "date_order"], str] | None = None
    """What has to be asked, and a value that shows why."""
    decimal: DecimalMark | None = None
    """The mark that its values prove."""


def infer(name: str, written: Sequence[str], zone: str) -> Column:
    filled = [value for value in written if value]
    distinct = list(dict.fromkeys(filled))
    telling = [value for value in filled[:: len(filled) // _SAMPLED + 1] if not is_stand_in(value)]
    column = Column("", name, zone=zone)
    if not telling:
        return column
    needed = _NEEDED_SHARE * len(telling)
    if sum(value.lower() in _TRUTHS for value in telling) == len(telling):
        column.type = "checkbox"
    elif sum(dates.parse(value) is not None for value in telling) >= needed:
        moments = (dates.parse(value) for value in distinct if ":" in value)
        timed = any(not dates.is_whole_day(at) for moment in moments if moment for at in moment if at)
        column.type = "datetime" if timed else "date"
    elif _names_dates(name) and all(map(dates.of_serial, telling)):
        column.type = "datetime" if any("." in value for value in telling) else "date"
    elif sum(numbers.parse(value) is not None for value in telling) >= needed:
        if not _are_codes(name, distinct) and (unit := _unit(distinct)) is not None:
            column.type, column.unit = "number", unit
    elif len(distinct) <= 3 * _MAX_CHOICES and all(
        is_option(it) and not numbers.is_code(it) for it in distinct
    ):
        # Of "Won" and "won", the commoner is the choice.
        labels = {_folded(value): value for value, _ in reversed(Counter(filled).most_common())}
        if len(labels) <= min(_MAX_CHOICES, len(filled) // _USES_PER_CHOICE):
            column.type, column.options = (
                "choice",
                list(dict.fromkeys(labels[_folded(it)] for it in distinct)),
            )
    return column


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).lower().split()).removesuffix(".")


def is_option(label: str) -> bool:
    return 0 < len(label) <= limits.MAX_OPTION_CHARACTERS and "\n" not in label


def _are_codes(name: str, distinct: list[str]) -> bool:
    """Long whole numbers of one length are phone, account or order numbers."""
    lengths = set(map(len, distinct))
    is_uniform = len(lengths) == 1 and min(lengths) >= 10 and all(map(str.isdigit, distinct))
    return bool(is_uniform or _names_codes(name) or any(map(numbers.is_code, distinct)))


def _unit(distinct: list[str]) -> str | None:
    """None if the numbers cannot be added up: they have two currencies, or only some are percentages."""
    plain = set(filter(values.is_number, distinct))
    units = {number.unit for value in distinct if value not in plain and (number := numbers.parse(value))}
    units |= {""} if plain else set()
    named = units - {""}
    return None if len(named) > 1 or units == {"", "%"} else "".join(named)


def respell(
    column: Column, written: Iterable[str], habits: Habits, people: Collection[str] = ()
) -> Respelled:
    if column.type == "text":
        return Respelled({})
    distinct = [value for value in dict.fromkeys(written) if value]
    if column.type == "number":
        return _numbers(column, distinct, habits)
    if column.type in ("date", "datetime"):
        return _dates(column, distinct, habits)
    labels: dict[ColumnType, Collection[str]] = {"choice": column.options, "person": people}
    exact = set(labels.get(column.type, ()))
    known = _TICKS if column.type == "checkbox" else {_folded(label): label for label in exact}
    return Respelled({value: known.get(_folded(value), value) for value in distinct if value not in exact})


def _proven(readings: Iterable[tuple[object, object]]) -> int | None:
    """Which reading the values that have only one agree on."""
    sides = {int(first is None) for first, second in readings if (first is None) != (second is None)}
    return sides.pop() if len(sides) == 1 else None


def _chosen(
    readings: Mapping[str, tuple[T | None, T | None]], side: int | None
) -> tuple[dict[str, T], list[str]]:
    """Each value's reading, and the values that have two while no side is chosen."""
    chosen, unclear = {}, []
    for value, (first, second) in readings.items():
        if side is None and first and second and first != second:
            unclear.append(value)
        elif reading := (second or first) if side else (first or second):
            chosen[value] = reading
    return chosen, unclear


def _numbers(column: Column, distinct: list[str], habits: Habits) -> Respelled:
    if all(map(_is_clear_number, distinct)):
        return Respelled({}, None, "." if any("." in value for value in distinct) else None)
    readings = {
        value: number[:2]
        for value in distinct
        if (number := numbers.parse(value)) and number.unit in ("", column.unit)
    }
    readings |= {value: (point, point) for value, (point, _) in readings.items() if value in habits.numerals}
    marks: tuple[DecimalMark, DecimalMark] = (".", ",")
    side = proven = _proven(readings.values())
    if side is None and habits.decimal:
        side = marks.index(habits.decimal)
    if (
        side is None
        and habits.point_is_usual
        and all(point and "," not in value for value, (point, _) in readings.items())
    ):
        side = 0
    stored, unclear = _chosen(readings, side)
    return Respelled(
        stored, ("decimal", unclear[0]) if unclear else None, None if proven is None else marks[proven]
    )


def _dates(column: Column, distinct: list[str], habits: Habits) -> Respelled:
    readings = {
        value: moment for value in distinct if (moment := dates.parse(value) or dates.of_serial(value))
    }
    side = _proven(readings.values())
    if side is None and habits.date_order:
        side = int(habits.date_order == "month_first")
    moments, unclear = _chosen(readings, side)
    if column.type == "date":
        stored = {value: at.date().isoformat() for value, at in moments.items() if dates.is_whole_day(at)}
    else:
        zone = values.zone_of(column)
        stored = {value: dates.stored(at, zone) for value, at in moments.items()}
    return Respelled(stored, ("date_order", unclear[0]) if unclear else None)
