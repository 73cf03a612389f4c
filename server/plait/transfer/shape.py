"""What the routes for importing and moving answer with."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait_sync.problems import Refusal

MAX_PROBLEMS = 100

PassageKind = Literal["message", "reasoning", "tool", "summary", "plan"]
"""All but `message` are workings, which a move can leave out."""


class Skipped(Struct):
    name: str
    reason: str


class ImportReport(Struct):
    project: UUID
    """Where things went."""
    state: Literal["receiving", "running", "done", "failed", "interrupted"] = "receiving"
    progress: float = 0
    """From 0 to 1, while receiving and again while running."""
    chats: int = 0
    """How many were added."""
    updated: int = 0
    """Chats that were here already and gained messages."""
    unchanged: int = 0
    deleted: int = 0
    """Chats that were imported before and deleted since. They stay deleted, unless `restore` is set."""
    empty: int = 0
    """Conversations in which nothing was said."""
    files: int = 0
    skipped: int = 0
    problems: list[Skipped] = []
    """The first 100 of what was skipped."""
    failure: str = ""

    def skip(self, name: str, refusal: Refusal) -> None:
        """Raises it instead if the trouble is the server's, since the rest would fare no better."""
        if refusal.code == "unavailable":
            raise refusal
        self.skipped += 1
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Skipped(name[:200], refusal.message[:500]))


class Passage(Struct):
    kind: PassageKind
    author: str
    text: str
    quotes_memory: bool = False


class MovingFile(Struct):
    id: UUID
    path: str
    size: int
    quotes_memory: bool = False


class MovePreview(Struct):
    """Every text that the other project's members, and its models, will be able to read."""

    seen: str
    """For `chat.move`, which is refused if any of this has changed."""
    title: str
    readers: list[str]
    passages: list[Passage]
    """From every branch, oldest first."""
    files: list[MovingFile]
    staying: list[str]
    """Files that the chat refers to outside its working folder."""
    has_memory: bool = False
    """Whether the chat was held with personal memory at hand."""
