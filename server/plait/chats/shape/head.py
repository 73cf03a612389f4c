"""A chat's head: its settings, its branches and the turn that is running."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait.chats.shape.messages import Crew, Ref, TaskNote
from plait.chats.shape.parts import Change
from plait_sync.frames import Person

Effort = Literal["low", "medium", "high"]


Phase = Literal[
    "queued", "loading", "thinking", "writing", "tool", "retrying", "summarising", "transcribing", "waiting"
]


GoalPause = Literal["person", "stopped", "failed", "limit", "stuck"]


class Fork(Struct):
    children: list[Ref]


class OpenRequest(Struct):
    """What is needed to count a request to a model, should it be cut short."""

    at: float
    input: int
    input_cost: float | None
    token_cost: float
    written_before: int
    """The bytes that earlier requests wrote of the same step."""


class Turn(Struct):
    id: UUID
    """The id of the message or command that started it."""
    person: Person
    """The first of `people`, who pays."""
    phase: Phase
    """It stays "thinking" while text streams, which the page shows. "writing" is of a tool's call."""
    since: float
    detail: str = ""
    """The tool being called or prepared, or the cause of a retry."""
    retry_at: float | None = None
    answer: Ref | None = None
    steps: int = 0
    worked: float = 0
    """Seconds of work, without the waits for people."""
    tainted: bool = False
    """Whether the chat was when the model was last asked, and so when its open calls were written."""
    asked: bool = False
    """Whether messages have been read and their answer has not begun."""
    rewrites: list[Ref] = []
    """Messages with a selection that have been read, each waiting for an answer of its own."""
    changes: list[Change] = []
    replaced: list[str] = []
    """Models that failed or refused, and are not asked again in this turn."""
    people: list[Person] = []
    """Whom the agent is answering. It acts with the rights that they all have."""
    card: str = ""
    """The key of the part that it last waited on."""
    calls: int = 0
    speakers: list[UUID | None] = []
    """The agents that answer after this one, in order. None is the assistant."""
    handovers: int = 0
    """How often agents have passed the word since a person's message was read."""
    request: OpenRequest | None = None


class PlanStep(Struct):
    text: str
    status: Literal["pending", "active", "done"]


class Context(Struct):
    used: int
    window: int


class AttachedFolder(Struct):
    id: UUID
    writable: bool


class Goal(Struct):
    text: str
    person: Person
    status: Literal["active", "paused", "done"] = "active"
    why: GoalPause | None = None
    turns: int = 0
    """How many have ended since it was set or resumed."""
    turn: UUID | None = None
    """The last turn that worked on it."""


class Parent(Struct):
    """The chat that a subagent or a task works for."""

    chat: UUID
    root: UUID
    """The person's own chat, which is further up for a task's subagent."""
    kind: Literal["subagent", "task"]
    agent: UUID | None = None
    tools: list[str] | None = None
    """All that its parent had when it began. None stands for all."""
    task: TaskNote | None = None
    """The task that it is, or is part of."""
    unattended: bool = False
    title: str = ""
    """As it began. Its writing in files is signed with it."""
    reported: UUID | None = None
    """The last turn of a task that its parent has had a report of."""


class Head(Struct):
    project: UUID
    creator: Person
    leaf: Ref | None = None
    pages: int = 0
    numbered: int = 0
    """The highest number given out, to a message, a card or the end of an answer."""
    turn: Turn | None = None
    model: str | None = None
    """A model's id, "auto", or None for the site's default."""
    effort: Effort | None = None
    plan: list[PlanStep] = []
    context: Context | None = None
    folder: UUID | None = None
    """The working folder, made when the chat first needs it."""
    folders: list[AttachedFolder] = []
    titled: bool = False
    """Whether a title has been set by a person or asked of a model."""
    parent: Parent | None = None
    crew: Crew | None = None
    goal: Goal | None = None
    tainted: bool = False
    """Whether content that nobody here wrote has ever entered it."""
    moves: int = 0
    """How often it has changed project, which is the one thing that rewrites messages already read."""
