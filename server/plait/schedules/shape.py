"""A schedule, as the map `schedules` of `project:{project}` holds it, by its id."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait_sync.frames import Person

ScheduleKind = Literal["task", "reminder", "webhook"]
SchedulePause = Literal["person", "access", "chat_deleted", "chat_moved", "restored", "imported"]


class Timing(Struct):
    """One moment, or a cron expression that is read in the zone."""

    zone: str
    at: float | None = None
    cron: str | None = None


class ScheduleRun(Struct):
    at: float
    task: UUID | None
    """None for a reminder."""


class Schedule(Struct):
    id: UUID
    project: UUID
    chat: UUID
    owner: Person
    """Whoever last changed or resumed it. It runs with their rights, and they pay."""
    kind: ScheduleKind
    title: str
    prompt: str
    timing: Timing | None
    """None for a webhook."""
    agent: UUID | None = None
    tainted: bool = False
    """Whether a model wrote the prompt with untrusted content before it."""
    paused: SchedulePause | None = None
    upcoming: list[float] = []
    """Its next few times. The first is owed until it has fired."""
    delayed: str = ""
    """Why the time that is owed could not fire."""
    last: ScheduleRun | None = None
    has_secret: bool = False
