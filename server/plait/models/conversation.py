"""What is asked of a model and what comes back, in terms that belong to no provider."""

from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.structs import astuple

Dialect = Literal["openai", "anthropic"]
Effort = Literal["low", "medium", "high"]
FinishReason = Literal["end", "tools", "length", "refusal"]
ErrorKind = Literal[
    "auth", "not_found", "unreachable", "overloaded", "stalled", "dropped", "context", "no_tools", "rejected"
]


class Endpoint(Struct, frozen=True):
    """Where models are served. The key is empty for a server that needs none."""

    kind: Dialect
    url: str
    key: str

    def __repr__(self) -> str:
        return f"Endpoint(kind={self.kind!r}, url={self.url!r})"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return [("kind", self.kind), ("url", self.url)]


class ListedModel(Struct, frozen=True):
    id: str
    context_window: int | None = None


class Text(Struct, frozen=True):
    text: str


class Thinking(Struct, frozen=True):
    """Reasoning. `signature` and `redacted` are opaque, and valid only for the model that made them."""

    text: str
    signature: str = ""
    redacted: str = ""


class Call(Struct, frozen=True):
    """A tool call. `arguments` is the text that the model wrote, which may not be valid JSON."""

    id: str
    name: str
    arguments: str


class Image(Struct, frozen=True):
    """`name` is the caller's. In a request, the rest is filled in."""

    name: str
    media_type: str = ""
    data: bytes = b""


class Said(Struct, frozen=True):
    text: str
    images: tuple[Image, ...] = ()


class Answered(Struct, frozen=True):
    """One step of the assistant."""

    blocks: list[Text | Thinking | Call]


class Result(Struct, frozen=True):
    call_id: str
    text: str
    failed: bool = False
    images: tuple[Image, ...] = ()


Entry = Said | Answered | Result


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    schema: dict[str, Any] | Raw


class Request(Struct, frozen=True):
    """Every call in `history` is followed by its result, and it neither starts nor ends with an answer.

    With `allow_tools` off, calls are forbidden but the tools stay in the prompt, which keeps it cached.
    """

    model: str
    system: str
    history: list[Entry]
    tools: list[ToolSpec] = []
    effort: Effort | None = None
    max_tokens: int | None = None
    allow_tools: bool = True


class TextDelta(Struct, frozen=True):
    text: str


class ThinkingDelta(Struct, frozen=True):
    text: str


class ThinkingSealed(Struct, frozen=True):
    """Ends a thinking block, which may have had no text. Providers that sign nothing never send it."""

    signature: str = ""
    redacted: str = ""


class CallStarted(Struct, frozen=True):
    """The model has begun to write a call. No `Call` follows if the answer is cut short."""

    name: str


class CallDelta(Struct, frozen=True):
    """More of a call's arguments, for showing only. `index` counts the answer's calls."""

    index: int
    name: str
    text: str


class Usage(Struct, frozen=True):
    """Token counts. `input` includes `cached` and `stored`; what the provider does not report is zero."""

    input: int = 0
    output: int = 0
    cached: int = 0
    """Read from the provider's cache."""
    stored: int = 0
    """Written to it, where that has a price."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


class Finished(Struct, frozen=True):
    reason: FinishReason
    usage: Usage


Event = TextDelta | ThinkingDelta | ThinkingSealed | CallStarted | CallDelta | Call | Finished


class ModelError(Exception):
    """A failed request. `message` is fit to show: it says what happened and what to do."""

    def __init__(self, kind: ErrorKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed if it is sent again."""
        return self.kind in ("unreachable", "overloaded", "stalled", "dropped")
