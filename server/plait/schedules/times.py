"""When a schedule is due. Times are seconds since 1970, since local times repeat and skip."""

from datetime import UTC, datetime
from functools import cache
from itertools import islice
from uuid import UUID
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from plait.schedules.shape import Timing
from plait_sync.database import Pool, Sql
from plait_sync.problems import Refusal

SHOWN = 3
_YEARS = range(2000, 2200)
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_CRON_ADVICE = "Write minute, hour, day of the month, month and day of the week, as in `30 9 * * MON-FRI`."


async def now(sql: Pool | Sql) -> float:
    """By the database's clock, which every node shares."""
    seconds: float = await sql.fetchval("SELECT extract(epoch FROM clock_timestamp())::float")
    return seconds


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}


def zone_named(name: str) -> str:
    if zone := _zones().get(name.strip().replace(" ", "_").casefold()):
        return zone
    raise Refusal("invalid", f"{name!r} is not a time zone. Name one such as Europe/Berlin or UTC.")


async def zone_of(sql: Pool | Sql, person: str) -> str | None:
    """That of the device on which they last opened the app."""
    zone: str | None = await sql.fetchval("SELECT zone FROM time_zones WHERE person = $1", UUID(person))
    return zone


def parse(at: str | None, cron: str | None, zone: str | None) -> Timing:
    if at and not cron:
        moment = _moment(at)
        if moment.tzinfo:
            return Timing(zone_named(zone or "UTC"), at=round(moment.timestamp(), 3))
        zone = _needed(zone)
        return Timing(zone, at=moment.replace(tzinfo=ZoneInfo(zone)).timestamp())
    if cron and not at:
        return Timing(_needed(zone), cron=_expression(cron))
    raise Refusal("invalid", "Give either `at`, for one time, or `cron`, to repeat.")


def _needed(zone: str | None) -> str:
    if not zone:
        raise Refusal("invalid", "The time zone is not known. Give `zone`, such as Europe/Berlin.")
    return zone_named(zone)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text := text.strip().upper())
    except ValueError:
        moment = None
    # A date alone would parse, as midnight.
    if moment is None or moment.year not in _YEARS or len(text) <= len("2030-01-31"):
        raise Refusal("invalid", f"{text!r} is not a date with a time. Write it as 2030-01-31T09:30.")
    return moment


def _expression(text: str) -> str:
    fields = _SHORTHANDS.get(text.strip().lower(), text).upper().split()
    cron = " ".join(fields)
    if len(fields) != 5:
        raise Refusal("invalid", f"{cron!r} does not have five fields. {_CRON_ADVICE}")
    try:
        next(CronSim(cron, datetime(_YEARS[0], 1, 1, tzinfo=UTC)))
    except StopIteration:
        raise Refusal("invalid", f"No date matches {cron!r}. {_CRON_ADVICE}") from None
    except (CronSimError, AssertionError, TypeError, ValueError) as error:
        why = f" ({error})" if isinstance(error, CronSimError) else ""
        raise Refusal("invalid", f"{cron!r} is not a cron expression{why}. {_CRON_ADVICE}") from None
    return cron


def after(timing: Timing | None, moment: float) -> list[float]:
    """The next few times. A fixed hour that the clocks skip comes as they jump, and one that they repeat comes once."""
    if timing is None or timing.cron is None:
        return [timing.at] if timing and timing.at and timing.at > moment else []
    local = CronSim(timing.cron, datetime.fromtimestamp(moment, ZoneInfo(timing.zone)))
    # Within a repeated hour it offers that hour's first pass, which is over.
    return list(islice((time for it in local if (time := it.timestamp()) > moment), SHOWN))


def in_words(moment: float, zone: str) -> str:
    """For a model."""
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%A %Y-%m-%d %H:%M} ({zone})"
