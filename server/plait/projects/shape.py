"""What the indexes hold. Every map value is one of these, as JSON text.

`project:{project}`:
    project   "project" -> Project
    members   person id -> Member
    chats     chat id -> ChatEntry
    files     file id -> FileEntry
    boards    board id -> BoardEntry
    agents    see `plait.crew.shape`
    schedules see `plait.schedules.shape`
`person:{person}`:
    favourites  a skill's name -> true
    projects  project id -> Membership
    marks     chat id -> Marks
    inbox     see `plait.inbox.shape`
"""

from typing import Literal
from uuid import UUID

from msgspec import Struct

Role = Literal["viewer", "editor", "admin", "owner"]
FileKind = Literal["text", "blob", "folder", "table"]
Audience = Literal["project", "link"]
WorkOutcome = Literal["done", "partial", "stopped"]


class Project(Struct):
    name: str
    always_allowed: list[str] = []
    """Tools that need no approval here."""
    agent_off: bool = False


class Member(Struct):
    name: str
    role: Role


class Written(Struct):
    """The newest message from a person."""

    author: str
    number: int
    others: int
    """The number of the newest from anyone else, which is what counts as news for this author."""


class ChatEntry(Struct):
    creator: str
    updated: float
    title: str = ""
    titled: Literal["first_line", "model", "person"] = "first_line"
    state: Literal["idle", "working", "waiting"] = "idle"
    answered: int = 0
    """The number of the newest finished answer. The chat is unread while this is above the person's mark."""
    archived: bool = False
    written: Written | None = None
    card: int = 0
    """The number of the newest question or approval. It is open while the chat is waiting."""
    parent: UUID | None = None
    """The chat that this subagent or task works for. Such a chat stays out of lists of chats."""
    task: bool = False
    outcome: WorkOutcome | None = None
    """How a subagent's or task's last turn ended."""


class BlobEntry(Struct):
    size: int
    version: int
    reason: Literal["binary", "encoding", "too_large"]
    """Why it does not open as text."""


class FileEntry(Struct):
    path: str
    """Every folder above a file that is not in the trash has an entry of its own."""
    created: float
    kind: FileKind = "text"
    trashed: bool = False
    trashed_with: UUID | None = None
    """The folder whose deletion took it along."""
    blob: BlobEntry | None = None


class BoardEntry(Struct):
    """Members open a board by its id. The link for outsiders is not here, since viewers may not hand it out."""

    name: str
    audience: Audience
    expires: float | None
    sources: list[UUID]
    """The files and folders that were chosen."""
    files: int
    published: float
    publisher: str


class Membership(Struct):
    role: Role
    private: bool = False


class Marks(Struct):
    pinned: bool = False
    read: int = 0
