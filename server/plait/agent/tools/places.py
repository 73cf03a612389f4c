"""What a path means to the agent, and what it may write."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import ToolError
from plait.chats.chat import Chat
from plait.crew import agents, voices
from plait.files import chat_folders, contents, paths, tree
from plait.files.tree import File
from plait.files.versions import Author
from plait.skills import library

LARGE_REMOVAL_BYTES = 4096
LARGE_REMOVAL_SHARE = 0.1

Path = Annotated[
    str,
    Meta(
        description='Looked up in the working folder, then in the project. A leading "/" means the project.'
    ),
]
NewPath = Annotated[
    str,
    Meta(
        description='In the working folder, unless it starts with "/" or with one of the project\'s top folders.'
    ),
]


def link(file: File) -> str:
    return labelled(file.path, f"file:{file.id}")


def labelled(label: str, address: str) -> str:
    return "[{}]({})".format(label.replace("[", r"\[").replace("]", r"\]"), address)


def is_scratch(path: str) -> bool:
    return chat_folders.SCRATCH in path.casefold().split("/")


async def meanings(chat: Chat, path: str) -> list[str]:
    """The project paths that a path may stand for, the likeliest first."""
    working = None if path.startswith("/") else await chat_folders.existing(chat)
    return [*([paths.clean(f"{working.path}/{path}")] if working else []), paths.clean(path)]


async def find(chat: Chat, path: str) -> File | None:
    for meaning in await meanings(chat, path):
        if file := await tree.find(chat.tx.sql, chat.head.project, meaning):
            return file
    return None


async def existing(chat: Chat, path: str) -> File:
    if file := await find(chat, path):
        return file
    raise ToolError(f"There is no file at {path!r}. Call list_files to see what there is.")


async def for_new(chat: Chat, path: str) -> str:
    """The project path for something new. This makes the working folder if the path lies in it."""
    cleaned = paths.clean(path)
    top, slash, _ = cleaned.partition("/")
    if path.startswith("/"):
        return cleaned
    if slash and not is_scratch(top) and (folder := await find(chat, top)) and folder.kind == "folder":
        return folder.path + cleaned.removeprefix(top)
    return paths.clean(f"{(await chat_folders.working_folder(chat)).path}/{cleaned}")


async def check_writable(chat: Chat, path: str) -> None:
    """Takes a project path. An agent's instructions change only when a person says how."""
    for held in await agents.instruction_paths(chat.tx.sql, chat.head.project):
        if paths.is_within(held, path):
            raise ToolError(f"/{held} holds an agent's instructions. Propose a change with propose_agent.")
    if await library.is_read_only(chat.tx.sql, chat.head.project, path):
        raise ToolError(
            f"/{path} is read-only: of a skill, you can write only its SKILL.md. Write somewhere else."
        )
    await check_attached(chat, path)


async def check_attached(chat: Chat, path: str) -> None:
    """Takes a project path. A folder that holds a read-only one cannot be moved or deleted either."""
    for folder, writable in await chat_folders.attached(chat):
        if not writable and (paths.is_within(path, folder.path) or paths.is_within(folder.path, path)):
            raise ToolError(f"/{folder.path} is attached to this chat as read-only. Write somewhere else.")


async def writable(chat: Chat, path: str) -> File:
    file = await existing(chat, path)
    await check_writable(chat, file.path)
    return file


async def check_free(chat: Chat, path: str, own: UUID | None = None) -> None:
    """Takes the project path that a file is to have."""
    if (taken := await tree.find(chat.tx.sql, chat.head.project, path)) and taken.id != own:
        raise ToolError(f"/{taken.path} exists. Change that file, or choose another path.")
    await check_writable(chat, path)


def check_removal(path: str, before: str, after: str, *, confirmed: bool) -> None:
    """A model that rewrites a long text can leave parts out without meaning to."""
    size = len(before.encode())
    removed = size - len(after.encode())
    if removed > max(LARGE_REMOVAL_BYTES, LARGE_REMOVAL_SHARE * size) and not confirmed:
        raise ToolError(
            f"This would remove {contents.size_in_words(removed)}, {removed / size:.0%} of {path}, so nothing was "
            "changed. Put back what you left out or, if it is meant to go, call again with confirm_removal."
        )


def author(work: Work, file: UUID) -> Author:
    """The agent, with the versions that this turn has made of a file, so that a run of edits is one version."""
    own = [number for change in work.turn.changes if change.file == file for number in change.versions]
    return Author(voices.signature(work.chat, work.answer), "agent", own)
