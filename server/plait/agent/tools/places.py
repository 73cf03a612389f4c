"""What a path means to the agent, and where it may write."""

from uuid import UUID

from plait.agent.claim import Work
from plait.agent.tools.tool import ToolError
from plait.chats.chat import AGENT, Chat
from plait.files import chat_folders, paths, tree
from plait.files.tree import File
from plait.files.versions import Author


def link(file: File) -> str:
    return "[{}](file:{})".format(file.path.replace("[", r"\[").replace("]", r"\]"), file.id)


def is_scratch(path: str) -> bool:
    return chat_folders.SCRATCH in path.casefold().split("/")


async def attached(chat: Chat) -> list[tuple[File, bool]]:
    """The chat's extra folders, each with whether it is writable."""
    folders = [(await tree.get(chat.tx.sql, folder.id), folder.writable) for folder in chat.head.folders]
    return [(folder, writable) for folder, writable in folders if not folder.trashed]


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
    """Takes a project path. A folder that holds a read-only one cannot be moved or deleted either."""
    for folder, writable in await attached(chat):
        if not writable and (paths.is_within(path, folder.path) or paths.is_within(folder.path, path)):
            raise ToolError(f"/{folder.path} is attached to this chat as read-only. Write somewhere else.")


def author(work: Work, file: UUID) -> Author:
    """The agent, with the versions that this turn has made of a file, so that a run of edits is one version."""
    own = [number for change in work.turn.changes if change.file == file for number in change.versions]
    return Author(AGENT, "agent", own)
