"""Commands that pin agents to a chat, start a task in it or give it a goal."""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta

from plait import rights
from plait.chats import drafts, turns
from plait.chats.chat import Chat, editing
from plait.chats.commands import ChatCommand
from plait.chats.message_commands import MAX_ATTACHMENTS, SendMessage, first_line, send_message
from plait.chats.shape import Crew, CrewMode, Goal, TaskNote, TextPart
from plait.commands import handles
from plait.crew import agents, goals, tasks
from plait.files import chat_folders
from plait.node import Node
from plait.secrets import store
from plait.skills import invoking
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

SIZES: dict[CrewMode, tuple[int, int]] = {"one": (1, 1), "poll": (2, 8), "council": (2, 5), "group": (2, 8)}
MAX_GOAL = 4000


def _check_own(chat: Chat) -> None:
    if chat.head.parent:
        raise Refusal("invalid", "This chat is a subagent's or a task's. Use the chat that it came from.")


class PinAgents(ChatCommand, tag="chat.pin_agents"):
    """Chooses who answers from the next message on. With no agents, it is the assistant. A group's lead is first."""

    agent_ids: Annotated[list[UUID], Meta(max_length=100)]
    mode: CrewMode = "one"


@handles
async def pin_agents(command: PinAgents, tx: Transaction, person: Person) -> None:
    ids, (fewest, most) = list(dict.fromkeys(command.agent_ids)), SIZES[command.mode]
    async with editing(tx, person, command.chat_id) as chat:
        _check_own(chat)
        if ids and not fewest <= len(ids) <= most:
            sized = f"A {command.mode} has {fewest} to {most} agents."
            raise Refusal(
                "invalid", "Several agents need a mode: poll, council or group." if most == 1 else sized
            )
        if set(ids) - {agent.id for agent in await agents.active(tx.sql, chat.head.project)}:
            raise Refusal("not_found", "One of these agents is archived, or is not in this project.")
        chat.head.crew = Crew(ids, command.mode) if ids else None


class Typed(ChatCommand):
    """Something typed in the composer, as a message is. The command's id is that message's."""

    text: str
    draft: drafts.SentDraft | None = None
    attachments: Annotated[list[chat_folders.Attachment], Meta(max_length=MAX_ATTACHMENTS)] = []


class StartTask(Typed, tag="task.start", kw_only=True):
    """`turn.stop` in the task's own chat cancels it."""

    task_id: UUID


@handles
async def start_task(command: StartTask, tx: Transaction, person: Person, node: Node) -> None:
    uploaded = await chat_folders.read_uploads(tx.sql, node.blobs, person, command.attachments)
    async with editing(tx, person, command.chat_id) as chat:
        if command.draft and not await drafts.is_unsent(chat, person, command.draft, command.text):
            return
        tasks.check_brief(command.text)
        text = (await store.mask(tx.sql, node, person.id, chat.head.project))(command.text)
        if chat.head.leaf is None and not chat.head.titled:
            chat.listing["title"] = first_line(text)
        pairs = zip(command.attachments, uploaded, strict=True)
        files = [await chat_folders.attach(chat, person, *pair) for pair in pairs]
        post = await chat.append(command.id, person, [*files, TextPart(text=text)], aside=True)
        post.message.task = TaskNote(command.task_id)
        post.save()
        expansion = await invoking.expand(node, chat, person, text)
        notes = [TextPart(text=f"{expansion}\n\n")] if expansion else []
        await tasks.start(chat, person, command.task_id, text, request=post.ref, files=[*files, *notes])


class SetGoal(Typed, tag="goal.set"):
    """Sends the text as a message, and keeps the agent going until it says that this is done."""


@handles
async def set_goal(command: SetGoal, tx: Transaction, person: Person, node: Node) -> None:
    await rights.require(tx.sql, person, "chat", command.chat_id, "editor")
    if not command.text.strip() or len(command.text) > MAX_GOAL:
        raise Refusal("invalid", f"A goal needs 1 to {MAX_GOAL:,} characters. Put the details in a file.")
    message = SendMessage(command.id, command.chat_id, command.text, command.draft, None, command.attachments)
    await send_message(message, tx, person, node)
    # Another device has sent the same draft already.
    if not await tx.sql.fetchval("SELECT 1 FROM messages WHERE id = $1", command.id):
        return
    async with editing(tx, person, command.chat_id) as chat:
        _check_own(chat)
        chat.head.goal = Goal((await chat.find(command.id)).parts()[-1].text.strip(), person)


class SteerGoal(ChatCommand, tag="goal.steer"):
    """Pausing and clearing let the turn under way finish."""

    action: Literal["pause", "resume", "clear"]


@handles
async def steer_goal(command: SteerGoal, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        goal = chat.head.goal
        if command.action == "clear":
            chat.head.goal = None
        elif command.action == "pause":
            goals.pause(chat, "person")
        elif goal is None or goal.status == "done":
            raise Refusal("conflict", "This chat has no goal to resume. Set one with /goal.")
        elif goal.status == "paused" or chat.head.turn is None:
            chat.head.goal = Goal(goal.text, person)
            if chat.head.turn is None:
                await goals.nudge(chat, turns.begin(chat, command.id, person))
                await turns.dispatch(chat)
