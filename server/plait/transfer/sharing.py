"""Works out what moving a chat would share. The preview and the move both come from here, so they cannot differ."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

import msgspec

from plait import rights
from plait.agent.tools import taint
from plait.chats.chat import AGENT, Chat
from plait.chats.shape import (
    FilePart,
    Message,
    Part,
    ReasoningPart,
    SelectionPart,
    Source,
    SummaryPart,
    TextPart,
    ToolPart,
)
from plait.crew import agents, children, panels
from plait.files import chat_folders, tree, versions
from plait.files.computing import compute
from plait.files.tree import File
from plait.memory import notes
from plait.projects import indexes
from plait.transfer import references
from plait.transfer.references import Whole
from plait.transfer.shape import MovePreview, MovingFile, Passage, PassageKind
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

_MIN_QUOTED_CHARACTERS = 8
_MAX_QUOTED_LINES = 500
_KINDS: dict[type, PassageKind] = {ReasoningPart: "reasoning", SummaryPart: "summary"}


class Move(NamedTuple):
    source: UUID
    is_shared: bool
    """Whether the project that it goes to is."""
    chats: list[tuple[Chat, list[Whole]]]
    """The chat, then its subagents and tasks, each with its messages as they are to be."""
    folder: File | None
    preview: MovePreview


async def plan(tx: Transaction, person: Person, id: UUID, target: UUID) -> Move:
    """It takes every lock that the move needs, in their order."""
    # What leaves a shared project is lost to its members for good, which no editor can otherwise cause.
    source, _ = await rights.require(tx.sql, person, "chat", id, "admin")
    await rights.require(tx.sql, person, "project", target, "editor")
    chat = await Chat.load(tx, id)
    family = await children.with_descendants(chat)
    await _check(family, source, target)
    _, files = await _going(chat)
    await tree.lock_files(tx, (file.id for file in files if file.kind != "folder"))
    for project in sorted((source, target)):
        await indexes.chats(tx, project)
    folder, files = await _going(chat)
    going = {file.id for file in files}
    rows = await tx.sql.fetch(
        "SELECT blob FROM file_versions WHERE file = ANY($1) AND blob IS NOT NULL", going
    )
    chats, staying = [], set[str]()
    for member in family:
        messages = [references.whole(post) for post in await member.every_post()]
        staying |= {path for whole in messages for file, path in _named(*whole) if file not in going}
        references.confine(messages, going, {blob: blob for (blob,) in rows})
        for message, _ in messages:
            message.folders = ""
        chats.append((member, messages))
    sizes, entries = await versions.sizes(tx.sql, list(going)), await indexes.chats(tx, source)
    preview = MovePreview(
        "",
        entries[id].title,
        sorted(member.name for member in (await indexes.members(tx, target)).all().values()),
        [
            passage
            for member, messages in chats
            for passage in _passages(member, entries[member.id].title, messages)
        ],
        [MovingFile(file.id, file.path, sizes.get(file.id, 0)) for file in files if file.kind != "folder"],
        sorted(staying),
    )
    states = await tx.sql.fetch(
        """SELECT f.id, f.path, d.position, (SELECT max(number) FROM file_versions WHERE file = f.id AND blob IS NOT NULL)
        FROM files f LEFT JOIN documents d ON d.id = 'file:' || f.id WHERE f.id = ANY($1) ORDER BY f.id""",
        going,
    )
    shown = [target, preview.title, preview.readers, preview.passages, [tuple(row) for row in states]]
    preview.seen = hashlib.sha256(msgspec.json.encode(shown)).hexdigest()
    is_shared = not await tx.sql.fetchval("SELECT private FROM projects WHERE id = $1", target)
    return Move(source, is_shared, chats, folder, preview)


async def _check(family: list[Chat], source: UUID, target: UUID) -> None:
    chat = family[0]
    if chat.head.project != source:
        raise Refusal("conflict", "The chat has just moved to another project.")
    if source == target:
        raise Refusal("invalid", "The chat is in that project already.")
    if chat.head.parent:
        raise Refusal("invalid", "A task or a subagent moves with the chat that began it.")
    if any(agent.chat == chat.id for agent in await agents.of_project(chat.tx.sql, source)):
        raise Refusal("invalid", "An agent's own chat stays in its project.")
    is_reporting = await chat.tx.sql.fetchval(
        "SELECT 1 FROM chats WHERE id = ANY($1) AND news", [member.id for member in family]
    )
    if is_reporting or any(member.head.turn for member in family):
        raise Refusal("conflict", "The agent is working in this chat. Stop it or wait, then try again.")


async def _going(chat: Chat) -> tuple[File | None, list[File]]:
    """The working folder and all in it, unless it has been made the home of memory or of an agent."""
    folder = await chat_folders.existing(chat)
    if folder is None or taint.is_guarded(folder.path):
        return None, []
    files = [folder, *await tree.below(chat.tx.sql, folder.project, folder.path)]
    instructions = {agent.file for agent in await agents.of_project(chat.tx.sql, folder.project)}
    return (None, []) if any(file.id in instructions for file in files) else (folder, files)


def _named(message: Message, parts: list[Part]) -> Iterator[tuple[UUID, str]]:
    yield from ((change.file, change.name) for change in message.changes if change.file)
    yield from ((part.file, part.path) for part in parts if isinstance(part, FilePart | SelectionPart))


def kind_of(message: Message, part: Part) -> PassageKind:
    if isinstance(part, ToolPart):
        # Questions with their replies, and the answers of a poll or a council, are part of the conversation.
        is_said = part.replies or (part.status == "done" and panels.is_in_a_round(message, part))
        return "message" if is_said else "tool"
    # A brief repeats a call's arguments or, in a poll, all the workings before it.
    is_brief = message.role == "user" and message.author.id == AGENT.id and not message.goal_turn
    return "tool" if is_brief and isinstance(part, TextPart) else _KINDS.get(type(part), "message")


def _listed(sources: list[Source]) -> str:
    return "\n".join(f"{source.title} {source.url}" for source in sources)


def _passages(chat: Chat, title: str, messages: list[Whole]) -> Iterator[Passage]:
    if chat.head.parent:
        yield Passage("message", "", title)
    for message, parts in messages:
        author = message.author.name
        for part in parts:
            if isinstance(part, ToolPart):
                plan = part.approval and part.approval.plan
                rows = msgspec.json.encode(plan).decode() if plan else ""
                details = [
                    f"{part.name} {part.arguments}",
                    part.text,
                    part.result,
                    rows,
                    _listed(part.sources),
                ]
                text = "\n".join(filter(None, details))
                yield Passage(kind_of(message, part), author, text)
            elif isinstance(part, FilePart):
                heard = f"\n{part.heard.text}" if part.heard else ""
                yield Passage("message", author, part.path + heard)
            elif part.text.strip():
                yield Passage(kind_of(message, part), author, part.text.strip())
        workings = [message.expansion, _listed(message.task.sources if message.task else [])]
        yield from (Passage("tool", author, text) for text in workings if text)
        if beside := [*message.replies, *([message.cause.message] if message.cause else [])]:
            yield Passage("message", author, "\n".join(beside))
    if goal := chat.head.goal:
        yield Passage("message", goal.person.name, goal.text)
    if chat.head.plan:
        yield Passage("plan", "", "\n".join(step.text for step in chat.head.plan))


async def mark_memory(tx: Transaction, move: Move) -> None:
    """Points out word-for-word quotes. A paraphrase can only be seen by reading, which is why all is shown."""
    path, preview = notes.PATHS["personal"], move.preview
    # A memory that has been emptied or deleted may still have been used in this chat.
    preview.has_memory = bool(
        await tx.sql.fetchval(
            "SELECT 1 FROM files JOIN projects p ON p.id = project WHERE project = $1 AND private AND folded_path = $2",
            *(move.source, path.casefold()),
        )
    )
    if not preview.has_memory:
        return
    text = "\n".join(note.text for note in await notes.read(tx.sql, move.source) if note.kind == "personal")
    lines = [line.strip("-*#.> \t").casefold() for line in text.splitlines()[:_MAX_QUOTED_LINES]]
    signs = [path.casefold(), *(line for line in lines if len(line) >= _MIN_QUOTED_CHARACTERS)]

    def quotes(text: str) -> bool:
        folded = text.casefold()
        return any(sign in folded for sign in signs)

    def mark_passages() -> None:
        for passage in preview.passages:
            passage.quotes_memory = quotes(passage.text)

    await compute(tx.sql, mark_passages)
    for file in preview.files:
        # Earlier versions go along, and the agent can restore one.
        rows = await tx.sql.fetch(
            "SELECT number FROM file_versions WHERE file = $1 AND blob IS NULL", file.id
        )
        for number in [None, *(row["number"] for row in rows)]:
            snapshot = await (
                versions.load(tx.sql, file.id, number) if number else versions.current(tx, file.id)
            )
            if isinstance(snapshot.content, str) and await compute(tx.sql, quotes, snapshot.content):
                file.quotes_memory = True
                break
