"""Background tasks: work in a chat of its own, whose report comes back as a reply."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from plait.chats import notices
from plait.chats.chat import Chat
from plait.chats.message_commands import first_line
from plait.chats.shape import FilePart, Parent, Part, Ref, TaskNote, TextPart
from plait.crew import agents, children, reports
from plait.crew.children import Inheritance
from plait.crew.shape import Agent
from plait_sync.frames import Person
from plait_sync.problems import Refusal

MAX_BRIEF = 100_000
MAX_OPEN = 50
_QUOTE_CHARACTERS = 300


def quote(text: str) -> str:
    return notices.shortened(text, _QUOTE_CHARACTERS)


def check_brief(text: str) -> None:
    if not text.strip() or len(text) > MAX_BRIEF:
        raise Refusal("invalid", f"A task needs 1 to {MAX_BRIEF:,} characters that say what to do.")


async def start(
    chat: Chat,
    person: Person,
    id: UUID,
    prompt: str,
    *,
    title: str = "",
    agent: UUID | None = None,
    unattended: bool = False,
    tainted: bool = False,
    request: Ref | None = None,
    files: Sequence[FilePart | TextPart] = (),
) -> None:
    """Starts a task for a person, in a chat that `editing` has opened for them.

    id: that of the task's own chat. One that is taken is refused as a conflict.
    agent: who does it. Without one it is the first that is pinned to the chat, or the assistant.
    unattended: nobody is present, so the agent assumes instead of asking. Approvals still wait.
    tainted: the prompt holds content that nobody here wrote.
    request: the message that asked for it, and `files` its attachments, or notes that go before the prompt.
    """
    check_brief(prompt)
    doer = await agents.get(chat.tx.sql, chat.head.project, agent) or next(
        iter(await agents.pinned(chat)), None
    )
    note, given = TaskNote(id, request, quote(prompt)), children.from_person(chat, person, tainted=tainted)
    await begin(
        chat, note, given, doer, title or prompt, [*files, TextPart(text=prompt)], unattended=unattended
    )


async def begin(
    chat: Chat,
    note: TaskNote,
    given: Inheritance,
    agent: Agent | None,
    title: str,
    brief: Sequence[Part],
    *,
    unattended: bool = False,
) -> None:
    if chat.head.parent:
        raise Refusal("invalid", "A subagent or a task cannot start a task. Use the chat that it came from.")
    count = await chat.tx.sql.fetchval("SELECT count(*) FROM chats WHERE parent = $1 AND open_task", chat.id)
    if count >= MAX_OPEN:
        raise Refusal(
            "conflict", f"This chat has {MAX_OPEN} unfinished tasks. Wait for some, or cancel them."
        )
    parent = Parent(chat.id, chat.id, "task", agent.id if agent else None, task=note, unattended=unattended)
    await children.begin(chat, note.chat, parent, children.choosing(given, agent), first_line(title), brief)


async def report(chat: Chat, task: Chat) -> None:
    """The report is an aside, so it neither wakes the chat's agent nor disturbs a turn that is running."""
    parent, last = task.head.parent, await anext(task.exchange(), None)
    assert parent is not None and parent.task is not None
    # A turn whose message was taken back unread has nothing new to report.
    if last is None or last.message.role != "assistant" or last.message.turn == parent.reported:
        return
    found, note, parent.reported = await reports.take(task), parent.task, last.message.turn
    post = await chat.append(uuid4(), found.last.author, [TextPart(text=found.text)], aside=True)
    message = post.message
    message.status, message.cause, message.changes = found.last.status, found.last.cause, found.changes
    message.model, message.usage, message.agent = found.last.model, found.usage, found.last.agent
    message.task = TaskNote(
        note.chat, note.request, note.quote, found.outcome, found.sources, found.incomplete
    )
    post.save()
    chat.head.tainted |= task.head.tainted
    chat.head.folder = chat.head.folder or task.head.folder
    chat.listing.update(answered=message.number, updated=message.at, archived=False)
    await chat.tx.sql.execute("UPDATE chats SET open_task = false WHERE id = $1", task.id)
    if found.outcome != "stopped":
        notices.report(chat, post, task.head.creator, found.text)
