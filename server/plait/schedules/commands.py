"""Commands on schedules. Any editor may change one, and then owns it, so nobody can have the agent act as another."""

from typing import Annotated
from uuid import UUID, uuid4

from msgspec import Meta

from plait import rights
from plait.chats.chat import Chat, editing
from plait.chats.message_commands import first_line
from plait.commands import Command, handles
from plait.node import Node
from plait.schedules import firing, store, times
from plait.schedules.shape import Schedule, ScheduleKind, Timing
from plait.secrets import store as secrets
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

MAX_PROMPT = 10_000
MAX_SCHEDULES = 20_000

Short = Annotated[str, Meta(max_length=200)]


class ScheduleCommand(Command):
    schedule_id: UUID


class Described(ScheduleCommand):
    """`at` is an ISO time. Without an offset it is read in `zone`, as `cron` is, or else in the sender's own."""

    chat_id: UUID
    prompt: str
    title: Short = ""
    at: Short | None = None
    cron: Short | None = None
    zone: Short | None = None


async def _timing(tx: Transaction, person: Person, command: Described, kind: ScheduleKind) -> Timing | None:
    if kind != "webhook":
        return times.parse(command.at, command.cron, command.zone or await times.zone_of(tx.sql, person.id))
    if command.at or command.cron:
        raise Refusal("invalid", "A webhook runs when it is called, so it takes neither `at` nor `cron`.")
    return None


def check_prompt(prompt: str) -> None:
    if not prompt.strip() or len(prompt) > MAX_PROMPT:
        raise Refusal(
            "invalid", f"A schedule needs 1 to {MAX_PROMPT:,} characters. Put the details in a file or skill."
        )


async def _words(node: Node, chat: Chat, person: Person, command: Described) -> tuple[str, str]:
    """The title and the prompt."""
    check_prompt(command.prompt)
    if chat.head.parent:
        raise Refusal("invalid", "This chat is a subagent's or a task's. Use the chat that it came from.")
    mask = await secrets.mask(chat.tx.sql, node, person.id, chat.head.project)
    return first_line(mask(command.title.strip() or command.prompt)), mask(command.prompt.strip())


def _first_times(timing: Timing | None, now: float) -> list[float]:
    """A moment that has passed is owed at once: the command may have waited in an outbox."""
    return [timing.at] if timing and timing.at else times.after(timing, now)


async def keep(tx: Transaction, schedule: Schedule) -> None:
    known = await store.lock(tx, schedule.project)
    if known.get(schedule.id):
        raise Refusal("conflict", "This schedule id is taken. Choose a new one.")
    if len(known) >= MAX_SCHEDULES:
        raise Refusal("too_large", f"A project can have {MAX_SCHEDULES:,} schedules. Delete some first.")
    schedule.upcoming = _first_times(schedule.timing, await times.now(tx.sql))
    await store.put(tx, schedule)


async def add(chat: Chat, schedule: Schedule) -> None:
    await keep(chat.tx, schedule)
    if chat.head.leaf is None and not chat.head.titled:
        chat.listing["title"] = schedule.title


class CreateSchedule(Described, tag="schedule.create"):
    """A task's report arrives in the chat. A reminder posts the prompt itself, and asks no model."""

    kind: ScheduleKind = "task"


@handles
async def create_schedule(command: CreateSchedule, tx: Transaction, person: Person, node: Node) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        timing, words = (
            await _timing(tx, person, command, command.kind),
            await _words(node, chat, person, command),
        )
        id, project = command.schedule_id, chat.head.project
        await add(chat, Schedule(id, project, chat.id, person, command.kind, *words, timing))


async def project_of(tx: Transaction, person: Person, id: UUID) -> UUID:
    """For someone who may change the schedule."""
    project = (await store.get(tx.sql, id)).project
    await rights.require(tx.sql, person, "project", project, "editor")
    return project


