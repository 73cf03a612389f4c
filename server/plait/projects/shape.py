"""What the indexes hold. Every map value is one of these, as JSON text.

`project:{project}`:
    project   "project" -> Project
    chats     chat id -> ChatEntry
    files     file id -> FileEntry
`person:{person}`:
    projects  project id -> Membership
    marks     chat id -> Marks
"""

from typing import Literal

from msgspec import Struct

Role = Literal["viewer", "editor", "admin", "owner"]


class Project(Struct):
    name: str
    always_allowed: list[str] = []
    """Tools that need no approval here."""


class ChatEntry(Struct):
    creator: str
    updated: float
    title: str = ""
    titled: Literal["first_line", "model", "person"] = "first_line"
    state: Literal["idle", "working", "waiting"] = "idle"
    answered: int = 0
    """The number of the newest finished answer. The chat is unread while this is above the person's mark."""
    archived: bool = False


class FileEntry(Struct):
    path: str
    created: float
    trashed: bool = False


class Membership(Struct):
    role: Role
    private: bool = False


class Marks(Struct):
    pinned: bool = False
    read: int = 0
