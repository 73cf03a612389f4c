"""Dates and times as people write them, in English and Russian."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
)
_MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
_TIME = (
    r"(?:(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,9}))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<offset>z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<name>[a-zа-я]{3,9})\.?"
_SPELLINGS = [
    re.compile(spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)(?P=mark)(?P<year>\d{4})(?: ?г\.?)?",
        # With a short year, 1.2.10 is more likely a version and 12-03-24 may start with the year.
        r"(?P<one>\d\d?)/(?P<two>\d\d?)/(?P<year>\d\d)",
        r"(?P<one>\d\d)\.(?P<two>\d\d)\.(?P<year>\d\d)",
        rf"{_WEEKDAY}{_DAY}[-/. ]{{0,2}}{_NAME}[-/, ]{{1,2}}(?P<year>\d{{4}}|\d\d)(?: ?г\.?| года)?",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY}[-, ]{{1,2}}(?P<year>\d{{4}})",
    )
]
# As in spreadsheets, a short year from here on is of the last century.
_PIVOT_YEAR = 50
_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")


class Moment(NamedTuple):
    """As read with the day first, and with the month first."""

    day_first: datetime | None
    month_first: datetime | None


def parse(text: str) -> Moment | None:
    if not 6 <= len(text) <= 60:
        return None
    text = " ".join(text.lower().split())
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict("")
    if "one" in parts:
        one, two = int(parts["one"]), int(parts["two"])
        moment = Moment(_at(parts, two, one), _at(parts, one, two))
    else:
        month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
        moment = Moment(only := _at(parts, month, int(parts["day"])), only)
    return moment if any(moment) else None


def of_serial(text: str) -> Moment | None:
    """A spreadsheet's count of days, from 1954 to 2091. Only a column's name or type tells it from a number."""
    if not re.fullmatch(r"[2-6][0-9]{4}(?:\.[0-9]{1,15})?", text):
        return None
    moment = _SERIAL_ZERO + timedelta(seconds=round(float(text) * 86_400))
    return Moment(moment, moment)


def serial(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _SERIAL_ZERO) / timedelta(days=1)


def _at(parts: dict[str, str], month: int, day: int) -> datetime | None:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < _PIVOT_YEAR else 1900
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    clock = hour, int(parts["minute"] or 0), int(parts["second"] or 0), int(parts["part"].ljust(6, "0")[:6])
    try:
        return datetime(year, month, day, *clock, tzinfo=_zone(parts["offset"])) if year >= 1000 else None
    except ValueError:
        return None


def _zone(offset: str) -> tzinfo | None:
    if not (parts := re.search(r"([+-])(\d\d?):?(\d\d)?$", offset)):
        return UTC if offset else None
    span = timedelta(hours=int(parts[2]), minutes=int(parts[3] or 0))
    return timezone(-span if parts[1] == "-" else span)


def is_whole_day(moment: datetime) -> bool:
    return not (moment.tzinfo or moment.hour or moment.minute or moment.second or moment.microsecond)


def stored(moment: datetime, zone: tzinfo) -> str:
    """An instant, with the offset that `zone` has then. One without an offset is taken to be in `zone`."""
    try:
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        # Before standard time, offsets had seconds.
        return (moment.astimezone(UTC) if len(f"{moment:%z}") > 5 else moment).isoformat()
    except OverflowError:
        return moment.isoformat()
