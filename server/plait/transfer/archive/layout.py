"""What a project's archive holds. It has no Yjs state, which could not be trusted on the way back.

plait.json           the `Manifest`
chats/{id}.json      an `ArchivedChat`
files/{path}         each file as it is now; a table as CSV, under tables/
history/{id}/{n}     earlier versions and the trash; a table's versions as JSON
"""

from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from plait.chats.shape import Head, Message, Part
from plait.crew.shape import Agent
from plait.files.versions import Cause
from plait.projects.shape import ChatEntry, FileEntry
from plait.schedules.archiving import ArchivedSchedule

MANIFEST = "plait.json"
FORMAT = 1
MAX_JSON_BYTES = 128 * 2**20


class ArchivedVersion(Struct):
    member: str
    number: Annotated[int, Meta(ge=1, le=1_000_000)]
    at: float
    cause: Cause
    authors: list[str]
    diverged: bool = False
    undoes: list[int] | None = None
    blob: UUID | None = None
    """Set if it is not text. A tool's card may show it by this id."""


class ArchivedFile(Struct):
    id: UUID
    entry: FileEntry
    versions: list[ArchivedVersion]
    """Oldest first. Numbers have gaps where old versions were dropped."""


class Manifest(Struct):
    format: int
    project: UUID
    name: str
    private: bool
    files: list[ArchivedFile]
    chats: list[UUID]
    """A chat comes before its subagents and tasks."""
    agents: list[Agent] = []
    schedules: list[ArchivedSchedule] = []


class ArchivedChat(Struct):
    entry: ChatEntry
    head: Head
    messages: list[tuple[Message, list[Part]]]
    """Of every branch, oldest first."""
    results: dict[UUID, str] = {}
    """Tool results too long for their cards."""


def chat_member(chat: UUID) -> str:
    return f"chats/{chat}.json"
