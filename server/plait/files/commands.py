"""Commands on files and folders. Typing changes a file's text through edits, not commands."""

from typing import Literal
from uuid import UUID

from plait import rights
from plait.blobs import uploads
from plait.chats.chat import editing
from plait.chats.commands import ChatCommand
from plait.chats.shape import AttachedFolder
from plait.commands import Command, handles
from plait.files import contents, reverting, tree, versions, writing
from plait.files.versions import Author
from plait.node import Node
from plait_sync.frames import Counter, Person
from plait_sync.problems import Refusal, not_found
from plait_sync.transaction import Transaction

MAX_ATTACHED_FOLDERS = 20


class FileCommand(Command):
    file_id: UUID


class CreateFile(FileCommand, tag="file.create"):
    """Makes an empty text file, table or folder, and the folders above it. A name that is taken gets a number."""

    project_id: UUID
    path: str
    kind: Literal["text", "table", "folder"] = "text"


@handles
async def create_file(command: CreateFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    await tree.create(tx, command.project_id, command.file_id, command.path, command.kind)


class UploadFile(FileCommand, tag="file.upload"):
    """Makes a file from a finished upload. With a folder, `path` starts there, wherever it has gone meanwhile."""

    project_id: UUID
    path: str
    upload_id: UUID
    folder_id: UUID | None = None


@handles
async def upload_file(command: UploadFile, tx: Transaction, person: Person, node: Node) -> None:
    blob = await uploads.finished(tx.sql, person, command.upload_id)
    content = await contents.classify(node.blobs, blob, command.path)
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    path = await tree.path_in(tx, command.project_id, command.folder_id, command.path)
    file = await tree.create(tx, command.project_id, command.file_id, path)
    await writing.write(tx, file.id, content, Author(person, "upload"))


class ReplaceFile(FileCommand, tag="file.replace"):
    """Makes a finished upload a file's next version. `base` is the version that it was made from."""

    upload_id: UUID
    base: Counter | None = None


@handles
async def replace_file(command: ReplaceFile, tx: Transaction, person: Person, node: Node) -> None:
    blob = await uploads.finished(tx.sql, person, command.upload_id)
    await rights.require(tx.sql, person, "file", command.file_id, "viewer")
    file = await tree.get(tx.sql, command.file_id)
    content = await contents.replacing(node.blobs, blob, file.path, file.kind)
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    base = None if command.base is None else await versions.load(tx.sql, file.id, command.base)
    if base is None and isinstance(content, str):
        base = await writing.before_others_typed(tx, file.id, person, content)
    written = await writing.write(tx, file.id, content, Author(person, "upload"), base)
    if written.state:
        await writing.remember_read(tx.sql, file.id, person.id, written.state)


class RenameFile(FileCommand, tag="file.rename"):
    path: str


@handles
async def rename_file(command: RenameFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.move(tx, command.file_id, command.path)


class MoveFile(FileCommand, tag="file.move"):
    """Moves a file or folder into a folder or, with none, to the top."""

    folder_id: UUID | None


@handles
async def move_file(command: MoveFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.move_into(tx, command.file_id, command.folder_id)


class DeleteFile(FileCommand, tag="file.delete"):
    """Moves a file, or a folder with all that it holds, to the trash."""


@handles
async def delete_file(command: DeleteFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.trash(tx, command.file_id)


class RestoreFile(FileCommand, tag="file.restore"):
    """Brings a file or folder back from the trash."""


@handles
async def restore_file(command: RestoreFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.restore(tx, command.file_id)


class RestoreVersion(FileCommand, tag="version.restore"):
    """Adds a version with an older one's content."""

    number: Counter


@handles
async def restore_version(command: RestoreVersion, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await writing.restore(tx, command.file_id, command.number, Author(person, "restore"))


class RevertTurn(ChatCommand, tag="turn.revert"):
    """Takes back what a turn did to one file, or to all. What people wrote during and after it stays."""

    message_id: UUID
    file_id: UUID | None = None


@handles
async def revert_turn(command: RevertTurn, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        answer = await chat.find(command.message_id)
        changes = [c for c in answer.message.changes if c.file and command.file_id in (None, c.file)]
        if not changes:
            raise Refusal("not_found", "That answer lists no change to such a file.")
        await tree.lock_files(tx, (change.file for change in changes if change.file and change.versions))
        for change in reversed(changes):
            if change.file and not change.reverted:
                if (await tree.get(tx.sql, change.file)).project != chat.head.project:
                    raise Refusal("conflict", f"{change.name} has moved to another project.")
                await reverting.revert(tx, change, change.file, person)
                change.reverted = True
        answer.save()


class AttachFolder(ChatCommand, tag="chat.attach_folder"):
    """Gives the agent's scripts one more of the project's folders. The agent cannot change a read-only one."""

    folder_id: UUID
    access: Literal["read", "write"] | None


@handles
async def attach_folder(command: AttachFolder, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        folders = [folder for folder in chat.head.folders if folder.id != command.folder_id]
        if command.access:
            folder = await tree.get(tx.sql, command.folder_id)
            if folder.project != chat.head.project:
                raise not_found()
            if folder.kind != "folder":
                raise Refusal("invalid", f"{folder.path} is not a folder.")
            if len(folders) >= MAX_ATTACHED_FOLDERS:
                raise Refusal("too_large", f"A chat can have {MAX_ATTACHED_FOLDERS} extra folders.")
            folders.append(AttachedFolder(folder.id, command.access == "write"))
        chat.head.folders = folders
