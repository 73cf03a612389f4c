"""Tools for the project's text files."""

import hashlib
from typing import Annotated
from uuid import UUID, uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.results import PIECE_CHARACTERS
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.shape import Change
from plait.files import contents, tree

Path = Annotated[str, Meta(description="The file's path in the project, such as notes/plan.md.")]


def _link(id: UUID, path: str) -> str:
    return "[{}](file:{})".format(path.replace("[", r"\[").replace("]", r"\]"), id)


async def _existing(work: Work, path: str) -> tuple[UUID, str]:
    found = await tree.find(work.chat.tx.sql, work.chat.head.project, path)
    if found is None:
        raise ToolError(f"There is no file at {path!r}. Call list_files to see what there is.")
    return found.id, found.path


class ListFiles(Arguments):
    pass


@tool("reads")
async def list_files(arguments: ListFiles, work: Work) -> Outcome:
    """List the paths of all the project's files."""
    files = await tree.below(work.chat.tx.sql, work.chat.head.project)
    return Outcome("\n".join(file.path for file in files) or "The project has no files.")


class ReadFile(Arguments):
    path: Path
    offset: Annotated[int, Meta(ge=1, description="The line to start at, counting from 1.")] = 1
    limit: Annotated[int, Meta(ge=1, description="The most lines to read.")] = 2000


@tool("reads", untrusted=True)
async def read_file(arguments: ReadFile, work: Work) -> Outcome:
    """Read a file's current text, with what people have typed up to this moment. A long file comes in parts,
    and the first line of the result says where the next part starts."""
    id, path = await _existing(work, arguments.path)
    lines = str(await tree.text_of(work.chat.tx, id)).splitlines(keepends=True)
    first = end = arguments.offset - 1
    if first and first >= len(lines):
        raise ToolError(f"{path} has only {len(lines)} lines.")
    size = 0
    while end < min(len(lines), first + arguments.limit) and (
        end == first or size + len(lines[end]) < PIECE_CHARACTERS
    ):
        size += len(lines[end])
        end += 1
    extent = f"lines {first + 1} to {end} of {len(lines)}" if lines else "empty"
    more = f"; go on with offset {end + 1}" if end < len(lines) else ""
    return Outcome(f"{_link(id, path)}, {extent}{more}:\n{''.join(lines[first:end])}")


class CreateFile(Arguments):
    path: Path
    content: Annotated[str, Meta(description="The whole text of the file.")]


@tool("changes")
async def create_file(arguments: CreateFile, work: Work) -> Outcome:
    """Create a text file, which people can open beside the chat and edit with you. Give it a descriptive name
    with an extension (.md for prose). It never overwrites: to change a file that exists, use edit_file."""
    tx, project, id = work.chat.tx, work.chat.head.project, uuid4()
    if await tree.find(tx.sql, project, arguments.path):
        raise ToolError(f"{arguments.path!r} exists. Change it with edit_file, or choose another path.")
    contents.check_size(arguments.content)
    path = (await tree.create(tx, project, id, arguments.path)).path
    (await tree.text_of(tx, id)).append(arguments.content)
    return Outcome(f"Created {_link(id, path)}.", [Change("created", path, id)])


class EditFile(Arguments):
    path: Path
    old: Annotated[
        str,
        Meta(
            description="The passage to replace, copied exactly from the file, and long enough to occur only once. "
            "Leave it empty to add to the end of the file."
        ),
    ]
    new: Annotated[str, Meta(description="What takes its place. Leave it empty to delete the passage.")]


@tool("changes")
async def edit_file(arguments: EditFile, work: Work) -> Outcome:
    """Replace one passage of a file. The rest stays as it is, with whatever people are typing there. To insert,
    repeat a neighbouring passage in both old and new. For several changes, make several calls at once."""
    id, path = await _existing(work, arguments.path)
    text = await tree.text_of(work.chat.tx, id)
    current, old, new = str(text), arguments.old, arguments.new
    if "\r\n" in current and "\r" not in old + new and (not old or old not in current or "\n" not in old):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    start = current.find(old) if old else len(current)
    if start < 0:
        raise ToolError(f"That passage is not in {path}; someone may have changed it. Read the file again.")
    if old and current.find(old, start + 1) >= 0:
        raise ToolError(f"That passage occurs more than once in {path}. Include more of the text around it.")
    contents.check_size(current[:start] + new + current[start + len(old) :])
    text.rewrite(start, start + len(old), new)
    return Outcome(f"Edited {_link(id, path)}.", [Change("edited", path, id)])


class DeleteFile(Arguments):
    path: Path


async def _version(arguments: DeleteFile, work: Work) -> str:
    id, _ = await _existing(work, arguments.path)
    return hashlib.sha256(id.bytes + str(await tree.text_of(work.chat.tx, id)).encode()).hexdigest()


@tool("changes", target=_version)
async def delete_file(arguments: DeleteFile, work: Work) -> Outcome:
    """Move a file to the trash, from where people can restore it. A person is asked to approve this first."""
    id, path = await _existing(work, arguments.path)
    await tree.trash(work.chat.tx, id)
    return Outcome(f"Moved {path} to the trash.", [Change("deleted", path, id)])
