"""Reads an answer in the OpenAI chat dialect. Some server omits, or sends null for, every field."""

import json
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from plait.models.answer import AnswerReader, PartialCall
from plait.models.conversation import Event, FinishReason, ThinkingDelta, ThinkingSealed, Usage
from plait.models.failures import Complaint
from plait.models.sse import SurrogateJoiner, decode
from plait.models.think_tags import ThinkTags


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Google(Struct):
    thought_signature: str | None = None


class _Extra(Struct):
    google: _Google | None = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: _Extra | None = None


class _Part(Struct):
    text: str | None = None
    thinking: "str | list[_Part] | None" = None


class _Delta(Struct):
    content: str | list[_Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _PromptDetails(Struct):
    cached_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    prompt_cache_hit_tokens: int | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


class _WordDelta(Struct, gc=False):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: None = None
    tool_calls: tuple[()] | None = None


class _WordChoice(Struct, gc=False):
    delta: _WordDelta
    finish_reason: None = None


class _WordChunk(Struct, gc=False):
    choices: tuple[_WordChoice]
    usage: None = None
    error: None = None


_CHUNK, _WORD_CHUNK = Decoder(_Chunk), Decoder(_WordChunk)
_REASONS: dict[str, FinishReason] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "refusal",
}
_GAVE_UP = ("error", "abort", "insufficient_system_resource")


class OpenAIReader(AnswerReader):
    def __init__(self, allow_tools: bool) -> None:
        super().__init__(allow_tools)
        self._text = SurrogateJoiner()
        self._thinking = SurrogateJoiner()
        self._tags = ThinkTags()
        self._slots: dict[int | str | None, PartialCall] = {}
        self._refused = False

    def read(self, data: bytes) -> list[Event]:
        if data == b"[DONE]":
            self.done = True
            self.reason = self.reason or self._reason("stop")
            return []
        chunk = decode(_CHUNK, data)
        if chunk.error:
            raise Complaint.from_json(chunk.error)
        if usage := chunk.usage:
            details = usage.prompt_tokens_details
            cached = (details.cached_tokens if details else None) or usage.prompt_cache_hit_tokens
            self._usage = Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0, cached or 0)
        if not chunk.choices:
            return []
        choice = chunk.choices[0]
        events = self._delta(choice.delta) if choice.delta else []
        if choice.finish_reason in _GAVE_UP:
            raise Complaint(503, f"The answer was stopped: {choice.finish_reason}.")
        if choice.finish_reason:
            self.reason = self._reason(choice.finish_reason)
        return events

    def read_words(self, payloads: bytes) -> list[Event] | None:
        try:
            deltas = [chunk.choices[0].delta for chunk in _WORD_CHUNK.decode_lines(payloads)]
        except (ValueError, RecursionError):
            return None
        said = "".join([delta.content or "" for delta in deltas])
        if thought := "".join([delta.reasoning_content or delta.reasoning or "" for delta in deltas]):
            return None if said else self._think(thought)
        return self._say(said) if said else []

    def end(self) -> list[Event]:
        return self._tags.end() + super().end()

    def _reason(self, given: str) -> FinishReason:
        return "refusal" if self._refused else _REASONS.get(given, "end")

    def _delta(self, delta: _Delta) -> list[Event]:
        # vLLM can send the same reasoning under both names.
        reasoning = delta.reasoning_content or delta.reasoning
        events = self._think(reasoning) if reasoning else []
        if isinstance(delta.content, str):
            events += self._say(delta.content)
        elif delta.content:
            for part in delta.content:
                if isinstance(part.thinking, list):
                    events += self._think("".join(inner.text or "" for inner in part.thinking))
                else:
                    events += self._think(part.thinking or "")
                events += self._say(part.text or "")
        if delta.refusal:
            self._refused = True
            events += self._say(delta.refusal)
        for piece in delta.tool_calls or ():
            events += self._call_piece(piece)
        return events

    def _say(self, text: str) -> list[Event]:
        return self._tags.feed(self._text.feed(text))

    def _think(self, text: str) -> list[Event]:
        text = self._thinking.feed(text)
        return [ThinkingDelta(text)] if text else []

    def _call_piece(self, piece: _CallPiece) -> list[Event]:
        function = piece.function or _Function()
        call = self._call_of(piece, named=bool(function.name))
        call.id = call.id or piece.id or ""
        events: list[Event] = []
        if (extra := piece.extra_content) and extra.google and extra.google.thought_signature:
            events.append(ThinkingSealed(extra.google.thought_signature))
        if function.name and not call.name:
            events += self._name_call(call, function.name)
        if isinstance(function.arguments, dict):
            call.pieces.append(json.dumps(function.arguments, ensure_ascii=False))
        elif function.arguments:
            events += self._extend_call(call, function.arguments)
        return events

    def _call_of(self, piece: _CallPiece, named: bool) -> PartialCall:
        if piece.index is not None:
            call = self._slots.get(piece.index)
            # Some servers give every call index 0, and only the id tells them apart.
            if call and named and call.id and piece.id and piece.id != call.id:
                call = None
        elif piece.id and (named or piece.id in self._slots):
            call = self._slots.get(piece.id)
        else:
            call = self._calls[-1] if self._calls and not named else None
        if call is None:
            call = PartialCall()
            self._calls.append(call)
            self._slots[piece.index] = self._slots[piece.id] = call
        return call
