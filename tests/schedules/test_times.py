from datetime import datetime

import pytest

from plait.schedules import times
from plait_sync.problems import Refusal


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("at", "zone", "meant"),
    [
        ("2030-07-01T09:30", "Europe/Berlin", "2030-07-01T07:30Z"),
        (" 2030-01-01 09:30:00 ", "america/new york", "2030-01-01T14:30Z"),
        ("2030-01-01t09:30:00.250z", None, "2030-01-01T09:30:00.250Z"),
        ("2030-01-01T09:30+05:45", "Asia/Tokyo", "2030-01-01T03:45Z"),
        ("2030-10-27T02:30", "Europe/Berlin", "2030-10-27T00:30Z"),
    ],
)
def test_a_moment_is_read_by_its_offset_or_else_in_the_zone(at, zone, meant):
    assert times.parse(at, None, zone).at == seconds(meant)


@pytest.mark.parametrize(
    ("at", "cron", "zone", "cause"),
    [
        (None, None, "UTC", "either"),
        ("2030-01-01T09:00Z", "@daily", "UTC", "either"),
        ("2030-01-01T09:00", None, None, "zone is not known"),
        ("2030-01-01", None, "UTC", "not a date with a time"),
        ("01/02/2030 09:00", None, "UTC", "not a date with a time"),
        ("9999-12-31T23:59-12:00", None, "UTC", "not a date with a time"),
        (None, "0 9 * * *", "../../etc/passwd", "not a time zone"),
        (None, "* * * * * *", "UTC", "five fields"),
        (None, "0 25 * * *", "UTC", "Bad hour"),
        (None, "0 9 30 2 *", "UTC", "Bad day-of-month"),
        (None, "0 9 * * 5L/2", "UTC", "not a cron expression"),
        (None, "0 9 */31 2 1#5", "UTC", "No date matches"),
    ],
)
def test_a_timing_that_cannot_be_read_is_refused_with_the_cause(at, cron, zone, cause):
    with pytest.raises(Refusal, match=cause):
        times.parse(at, cron, zone)


def test_an_hourly_schedule_keeps_its_pace_through_a_repeated_hour():
    timing = times.parse(None, "@Hourly", "Europe/Berlin")
    found = times.after(timing, seconds("2030-10-26T23:30Z"))
    assert found == [seconds(f"2030-10-27T0{hour}:00Z") for hour in range(3)]
