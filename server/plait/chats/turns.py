"""How turns and answers begin and end. Commands and the worker both decide here, under the chat's lock."""

import time
from uuid import UUID, uuid4

from msgspec.structs import replace

from plait import jobs
from plait.agent.tools import results
from plait.chats import drafts, notices, usage
from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import (
    Cause,
    Change,
    Message,
    NoticePart,
    Phase,
    Ref,
    SelectionPart,
    Status,
    ToolPart,
    ToolStatus,
    Turn,
)
from plait.crew import floor, goals, reports
from plait.files import chat_folders
from plait.holds import Holds
from plait_sync.frames import Person
from plait_sync.problems import Refusal

OPEN: tuple[ToolStatus, ...] = ("pending", "approval", "question", "running")
DELEGATE = "delegate"
_REPORTED: dict[str, ToolStatus] = {"done": "done", "partial": "failed", "stopped": "cancelled"}


def worked(turn: Turn, now: float) -> float:
    return turn.worked + (
        0 if turn.phase in ("queued", "loading", "transcribing", "waiting") else max(0, now - turn.since)
    )


def set_phase(turn: Turn, phase: Phase, detail: str = "", retry_at: float | None = None) -> None:
    turn.worked = worked(turn, now := time.time())
    turn.phase, turn.since, turn.detail, turn.retry_at = phase, now, detail, retry_at


async def _replace_job(chat: Chat, job: int | None, held_seconds: float | None = None) -> None:
    """Whoever ran the old job loses the right to write."""
    chat.tx.advance_fence(chat.doc_id)
    queued = await chat.tx.sql.fetchval(
        """UPDATE chats SET job = $2, claimed = $3::float IS NOT NULL, held_until = now() + make_interval(secs => $3)
        FROM (SELECT job AS was FROM chats WHERE id = $1) before
        WHERE id = $1 RETURNING CASE WHEN was > 0 THEN was END""",
        *(chat.id, job, held_seconds),
    )
    if queued is not None:
        await jobs.withdraw(chat.tx.sql, queued)


async def _enqueue(chat: Chat, after: float = 0) -> int:
    parent = chat.head.parent
    kind: jobs.Kind = "turn" if parent is None else "task" if parent.task else "subagent"
    return await jobs.enqueue(chat.tx.sql, kind, chat.id, after)


async def dispatch(chat: Chat) -> None:
    """Hands the turn to a new job, which goes on from what is committed."""
    await resume(chat)
    # Children stay in the queue, which limits how many run at once.
    if (holds := Holds.here) and holds.is_free() and chat.head.parent is None:
        await _hold(chat, holds)
    else:
        await _replace_job(chat, await _enqueue(chat))


async def _hold(chat: Chat, holds: Holds) -> None:
    tx, job = chat.tx, holds.new_job()
    fence: int | None = None

    def start(committed: bool) -> None:
        # The same transaction may have gone on to replace this job.
        if committed and chat.doc_id not in tx.deleted and tx.head(chat.doc_id).fence == fence:
            holds.start(chat.id, job, tx.head(chat.doc_id))
        else:
            holds.end(job)

    tx.afterwards.append(start)
    await _replace_job(chat, job, holds.seconds)
    fence = tx.head(chat.doc_id).fence


async def resume(chat: Chat) -> None:
    turn = chat.head.turn
    assert turn is not None
    set_phase(turn, "queued")
    if turn.answer:
        _set_status(await chat.post(turn.answer), "streaming")


async def take_over(chat: Chat) -> None:
    """Dispatches a turn that has lost its worker. The time since then was not work."""
    if turn := chat.head.turn:
        turn.since = time.time()
    await dispatch(chat)


async def wait_for_person(chat: Chat, turn: Turn, answer: Post, until: float | None) -> None:
    """Frees the worker. A card with a deadline leaves a job for that time."""
    set_phase(turn, "waiting")
    _set_status(answer, "waiting")
    notices.card(chat, turn, answer)
    job = None if until is None else await _enqueue(chat, until - time.time())
    await _replace_job(chat, job)


def _is_subagent_at_work(call: ToolPart) -> bool:
    return call.status == "running" and call.child is not None


async def subagents(chat: Chat, answer: Post) -> list[tuple[int, ToolPart, Chat]]:
    """Locks those that the answer is waiting for. Call it before locking a file or the project."""
    calls = [(index, call) for index, call in answer.last_calls() if _is_subagent_at_work(call)]
    return [(index, call, await chat.child(call.child)) for index, call in calls if call.child]


