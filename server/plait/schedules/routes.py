"""What the form for a schedule needs, and each person's time zone."""

from litestar import post, put
from msgspec import Struct

from plait.accounts.tokens import Session
from plait.node import Node
from plait.schedules import hooks, times
from plait.schedules.commands import Short


class TimesWanted(Struct, forbid_unknown_fields=True):
    zone: Short
    at: Short | None = None
    cron: Short | None = None


@post("/schedule-times", status_code=200, summary="The next times that a schedule would have")
async def preview_times(data: TimesWanted, node: Node, session: Session) -> list[float]:
    return times.after(times.parse(data.at, data.cron, data.zone), await times.now(node.engine.pool))


class Zone(Struct):
    zone: Short


@put("/time-zone", status_code=204, summary="Set the zone in which your times are read")
async def set_zone(data: Zone, node: Node, session: Session) -> None:
    await node.engine.pool.execute(
        """INSERT INTO time_zones AS old VALUES ($1, $2)
        ON CONFLICT (person) DO UPDATE SET zone = $2 WHERE old.zone <> $2""",
        *(session.person.id, times.zone_named(data.zone)),
    )


ROUTES = [preview_times, set_zone, hooks.replace_secret, hooks.deliver]
