"""Tools that write text. What people type meanwhile is merged, never replaced."""

from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import NewPath, Path
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.chat import Chat
from plait.chats.shape import Change
from plait.documents import formats
from plait.files import lines, tree, versions, writing
from plait.files.contents import Binary
from plait.files.tree import File

_HIDDEN_SECRET = "[secret "

Content = Annotated[str, Meta(description="The whole text of the file.")]
Confirmation = Annotated[
    bool, Meta(description="Set it only when you mean to make the file over 10% and 4 KB shorter.")
]


async def editable(chat: Chat, path: str) -> File:
    file = await places.writable(chat, path)
    if file.kind == "table":
        raise ToolError(f"{file.path} is a table. Change it with edit_rows, change_rows or edit_columns.")
    if file.kind != "text" and isinstance(held := (await versions.current(chat.tx, file.id)).content, Binary):
        raise ToolError(f"{file.path} cannot be edited as text. {held.explanation}")
    return file


def _edited(file: File, version: int, note: str = "") -> Outcome:
    return Outcome(f"Edited {places.link(file)}.{note}", [Change("edited", file.path, file.id, [version])])


class CreateFile(Arguments):
    path: NewPath
    content: Content


@tool("changes")
async def create_file(arguments: CreateFile, work: Work) -> Outcome:
    """Make a new text file, and the folders above it. Give it a short, descriptive name with an extension (.md
    for prose). It never overwrites: to change a file that exists, use edit_file."""
    chat, tx = work.chat, work.chat.tx
    path = await places.for_new(chat, arguments.path)
    await places.check_free(chat, path)
    if formats.format_of(path) not in (None, "html"):
        raise ToolError(f"{path} would hold text under the name of another format. Make it with a script.")
    file = await tree.create(tx, chat.head.project, uuid4(), path)
    written = await writing.write(tx, file.id, arguments.content, places.author(work, file.id))
    assert written.state
    await writing.remember_read(tx.sql, file.id, chat.doc_id, written.state)
    return Outcome(
        f"Created {places.link(file)}.", [Change("created", file.path, file.id, [written.version])]
    )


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
    confirm_removal: Confirmation = False


@tool("changes")
async def edit_file(arguments: EditFile, work: Work) -> Outcome:
    """Replace one passage of a text file. The rest stays as it is, with whatever people are typing there. To insert,
    repeat a neighbouring passage in both old and new. For several changes, make several calls at once. Give the
    arguments in the order path, old, new, so that people see the new text as you write it."""
    tx, name = work.chat.tx, work.chat.doc_id
    file = await editable(work.chat, arguments.path)
    current = str(await tree.text_of(tx, file.id))
    found = lines.find(current, arguments.old)
    if not found:
        raise ToolError(
            f"That passage is not in {file.path}; someone may have changed it. Read the file again."
        )
    if len(found) > 1:
        raise ToolError(
            f"That passage occurs more than once in {file.path}. Include more of the text around it."
        )
    (start, end), new = found[0], lines.ended_like(current, arguments.new)
    places.check_removal(
        file.path, current, current[:start] + new + current[end:], confirmed=arguments.confirm_removal
    )
    read = await writing.recall_read(tx.sql, file.id, name)
    author = places.author(work, file.id)
    version = await writing.edit(tx, file.id, author, lambda text: text.rewrite(start, end, new))
    # The chat knows the whole of the new text only if it knew the whole of the old.
    if read and read.content == current:
        await writing.advance_read(tx.sql, file.id, name, version)
    else:
        await writing.forget_read(tx.sql, file.id, name)
    return _edited(file, version)


class WriteFile(Arguments):
    path: Path
    content: Content
    confirm_removal: Confirmation = False


@tool("changes")
async def write_file(arguments: WriteFile, work: Work) -> Outcome:
    """Replace the whole text of a file that you have read. Use it when most of the file changes, and edit_file
    otherwise. Write every part that should stay, with no placeholders. Only your differences from what you read are
    applied, so what people have typed since is kept. Give path first."""
    tx, name = work.chat.tx, work.chat.doc_id
    if await places.find(work.chat, arguments.path) is None:
        return await create_file(CreateFile(arguments.path, arguments.content), work)
    file = await editable(work.chat, arguments.path)
    read = await writing.recall_read(tx.sql, file.id, name)
    if read is None or not isinstance(old := read.content, str):
        raise ToolError(f"Read {file.path} from its start first, so that nothing you have not seen is lost.")
    new = lines.saved_like(old, arguments.content)
    if new.count(_HIDDEN_SECRET) > old.count(_HIDDEN_SECRET):
        raise ToolError(
            f"This would save a secret's label in place of its value in {file.path}, so nothing was changed. "
            "Use edit_file on the passages around it."
        )
    places.check_removal(file.path, old, new, confirmed=arguments.confirm_removal)
    written = await writing.write(tx, file.id, new, places.author(work, file.id), read)
    assert written.state
    await writing.remember_read(tx.sql, file.id, name, written.state)
    is_merged = str(await tree.text_of(tx, file.id)) != new
    return _edited(
        file, written.version, " It also holds changes made since you read it." if is_merged else ""
    )
