"""Dictation: a device uploads a recording, asks for its words, and has them put in a draft once."""

from contextlib import suppress
from typing import Annotated
from uuid import UUID

import asyncpg
from litestar import delete, get, post
from msgspec import Meta, Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.blobs import uploads
from plait.chats import drafts
from plait.commands import Command, handles
from plait.files.contents import Binary
from plait.node import Node
from plait.speech import transcribing
from plait.speech.sounds import EngineError, Unusable
from plait.spending.reservations import Payer
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.text import SharedText
from plait_sync.transaction import Transaction


class Speech(Struct):
    transcribes: bool


class Dictated(Struct):
    text: str


class AddToDraft(Command, tag="draft.add"):
    """Adds words to the end of the sender's draft in a chat or, with none, for the project's next chat."""

    project_id: UUID
    text: Annotated[str, Meta(min_length=1, max_length=100_000)]
    for_chat: UUID | None = None


@handles
async def add_to_draft(command: AddToDraft, tx: Transaction, person: Person) -> None:
    # A draft that can no longer be opened would swallow the words.
    place = command.for_chat or command.project_id
    await rights.require(tx.sql, person, "chat" if command.for_chat else "project", place, "editor")
    draft = SharedText(await tx.open(drafts.doc_of(person.id, place), create=True))
    draft.append(f" {command.text}" if str(draft)[-1:].strip() else command.text)


@get("/speech", summary="Whether this server can transcribe")
async def show_speech(node: Node, session: Session) -> Speech:
    return Speech(transcribing.has_engine(node.config))


@post("/dictations/{id:uuid}", status_code=200, summary="The words in an upload, charged to a project once")
async def transcribe_dictation(id: UUID, project: UUID, node: Node, session: Session) -> Dictated:
    async with node.engine.pool.acquire() as sql:
        await rights.require(sql, session.person, "project", project, "editor")
        blob = await uploads.finished(sql, session.person, id)
    try:
        heard = await transcribing.transcribe(node, Binary(blob, "binary"), Payer(session.person.id, project))
    except Unusable as error:
        raise Refusal("invalid", f"The recording was not transcribed. {error}") from None
    except EngineError as error:
        raise Refusal("conflict", str(error)) from None
    return Dictated(heard.text)


@delete("/dictations/{id:uuid}", summary="Discard an upload and its words, unless it has become a file")
async def discard_dictation(id: UUID, node: Node, session: Session) -> None:
    with suppress(asyncpg.ForeignKeyViolationError):
        await node.engine.pool.execute(
            """WITH gone AS (DELETE FROM blobs WHERE id = $1 AND person = $2 RETURNING id)
            INSERT INTO discarded_blobs SELECT id, now() + interval '1 hour' FROM gone ON CONFLICT DO NOTHING""",
            *(id, session.person.id),
        )


ROUTES = [show_speech, transcribe_dictation, discard_dictation]
