"""The agent's clock, and its tools for schedules and reminders."""

from typing import Annotated, Literal
from uuid import UUID, uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.message_commands import first_line
from plait.crew import agents
from plait.schedules import commands, store, times
from plait.schedules.commands import MAX_PROMPT, Short
from plait.schedules.shape import Schedule, Timing

MAX_FOR_A_CHAT = 50
_LISTED = 100
_PROMPT_CHARACTERS = 300

Zone = Annotated[
    str, Meta(max_length=200, description="Such as Asia/Tokyo. Leave it out for the person's own.")
]


async def _zone(work: Work, named: str = "") -> str | None:
    return times.zone_named(named) if named else await times.zone_of(work.chat.tx.sql, work.turn.person.id)


class CurrentTime(Arguments):
    zone: Zone = ""


@tool("reads")
async def current_time(arguments: CurrentTime, work: Work) -> Outcome:
    """Get the present date, day of the week and time. Call it before you work out a date such as "tomorrow"."""
    zone, now = await _zone(work, arguments.zone), await times.now(work.chat.tx.sql)
    unknown = "" if zone else " The person's time zone is not known: ask, if it matters."
    return Outcome(f"It is {times.in_words(now, zone or 'UTC')}.{unknown}")


class NewSchedule(Arguments):
    kind: Literal["reminder", "task"]
    title: Annotated[str, Meta(max_length=120, pattern=r"\S", description="A few words, for its card.")]
    prompt: Annotated[
        str,
        Meta(
            max_length=MAX_PROMPT,
            pattern=r"\S",
            description="A reminder's words. For a task, all that it needs to know: it sees nothing of this chat.",
        ),
    ]
    in_minutes: Annotated[int, Meta(ge=0, le=10**7, description="Once, so long from now.")] = 0
    at: Annotated[Short, Meta(description="Once, at a local time such as 2030-01-31T09:30.")] = ""
    cron: Annotated[
        Short, Meta(description="Repeatedly, in local time: five fields, such as 30 9 * * 1-5.")
    ] = ""
    zone: Zone = ""


@tool("changes", lasting=True)
async def create_schedule(arguments: NewSchedule, work: Work) -> Outcome:
    """Arrange something for later, when the person asks. A reminder posts its words in this chat and notifies them. A
    task is done in the background, and its report arrives here. Give one of in_minutes, at and cron. Tell the person
    the time that the result names. To change a schedule, cancel it and create another."""
    chat, sql = work.chat, work.chat.tx.sql
    zone, now = await _zone(work, arguments.zone), await times.now(sql)
    if sum(map(bool, (arguments.in_minutes, arguments.at, arguments.cron))) != 1:
        raise ToolError("Give exactly one of in_minutes, at and cron.")
    timing = (
        Timing(zone or "UTC", at=round(now + 60 * arguments.in_minutes))
        if arguments.in_minutes
        else times.parse(arguments.at, arguments.cron, zone)
    )
    if timing.at and timing.at <= now:
        raise ToolError(f"That time has passed. It is now {times.in_words(now, timing.zone)}.")
    waiting = await sql.fetchval("SELECT count(due) FROM schedules WHERE chat = $1", chat.id)
    if waiting >= MAX_FOR_A_CHAT:
        raise ToolError(f"This chat has {MAX_FOR_A_CHAT} schedules waiting. Cancel some first.")
    words = first_line(arguments.title), arguments.prompt.strip()
    schedule = Schedule(uuid4(), chat.head.project, chat.id, work.turn.person, arguments.kind, *words, timing)
    schedule.agent = agent.id if (agent := await agents.speaking(chat)) else None
    schedule.tainted = work.turn.tainted
    await commands.add(chat, schedule)
    coming = "; ".join(times.in_words(time, timing.zone) for time in schedule.upcoming)
    return Outcome(f"Scheduled, with the id {schedule.id}. Next: {coming}.", schedule=schedule.id)


def _described(schedule: Schedule, chat: UUID) -> str:
    timing, state = schedule.timing, "waiting for events"
    if schedule.paused:
        state = "paused"
    elif timing:
        state = (
            f"next on {times.in_words(schedule.upcoming[0], timing.zone)}" if schedule.upcoming else "over"
        )
    facts = [schedule.kind, *([f"cron {timing.cron}"] if timing and timing.cron else []), state]
    facts += [f"{schedule.owner.name}'s", "in this chat" if schedule.chat == chat else "in another chat"]
    # Words that untrusted content may have shaped stay out, so that listing does not taint the turn.
    words = "" if schedule.tainted else f": {schedule.prompt[:_PROMPT_CHARACTERS]!r}"
    return f"- {schedule.id} {schedule.title!r} ({', '.join(facts)}){words}"


@tool("reads")
async def list_schedules(arguments: Arguments, work: Work) -> Outcome:
    """List this project's reminders, scheduled tasks and webhooks, with their ids and next times."""
    chat = work.chat
    found = await store.where(
        chat.tx.sql,
        "project = $1 ORDER BY due, chat <> $2, id LIMIT $3",
        chat.head.project,
        chat.id,
        _LISTED + 1,
    )
    more = (
        [f"These are the first {_LISTED}. The Schedules page has them all."] if len(found) > _LISTED else []
    )
    lines = [*(_described(schedule, chat.id) for schedule in found[:_LISTED]), *more]
    return Outcome("\n".join(lines) or "This project has no schedules.")


class CancelSchedule(Arguments):
    id: UUID


@tool("changes", lasting=True)
async def cancel_schedule(arguments: CancelSchedule, work: Work) -> Outcome:
    """Stop a reminder, scheduled task or webhook. It stays on the Schedules page, where people can resume or delete it."""
    tx = work.chat.tx
    schedule = (await store.lock(tx, work.chat.head.project)).get(arguments.id)
    if schedule is None:
        raise ToolError("This project has no schedule with that id. Call list_schedules.")
    await store.pause(tx, schedule, schedule.paused or "person")
    return Outcome(f"{schedule.title!r} is stopped, and will not run again.", schedule=schedule.id)
