"""Commands on files. A file's text changes through edits, not commands."""

from uuid import UUID

from plait import rights
from plait.commands import Command, handles
from plait.files import tree
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class CreateFile(Command, tag="file.create"):
    """Makes an empty text file. If the path is taken, the name gets a number."""

    file_id: UUID
    project_id: UUID
    path: str


@handles
async def create_file(command: CreateFile, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    await tree.create(tx, command.project_id, command.file_id, command.path)


class RenameFile(Command, tag="file.rename"):
    file_id: UUID
    path: str


@handles
async def rename_file(command: RenameFile, tx: Transaction, person: Person) -> None:
    project, _ = await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.place(tx, project, command.file_id, path=command.path)


class DeleteFile(Command, tag="file.delete"):
    """Moves a file to the trash."""

    file_id: UUID


@handles
async def delete_file(command: DeleteFile, tx: Transaction, person: Person) -> None:
    project, _ = await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.place(tx, project, command.file_id, trashed=True)


class RestoreFile(Command, tag="file.restore"):
    file_id: UUID


@handles
async def restore_file(command: RestoreFile, tx: Transaction, person: Person) -> None:
    project, _ = await rights.require(tx.sql, person, "file", command.file_id, "editor")
    await tree.place(tx, project, command.file_id, trashed=False)
