"""What reading an answer involves in either dialect: gathering calls and deciding how it ended."""

import secrets
from abc import ABC, abstractmethod

import msgspec

from plait.models.conversation import (
    Call,
    CallDelta,
    CallStarted,
    Event,
    Finished,
    FinishReason,
    ModelError,
    Usage,
)
from plait.models.history import is_object
from plait.models.sse import well_formed


class PartialCall(msgspec.Struct):
    id: str = ""
    name: str = ""
    pieces: list[str] = []


class AnswerReader(ABC):
    """Turns the payloads of one stream into events.

    Calls are held to the end, so an answer that breaks off never starts a tool.
    """

    def __init__(self, allow_tools: bool) -> None:
        self.reason: FinishReason | None = None
        self.done = False
        self._allow_tools = allow_tools
        self._calls: list[PartialCall] = []
        self._usage = Usage()

    @abstractmethod
    def read(self, data: bytes) -> list[Event]:
        """Raises `Complaint` if the payload reports a failure."""

    @abstractmethod
    def read_words(self, payloads: bytes) -> list[Event] | None:
        """Reads many at once, a line each, if they hold only text or only reasoning. Nearly all do."""

    def end(self) -> list[Event]:
        reason = self.reason
        if reason is None:
            raise ModelError("dropped", "The model's answer broke off before it was finished. Try again.")
        # Some servers, Ollama among them, ignore a ban on calls.
        calls = self._whole_calls() if self._allow_tools and reason != "refusal" else []
        # Servers differ on which reason they give after a call, so the calls decide.
        if reason == "end" and calls:
            reason = "tools"
        return [*calls, Finished(reason, self._usage)]

    def _name_call(self, call: PartialCall, name: str) -> list[Event]:
        call.name = well_formed(name)
        return [CallStarted(call.name)] if self._allow_tools else []

    def _extend_call(self, call: PartialCall, piece: str) -> list[Event]:
        call.pieces.append(piece)
        if not (self._allow_tools and call.name):
            return []
        index = next(index for index, known in enumerate(self._calls) if known is call)
        return [CallDelta(index, call.name, well_formed(piece))]

    def _whole_calls(self) -> list[Call]:
        calls: dict[str, Call] = {}
        for call in self._calls:
            arguments = well_formed("".join(call.pieces))
            cut_off = self.reason == "length" and call is self._calls[-1] and not is_object(arguments)
            if call.name and not cut_off:
                usable = call.id and call.id not in calls
                call_id = well_formed(call.id) if usable else f"call_{secrets.token_hex(12)}"
                calls[call_id] = Call(call_id, call.name, arguments if arguments.strip() else "{}")
        return list(calls.values())