def take_over(schedule: Schedule, person: Person) -> None:
    """The last owner's secret must not start tasks in the name of the next."""
    schedule.has_secret &= schedule.owner.id == person.id
    schedule.owner = person


class ConfigureSchedule(Described, tag="schedule.configure"):
    """Replaces its chat, words and times. Only a pause that a person chose outlasts this."""


@handles
async def configure_schedule(command: ConfigureSchedule, tx: Transaction, person: Person, node: Node) -> None:
    project = await project_of(tx, person, command.schedule_id)
    async with editing(tx, person, command.chat_id) as chat:
        if chat.head.project != project:
            raise Refusal("invalid", "Choose a chat in the schedule's own project.")
        schedule = await store.locked(tx, project, command.schedule_id)
        timing = await _timing(tx, person, command, schedule.kind)
        title, prompt = await _words(node, chat, person, command)
        now, old = await times.now(tx.sql), schedule.timing
        is_same_moment = timing and old and timing.at and timing.at == old.at
        if timing != old and not is_same_moment:
            schedule.upcoming, schedule.delayed = _first_times(timing, now), ""
        if schedule.paused not in (None, "person"):
            _resume(schedule, timing, now)
        schedule.tainted &= prompt == schedule.prompt
        schedule.chat, schedule.title, schedule.prompt, schedule.timing = chat.id, title, prompt, timing
        take_over(schedule, person)
        await store.put(tx, schedule)
        if chat.head.leaf is None and not chat.head.titled:
            chat.listing["title"] = title


def _resume(schedule: Schedule, timing: Timing | None, now: float) -> None:
    """Times that passed during the pause are not made up."""
    schedule.paused, schedule.upcoming = None, times.after(timing, now)


class PauseSchedule(ScheduleCommand, tag="schedule.pause"):
    paused: bool


@handles
async def pause_schedule(command: PauseSchedule, tx: Transaction, person: Person) -> None:
    schedule = await store.locked(tx, await project_of(tx, person, command.schedule_id), command.schedule_id)
    if command.paused:
        await store.pause(tx, schedule, schedule.paused or "person")
    elif schedule.paused:
        await _check_chat(tx, schedule)
        _resume(schedule, schedule.timing, await times.now(tx.sql))
        take_over(schedule, person)
        await store.put(tx, schedule)


async def _check_chat(tx: Transaction, schedule: Schedule) -> None:
    if await tx.sql.fetchval("SELECT project FROM chats WHERE id = $1", schedule.chat) != schedule.project:
        raise Refusal("conflict", "Its chat was deleted or has moved. Edit the schedule, and choose another.")


class RunSchedule(ScheduleCommand, tag="schedule.run"):
    """Runs it now, as the sender, even if it is paused. Its times stay as they are."""


@handles
async def run_schedule(command: RunSchedule, tx: Transaction, person: Person, node: Node) -> None:
    project = await project_of(tx, person, command.schedule_id)
    await _check_chat(tx, seen := await store.get(tx.sql, command.schedule_id))
    async with editing(tx, person, seen.chat) as chat:
        schedule, now = await store.locked(tx, project, seen.id), await times.now(tx.sql)
        if (schedule.chat, project) != (chat.id, chat.head.project):
            raise Refusal("conflict", "Its chat has just changed. Look again, then run it.")
        occasion = (
            firing.occasion(schedule, now) if schedule.timing else "[A trial of a webhook, with no event.]"
        )
        await firing.run(node, chat, schedule, person, uuid4(), now, occasion)
        await store.put(tx, schedule)


class DeleteSchedule(ScheduleCommand, tag="schedule.delete"):
    """Tasks that it has started go on."""


@handles
async def delete_schedule(command: DeleteSchedule, tx: Transaction, person: Person) -> None:
    project = await project_of(tx, person, command.schedule_id)
    await store.remove(tx, await store.locked(tx, project, command.schedule_id))
