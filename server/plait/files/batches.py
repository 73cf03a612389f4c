"""Makes many files in one commit. One by one, they would queue for the project's index."""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

from plait import rights
from plait.commands import Command, handles
from plait.files import tree
from plait_sync.frames import Person
from plait_sync.transaction import Transaction


class NewFile(Struct, forbid_unknown_fields=True):
    file_id: UUID
    path: str
    kind: Literal["text", "folder"] = "text"


class CreateFiles(Command, tag="file.create_many"):
    """Like `file.create` for each, in order. If one is refused, none is made."""

    project_id: UUID
    files: Annotated[list[NewFile], Meta(min_length=1, max_length=100)]


@handles
async def create_files(command: CreateFiles, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    for file in command.files:
        await tree.create(tx, command.project_id, file.file_id, file.path, file.kind)
