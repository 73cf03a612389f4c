"""The tools that give work to a subagent or a background task."""

from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.chat import Chat
from plait.chats.shape import Effort, FilePart, Parent, Part, TaskNote, TextPart
from plait.crew import agents, children, panels, tasks
from plait.crew.shape import Agent
from plait.files import contents, paths, tree, versions
from plait.files.tree import File
from plait.outside import trust


class Assignment(Arguments):
    title: Annotated[str, Meta(max_length=120, pattern=r"\S", description="A few words, for its card.")]
    task: Annotated[
        str,
        Meta(
            max_length=tasks.MAX_BRIEF,
            pattern=r"\S",
            description="It sees nothing of this chat, so give the aim, all that it needs to know and what to report.",
        ),
    ]
    agent: Annotated[str, Meta(description="The name of a custom agent to do it.")] = ""
    files: Annotated[list[Path], Meta(max_length=10, description="Files to hand it.")] = []


class Delegate(Assignment):
    model: Annotated[
        str,
        Meta(
            description='"light" for simple work, or a model that the person named. Leave it out otherwise.'
        ),
    ] = ""
    effort: Effort | None = None


@tool("changes")
async def delegate(arguments: Delegate, work: Work) -> Outcome:
    """Give one piece of work to a subagent, and get its report. Calls made together run side by side. Use it for
    parts that are independent and each take many steps or much reading, and to consult a custom agent. Do small jobs
    yourself. A subagent shares your working folder, has your tools at most and cannot delegate."""
    chat, id = work.chat, uuid4()
    agent, handed = await _agent(chat, arguments.agent), await _handed(chat, arguments.files)
    given = children.choosing(
        await children.from_turn(chat, work.turn), agent, arguments.model, arguments.effort
    )
    parent = Parent(chat.id, children.root_of(chat), "subagent", agent.id if agent else None)
    brief = [*handed, *await panels.background(work), TextPart(text=arguments.task)]
    await children.begin(chat, id, parent, given, arguments.title.strip(), brief)
    await trust.pass_on(work, id, brief)
    return Outcome(child=id)


@tool("changes")
async def start_task(arguments: Assignment, work: Work) -> Outcome:
    """Start long work in the background, leaving this chat free. Use it when the work will take many minutes, or
    when the person asks for that. Its report arrives in this chat by itself: say that it has started, and do not
    wait for it or do the work too."""
    chat, id = work.chat, uuid4()
    agent = await _agent(chat, arguments.agent) or await agents.speaking(chat)
    note = TaskNote(id, quote=tasks.quote(arguments.task))
    async for post in chat.back_from(work.answer.ref):
        if post.message.role == "user" and not (post.message.aside or post.message.goal_turn):
            note = TaskNote(id, post.ref, tasks.quote(post.parts()[-1].text) or note.quote)
            break
    brief = [*await _handed(chat, arguments.files), TextPart(text=arguments.task)]
    await tasks.begin(chat, note, await children.from_turn(chat, work.turn), agent, arguments.title, brief)
    await trust.pass_on(work, id, brief)
    return Outcome("The task has started. Its report will arrive in this chat.", child=id)


async def _agent(chat: Chat, name: str) -> Agent | None:
    if not name.strip():
        return None
    known = await agents.active(chat.tx.sql, chat.head.project)
    if agent := agents.named(known, name):
        return agent
    names = ", ".join(agent.settings.name for agent in known) or "none"
    raise ToolError(f"There is no agent named {name!r}. This project has: {names}.")


async def files_named(chat: Chat, names: list[str]) -> list[File]:
    files = [await places.existing(chat, name) for name in names]
    if folder := next((file for file in files if file.kind == "folder"), None):
        raise ToolError(f"{folder.path} is a folder. Name it in the task, or hand over its files.")
    return files


async def _handed(chat: Chat, names: list[str]) -> list[Part]:
    """As attachments, at a version that holds what people have just typed."""
    files = await files_named(chat, names)
    await tree.lock_files(chat.tx, (file.id for file in files))
    parts: list[Part] = []
    for file in files:
        await versions.note_typing(chat.tx, file.id)
        number = await versions.newest(chat.tx.sql, file.id)
        size = contents.size_of((await versions.load(chat.tx.sql, file.id, number)).content)
        parts.append(
            FilePart(
                file=file.id,
                version=number,
                path=file.path,
                size=size,
                media_type=paths.media_type(file.path),
            )
        )
    return parts
