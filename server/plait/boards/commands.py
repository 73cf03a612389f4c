"""Commands on boards."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from plait import rights
from plait.audit import log as audit
from plait.boards import copies, publishing
from plait.commands import Command, Name, handles
from plait.projects import indexes
from plait.projects.shape import Audience
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

Moment = Annotated[float, Meta(ge=0, lt=10**10, description="Seconds since 1970, in UTC.")]


class BoardCommand(Command):
    board_id: UUID


class PublishBoard(BoardCommand, tag="board.publish"):
    """Copies files and folders as they are now to a new board, or in place of what a board held."""

    project_id: UUID
    name: Name
    file_ids: Annotated[list[UUID], Meta(min_length=1, max_length=copies.MAX_FILES)]
    audience: Audience = "project"
    expires: Moment | None = None


@handles
async def publish_board(command: PublishBoard, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    await publishing.publish(
        tx,
        command.project_id,
        command.board_id,
        name=command.name,
        audience=command.audience,
        expires=command.expires,
        sources=command.file_ids,
        taken=await copies.take(tx, command.project_id, command.file_ids),
        publisher=person,
    )


class ConfigureBoard(BoardCommand, tag="board.configure"):
    """Changes a board's name, readers and expiry. Its copy stays as it is."""

    name: Name
    audience: Audience
    expires: Moment | None


@handles
async def configure_board(command: ConfigureBoard, tx: Transaction, person: Person) -> None:
    project, _ = await rights.require(tx.sql, person, "board", command.board_id, "editor")
    entry = (await indexes.boards(tx, project)).get(command.board_id)
    if entry is None:
        raise Refusal("conflict", "This board was revoked. Publish to a new board.")
    entry.name, entry.audience, entry.expires = command.name, command.audience, command.expires
    await publishing.save(tx, project, command.board_id, entry)
    await audit.record(tx.sql, person, "board.configured", entry.name, entry.audience, project=project)


class RevokeBoard(BoardCommand, tag="board.revoke"):
    """Ends a board for good, and deletes its copy."""


@handles
async def revoke_board(command: RevokeBoard, tx: Transaction, person: Person) -> None:
    project, _ = await rights.require(tx.sql, person, "board", command.board_id, "editor")
    if entry := (await indexes.boards(tx, project)).get(command.board_id):
        await audit.record(tx.sql, person, "board.revoked", entry.name, project=project)
    await publishing.revoke(tx, project, command.board_id)
