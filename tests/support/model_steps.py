"""The steps that a scripted answer is made of. A plain string is a step too: text, sent word by word."""

import asyncio
from dataclasses import dataclass


@dataclass
class Think:
    """Reasoning, signed in the Anthropic dialect."""

    text: str


@dataclass
class ToolCall:
    """A call whose arguments arrive in pieces. A string is sent as it is, valid JSON or not.

    With `hold`, it pauses just after the first piece that completes the text `after`.
    """

    name: str
    arguments: dict | str
    hold: "Hold | None" = None
    after: str = ""


class Hold:
    """Pauses the answer until it is released."""

    def __init__(self):
        self._reached = asyncio.Event()
        self._released = asyncio.Event()

    async def reached(self):
        await self._reached.wait()

    def release(self):
        self._released.set()

    async def pause(self):
        self._reached.set()
        await self._released.wait()


@dataclass
class Pace:
    """The delay before each following token."""

    seconds: float


class Drop:
    """Cuts the connection. What the client has not yet read is lost, so `Hold` first if that matters."""


class EndEarly:
    """Ends the response cleanly, with no finish."""


@dataclass
class Fail:
    """An HTTP error or, once tokens have been sent, an error event."""

    status: int
    message: str = ""
    retry_after: float | None = None


class Overflow:
    """The dialect's error for a prompt larger than the context."""


@dataclass
class Finish:
    """Ends the answer with "length" or "refusal", or as usual but with a chosen count of input tokens."""

    reason: str | None = None
    input_tokens: int | None = None
