"""What a message is made of: text, attachments, and tool calls with their cards."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from plait.tables.plans import TablePlan
from plait_sync.frames import Person

Span = tuple[int, int, int]
"""A run of characters by their Yjs ids: client, clock, length."""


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


class Source(Struct):
    url: str
    """Empty for a service that has no page to open."""
    title: str
    read: bool = False
    """Whether it was read, and not just listed by a search."""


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
