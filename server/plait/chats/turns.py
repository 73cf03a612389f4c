"""How turns and answers begin and end. Commands and the worker both decide here, under the chat's lock."""

import time
from uuid import UUID, uuid4

from msgspec.structs import replace

from plait import jobs
from plait.chats import drafts, notices
from plait.chats.chat import AGENT, Chat
from plait.chats.pages import Post
from plait.chats.shape import (
    Cause,
    Change,
    NoticePart,
    Phase,
    Ref,
    SelectionPart,
    Status,
    ToolPart,
    ToolStatus,
    Turn,
)
from plait.files import chat_folders
from plait_sync.frames import Person

OPEN: tuple[ToolStatus, ...] = ("pending", "approval", "question", "running")


def set_phase(turn: Turn, phase: Phase, detail: str = "", retry_at: float | None = None) -> None:
    now = time.time()
    if turn.phase not in ("queued", "loading", "waiting"):
        turn.worked += max(0, now - turn.since)
    turn.phase, turn.since, turn.detail, turn.retry_at = phase, now, detail, retry_at


async def _replace_job(chat: Chat, job: int | None) -> None:
    """Whoever ran the old job loses the right to write."""
    await chat.tx.advance_fence(chat.doc_id)
    old = await chat.tx.sql.fetchval(
        """UPDATE chats SET job = $2, claimed = false FROM (SELECT job AS was FROM chats WHERE id = $1) before
        WHERE id = $1 RETURNING was""",
        chat.id,
        job,
    )
    if old is not None:
        await jobs.withdraw(chat.tx.sql, old)


async def dispatch(chat: Chat) -> None:
    """Hands the turn to a new job, which goes on from what is committed."""
    await resume(chat)
    await _replace_job(chat, await jobs.enqueue(chat.tx.sql, "turn", chat.id))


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
    job = None if until is None else await jobs.enqueue(chat.tx.sql, "turn", chat.id, until - time.time())
    await _replace_job(chat, job)


def begin(chat: Chat, id: UUID, person: Person) -> Turn:
    if all(step.status == "done" for step in chat.head.plan):
        chat.head.plan = []
    chat.head.turn = Turn(id, person, "queued", time.time(), people=[person])
    return chat.head.turn


async def begin_answer(chat: Chat, turn: Turn, rewrites: Ref | None) -> Post:
    answer = await chat.append(uuid4(), AGENT)
    answer.message.turn, answer.message.rewrites, answer.message.tainted = turn.id, rewrites, turn.tainted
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
    elif turn.asked:
        turn.asked = False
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
        await interrupt(chat, turn, answer)
    return True


def is_running_a_tool(answer: Post) -> bool:
    return any(call.status == "running" for _, call in answer.last_calls())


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


def end_answer(chat: Chat, turn: Turn, answer: Post, status: Status, reason: str = "the turn ended") -> None:
    for index, call in answer.last_calls():
        if call.status in OPEN:
            cancel_call(answer, index, call, reason)
    _set_status(answer, status)
    turn.answer = None
    turn.tainted |= answer.message.tainted
    if status != "interrupted":
        # Someone may have read what came after the answer while it was being written.
        is_newest = answer.message.number == chat.head.numbered
        chat.listing["answered"] = answer.message.number if is_newest else chat.next_number()


async def finish(chat: Chat, turn: Turn, answer: Post, status: Status, cause: Cause | None = None) -> None:
    """Ends an answer, and begins the next or ends the turn: a chat at work never looks finished."""
    answer.message.cause = cause
    end_answer(chat, turn, answer, status)
    if status == "done" and not chat.head.titled:
        chat.head.titled = True
        await jobs.enqueue(chat.tx.sql, "title", chat.id)
    if not (turn.asked or turn.rewrites) and await chat.unread():
        turn.people = []
    if not await answer_next(chat, turn):
        await notices.outcome(chat, turn, answer)
        await end(chat, turn)


async def stop(chat: Chat, turn: Turn) -> None:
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
        async for post in chat.back_from(chat.head.leaf):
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
