"""How each type's values are stored. Any other text is kept too, and flagged."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from plait.tables.shape import Column, ColumnType
from plait_sync.problems import Refusal

MAX_DECIMALS = 18

# Python, DuckDB and JavaScript read these alike.
_DAY = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
_MINUTE = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
PATTERNS: dict[ColumnType, str] = {
    "number": rf"-?(?:0|[1-9][0-9]{{0,17}})(?:\.[0-9]{{1,{MAX_DECIMALS}}})?",
    "date": _DAY,
    "datetime": rf"{_DAY}T{_MINUTE}:[0-5][0-9](?:\.[0-9]{{1,6}})?(?:Z|[+-]{_MINUTE})",
    "checkbox": "true|false",
}

is_number = re.compile(PATTERNS["number"]).fullmatch


def fitting(column: Column, people: Collection[str] | None = None) -> Callable[[str], object]:
    """Tells whether a value that is not empty fits. Without `people`, any name does."""
    if column.type == "choice":
        return set(column.options).__contains__
    if column.type == "person" and people is not None:
        return people.__contains__
    if column.type not in PATTERNS:
        return bool
    matches = re.compile(PATTERNS[column.type]).fullmatch
    if column.type in ("date", "datetime"):
        return lambda value: matches(value) and _is_in_calendar(value)
    return matches


def _is_in_calendar(value: str) -> bool:
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return False
    return True


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise Refusal("invalid", f"{name!r} is not a time zone. Use a name such as Europe/Berlin.") from None


def zone_of(column: Column) -> tzinfo:
    try:
        return zone_named(column.zone)
    except Refusal:
        return UTC
