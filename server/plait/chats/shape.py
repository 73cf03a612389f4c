"""What a chat's documents hold. Every map value is one of these, as JSON text.

`chat:{chat}` is the head:
    head      "head" -> Head
    forks     parent message id, or "root" -> Fork, where a message has several children, or one
              that is beyond the next page
`page:{chat}:{n}` holds about 100 messages:
    messages  message id -> Message
    parts     "{message id}:{index}" -> Part
    A part's `text` goes on in the root text named by the part's key, where streamed text is appended.
`draft:{person}:{chat}` is a composer's text; `draft:{person}:{project}` is that of a chat not yet made.

Times are the server's, in seconds since 1970.
"""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait.projects.shape import WorkOutcome
from plait.tables.plans import TablePlan
from plait_sync.frames import Person

Span = tuple[int, int, int]
"""A run of characters by their Yjs ids: client, clock, length."""

IMPORTED = "imported"
"""The id of an author who is only named by an imported archive. No account has it."""

Effort = Literal["low", "medium", "high"]
Status = Literal["queued", "streaming", "waiting", "done", "interrupted", "stopped", "failed"]
Phase = Literal[
    "queued", "loading", "thinking", "writing", "tool", "retrying", "summarising", "transcribing", "waiting"
]
ToolStatus = Literal[
    "pending",
    "approval",
    "question",
    "running",
    "done",
    "failed",
    "cancelled",
    "timed_out",
    "unknown",
    "denied",
    "void",
]


CrewMode = Literal["one", "poll", "council", "group"]
GoalPause = Literal["person", "stopped", "failed", "limit", "stuck"]


class Ref(Struct, frozen=True):
    id: UUID
    page: int


class Fork(Struct):
    children: list[Ref]


class Change(Struct):
    action: Literal["created", "edited", "moved", "deleted", "restored", "outside"]
    name: str
    """The file's path, or the tool that acted outside Plait."""
    file: UUID | None = None
    versions: list[int] = []
    """The file's versions that the turn made."""
    was: str | None = None
    """The path before the turn moved it."""
    reverted: bool = False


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


class PlanStep(Struct):
    text: str
    status: Literal["pending", "active", "done"]


class Context(Struct):
    used: int
    window: int


class AttachedFolder(Struct):
    id: UUID
    writable: bool


class Crew(Struct):
    """The custom agents that are pinned to a chat."""

    agents: list[UUID]
    mode: CrewMode


class Goal(Struct):
    text: str
    person: Person
    status: Literal["active", "paused", "done"] = "active"
    why: GoalPause | None = None
    turns: int = 0
    """How many have ended since it was set or resumed."""
    turn: UUID | None = None
    """The last turn that worked on it."""


class Source(Struct):
    url: str
    """Empty for a service that has no page to open."""
    title: str
    read: bool = False
    """Whether it was read, and not just listed by a search."""


class TaskNote(Struct):
    """Ties a message to a background task: the request that started it, or its report."""

    chat: UUID
    request: Ref | None = None
    quote: str = ""
    outcome: WorkOutcome | None = None
    sources: list[Source] = []
    incomplete: str = ""
    """What its research could not cover."""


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


class BasePart(Struct, tag_field="type", kw_only=True):
    text: str = ""
    step: int = 0
    """Parts that came from one model request share a step."""
    writer: int = 0
    """The Yjs client id that appends to this part's root text."""


class TextPart(BasePart, tag="text"):
    pass


class ReasoningPart(BasePart, tag="reasoning"):
    model: str
    signature: str = ""
    redacted: str = ""


class SelectionPart(BasePart, tag="selection"):
    """A passage of a file that the message asks to have rewritten."""

    file: UUID
    path: str
    spans: list[Span]


class Heard(Struct):
    """What a recording says, or why that is not known."""

    text: str = ""
    """Of a long recording, only the start."""
    seconds: float = 0
    path: str = ""
    file: UUID | None = None
    """The whole transcript of a long one."""
    problem: str = ""


class FilePart(BasePart, tag="file"):
    """An attachment, as it was when sent."""

    file: UUID
    version: int
    path: str
    size: int
    media_type: str
    heard: Heard | None = None


class Option(Struct):
    label: str
    description: str = ""


class Question(Struct):
    question: str
    options: list[Option] = []
    multiple: bool = False


FieldKind = Literal["text", "long_text", "number", "date", "one_of", "any_of"]


class FormField(Struct):
    kind: FieldKind
    required: bool
    value: str
    """What it is filled in with at first."""


class Form(Struct):
    """Has a field for each of its call's questions."""

    title: str
    fields: list[FormField]


class Reply(Struct):
    kind: Literal["answer", "skip", "decide"]
    chosen: list[str] = []
    text: str = ""


Caution = Literal["address", "query", "lasting"]
"""What the model composed after reading untrusted content: something that can carry private text away, or a change
that steers later turns."""


class Approval(Struct):
    expires: float
    target: str
    """The version of what the action would change, when it was asked for."""
    repeat: bool = False
    """Whether this repeats an action whose outcome is unknown."""
    allowed: bool = False
    secrets: list[str] = []
    """The names of the secrets that the call would be given."""
    owner: Person | None = None
    """Whose own secret is among them. Nobody else can allow the call."""
    caution: Caution | None = None
    plan: TablePlan | None = None
    replanned: bool = False
    """Whether an earlier plan was allowed on this card, and the rows then turned out to have changed."""


class Proposed(Struct):
    """What a call would have people make. The rest of the card is in the call's arguments."""

    kind: Literal["agent", "project"]
    id: UUID
    folders: list[UUID] = []
    accepted_as: str = ""
    """The name that it was given."""


class ToolPart(BasePart, tag="tool"):
    """One tool call. `text` is its live output."""

    call: str
    name: str
    arguments: str
    """JSON, exactly as the model wrote it."""
    status: ToolStatus = "pending"
    result: str = ""
    started: float | None = None
    ended: float | None = None
    approval: Approval | None = None
    questions: list[Question] = []
    replies: list[Reply] = []
    secret: str = ""
    """The name of the secret that its one question asks for. The reply goes to the vault."""
    by: Person | None = None
    """Who approved, denied, answered or cancelled."""
    child: UUID | None = None
    """The chat of the subagent or task that it began."""
    proposed: Proposed | None = None
    form: Form | None = None
    schedule: UUID | None = None
    """The schedule that it made or stopped."""
    changes: list[Change] = []
    image: UUID | None = None
    """The blob of an image that the model is shown with the result."""
    sources: list[Source] = []
    incomplete: str = ""
    """What a search could not cover."""


class NoticePart(BasePart, tag="notice"):
    """A line about the turn itself, which the model never sees. `text` is the cause."""

    kind: Literal["retry", "fallback"]
    model: str
    """The model that is asked next."""


class SummaryPart(BasePart, tag="summary"):
    """Stands, for the model, in place of everything up to the end of the step that starts at `part` of `message`."""

    message: UUID
    part: int


Part = TextPart | ReasoningPart | SelectionPart | FilePart | ToolPart | NoticePart | SummaryPart
