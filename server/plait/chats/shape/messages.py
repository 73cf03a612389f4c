"""A message's own record, apart from its parts."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait.chats.shape.parts import Change, Source
from plait.projects.shape import WorkOutcome
from plait_sync.frames import Person

IMPORTED = "imported"
"""The id of an author who is only named by an imported archive. No account has it."""


Status = Literal["queued", "streaming", "waiting", "done", "interrupted", "stopped", "failed"]


CrewMode = Literal["one", "poll", "council", "group"]


class Ref(Struct, frozen=True):
    id: UUID
    page: int


class Crew(Struct):
    """The custom agents that are pinned to a chat."""

    agents: list[UUID]
    mode: CrewMode


class TaskNote(Struct):
    """Ties a message to a background task: the request that started it, or its report."""

    chat: UUID
    request: Ref | None = None
    quote: str = ""
    outcome: WorkOutcome | None = None
    sources: list[Source] = []
    incomplete: str = ""
    """What its research could not cover."""


class Usage(Struct):
    input: int = 0
    output: int = 0
    seconds: float = 0
    """Time spent generating; output over seconds is the speed."""
    cost: float | None = None
    """In the currency of the model's prices; None where it has none."""


class Cause(Struct):
    """Why an answer ended early. It can be continued, unless the passage to rewrite went stale."""

    kind: Literal[
        "model",
        "no_model",
        "length",
        "refusal",
        "repeating",
        "limit",
        "budget",
        "off",
        "rights",
        "stale",
        "fault",
        "restored",
        "speech",
    ]
    message: str


class Mention(Struct):
    """Where a message's text names a member or the agent, in UTF-16 units."""

    person: str
    start: int
    end: int


class Message(Struct):
    id: UUID
    number: int
    parent: Ref | None
    role: Literal["user", "assistant"]
    author: Person
    status: Status
    at: float
    parts: int = 0
    steps: int = 0
    """How many steps are finished, which is also the number of the next."""
    tainted: bool = False
    """On a brief, whether untrusted content may have shaped it. Its words then do not count as a person's."""
    turn: UUID | None = None
    model: str | None = None
    usage: Usage | None = None
    cause: Cause | None = None
    changes: list[Change] = []
    """What the turn changed, on its last answer."""
    replies: list[str] = []
    """Quick replies on offer."""
    rewrites: Ref | None = None
    """The message whose selection this answer replaces."""
    folders: str = ""
    """What the model is told, with a person's message, of the folders that were attached when it was read."""
    aside: bool = False
    """It is for people only. It is never unread, and the model meets it in the history of later answers."""
    mentions: list[Mention] = []
    agent: UUID | None = None
    """The custom agent that wrote it. `author` has the name that it had then."""
    panel: Crew | None = None
    """The poll or council that this answer consults before it speaks."""
    task: TaskNote | None = None
    goal_turn: int = 0
    """On a message that nobody wrote, the number of the goal's turn that it starts."""
    expansion: str = ""
    """What the model reads in place of a text that calls a skill or a command, as that was when it was sent."""
    reminder: bool = False