async def wait_for_subagents(chat: Chat, turn: Turn, answer: Post) -> None:
    """Frees the worker. Their news brings the next."""
    theirs = [child.head.turn for _, _, child in await subagents(chat, answer)]
    needs_person = any(it and it.phase == "waiting" for it in theirs)
    phase: Phase = "waiting" if needs_person else "tool"
    if phase != turn.phase:
        set_phase(turn, phase, DELEGATE)
        if needs_person:
            chat.listing["card"] = chat.next_number()  # Its own last card stays settled.
    _set_status(answer, "waiting" if needs_person else "streaming")
    await _replace_job(chat, None)


async def take_report(chat: Chat, turn: Turn, answer: Post, index: int, call: ToolPart, reason: str) -> None:
    """Ends a subagent's call with what it has done, stopping it first if it still works."""
    assert call.child is not None
    child = await chat.child(call.child)
    if child.head.turn:
        await stop(child, child.head.turn)
    report = await reports.take(child)
    call.changes, call.sources, call.incomplete = report.changes, report.sources, report.incomplete
    for change in report.changes:
        note_change(turn, change)
    chat.head.folder = chat.head.folder or child.head.folder
    chat.head.tainted |= child.head.tainted
    usage.add_to(answer, report.usage)
    end_call(
        answer, index, call, _REPORTED[report.outcome], await results.fit(chat, report.for_model(reason))
    )


async def stop_subagents(chat: Chat, turn: Turn, answer: Post, reason: str) -> None:
    for index, call, _ in await subagents(chat, answer):
        await take_report(chat, turn, answer, index, call, reason)


def begin(chat: Chat, id: UUID, person: Person) -> Turn:
    if chat.head.parent and chat.head.parent.kind == "subagent":
        raise Refusal("conflict", "This subagent has finished. Write in the chat that it worked for.")
    if all(step.status == "done" for step in chat.head.plan):
        chat.head.plan = []
    chat.head.turn = Turn(id, person, "queued", time.time(), people=[person])
    return chat.head.turn


async def begin_answer(chat: Chat, turn: Turn, rewrites: Ref | None, like: Message | None = None) -> Post:
    """It is by whoever wrote `like`, or has the floor. A rewrite is the assistant's."""
    if like:
        speaker = floor.Speaker(like.author, like.agent, like.panel)
    else:
        speaker = floor.Speaker() if rewrites else await floor.take(chat, turn)
    answer = await chat.append(uuid4(), speaker.author)
    answer.message.agent, answer.message.panel = speaker.agent, speaker.panel
    answer.message.turn, answer.message.rewrites = turn.id, rewrites
    answer.save()
    turn.answer = answer.ref
    return answer


async def answer_next(chat: Chat, turn: Turn) -> bool:
    """Reads every unread message. Each selection gets an answer of its own, and the rest share one."""
    for post in await chat.unread():
        post.message.status, post.message.turn = "done", turn.id
        if post.message.author not in turn.people:
            turn.people.append(post.message.author)
        turn.person = turn.people[0]
        post.message.folders = await chat_folders.describe(chat) if chat.head.folders else ""
        post.save()
        if post.part(0, SelectionPart):
            turn.rewrites.append(post.ref)
        else:
            turn.asked = True
    if turn.rewrites:
        await begin_answer(chat, turn, turn.rewrites.pop(0))
    elif turn.asked or turn.speakers:
        await begin_answer(chat, turn, None)
    return turn.answer is not None


async def make_way(chat: Chat, id: UUID, person: Person) -> bool:
    """Prepares for a new message. False means that it waits for a tool or a rewrite to finish."""
    turn = chat.head.turn
    if turn is None:
        # Its sender counts once the message is read, since it may yet be withdrawn.
        begin(chat, id, person).people = []
    elif turn.answer:
        answer = await chat.post(turn.answer)
        if answer.message.rewrites or is_running_a_tool(answer):
            return False
        # With subagents at work, the job that is dispatched decides how long the message waits.
        if not any(_is_subagent_at_work(call) for _, call in answer.last_calls()):
            await interrupt(chat, turn, answer)
    return True


def is_running_a_tool(answer: Post) -> bool:
    """Whether a worker is. A subagent keeps none of its parent's busy."""
    return any(call.status == "running" and call.child is None for _, call in answer.last_calls())


async def interrupt(chat: Chat, turn: Turn, answer: Post) -> None:
    # An answer that has not begun goes, unless it is all there is of a regenerated branch.
    if all(isinstance(part, NoticePart) for part in answer.parts()) and not chat.has_siblings(answer):
        await chat.remove(answer)
        turn.answer, turn.asked = None, True
    else:
        end_answer(chat, turn, answer, "interrupted", "a new message arrived")


def note_change(turn: Turn, change: Change) -> None:
    """A file is listed once, by what reverting the turn would have to undo."""
    old = next((old for old in turn.changes if change.file and old.file == change.file), None)
    if old is None:
        turn.changes.append(replace(change))
        return
    if (old.action, change.action) == ("created", "deleted"):
        turn.changes.remove(old)
        return
    old.name, old.was = change.name, old.was or change.was
    old.versions = sorted({*old.versions, *change.versions})
    if {old.action, change.action} == {"deleted", "restored"}:
        old.action = "moved" if old.was and not old.versions else "edited"
        if not (old.versions or old.was):
            turn.changes.remove(old)
    elif change.action == "deleted" or (old.action, change.action) == ("moved", "edited"):
        old.action = change.action


def end_call(answer: Post, index: int, call: ToolPart, status: ToolStatus, result: str) -> None:
    call.status, call.result, call.ended = status, result, time.time()
    answer.put(index, call)


def cancel_call(answer: Post, index: int, call: ToolPart, reason: str) -> None:
    outcome = "It had started, so it may have taken effect." if call.started else "It did not run."
    if call.questions:
        outcome = "The questions were not answered on their card."
    end_call(answer, index, call, "cancelled", f"Cancelled because {reason}. {outcome}")


def cancel_calls(answer: Post, reason: str) -> None:
    for index, call in answer.last_calls():
        if call.status in OPEN:
            cancel_call(answer, index, call, reason)


def end_answer(chat: Chat, turn: Turn, answer: Post, status: Status, reason: str = "the turn ended") -> None:
    cancel_calls(answer, reason)
    usage.count_cut_request(turn, answer)
    _set_status(answer, status)
    turn.answer = None
    if status != "interrupted":
        # Someone may have read what came after the answer while it was being written.
        is_newest = answer.message.number == chat.head.numbered
        chat.listing["answered"] = answer.message.number if is_newest else chat.next_number()


async def finish(chat: Chat, turn: Turn, answer: Post, status: Status, cause: Cause | None = None) -> None:
    """Ends an answer, and begins the next or ends the turn: a chat at work never looks finished."""
    await stop_subagents(chat, turn, answer, "the turn ended")
    answer.message.cause = cause
    end_answer(chat, turn, answer, status)
    if status == "done":
        await floor.hand_over(chat, turn, answer)
    elif status == "stopped" or (cause and cause.kind == "rights"):
        turn.speakers = []
    if status == "done" and not chat.head.titled:
        chat.head.titled = True
        await jobs.enqueue(chat.tx.sql, "title", chat.id)
    if not (turn.asked or turn.rewrites or chat.head.parent) and await chat.unread():
        turn.people = []
    if not await answer_next(chat, turn):
        goes_on = goals.goes_on(chat, turn, answer)
        if not (goes_on or chat.head.parent):
            await notices.outcome(chat, turn, answer)
        await end(chat, turn)
        if goes_on:
            # No person has spoken in between, so the rights stay, and Stop knows it by the same id.
            following = begin(chat, turn.id, turn.person)
            following.people = turn.people
            await goals.nudge(chat, following)
            await dispatch(chat)


async def stop(chat: Chat, turn: Turn) -> None:
    if turn.answer:
        await stop_subagents(chat, turn, await chat.post(turn.answer), "a person stopped the turn")
    goals.pause(chat, "stopped")
    for post in await chat.unread():
        await drafts.take_back(chat, post)
    if turn.answer is None and turn.asked:
        # Messages that were read keep an answer to continue.
        await begin_answer(chat, turn, None)
    if turn.answer:
        end_answer(chat, turn, await chat.post(turn.answer), "stopped", "a person stopped the turn")
    await end(chat, turn)


async def end(chat: Chat, turn: Turn) -> None:
    if turn.changes:
        async for post in chat.exchange():
            if post.message.role == "assistant":
                post.message.changes = turn.changes
                post.save()
                break
    for step in chat.head.plan:
        if step.status == "active":
            step.status = "pending"
    chat.head.turn = None
    await _replace_job(chat, None)


def _set_status(post: Post, status: Status) -> None:
    post.message.status = status
    post.save()
