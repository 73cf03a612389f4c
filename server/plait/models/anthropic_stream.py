"""Reads an answer in the Anthropic Messages dialect. Unknown events and blocks are skipped, as it asks."""

import json
from typing import Any, Literal

from msgspec import Struct
from msgspec.json import Decoder

from plait.models.answer import AnswerReader, PartialCall
from plait.models.conversation import Event, FinishReason, TextDelta, ThinkingDelta, ThinkingSealed, Usage
from plait.models.failures import Complaint
from plait.models.sse import SurrogateJoiner, decode


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(Struct):
    usage: _Usage | None = None


class _Piece(Struct):
    """The start of a block, or an addition to a block or to the message."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    data: Any = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    partial_json: str | None = None
    stop_reason: str | None = None


class _Payload(Struct):
    type: str = ""
    index: int = 0
    delta: _Piece | None = None
    content_block: _Piece | None = None
    message: _Message | None = None
    usage: _Usage | None = None
    error: Any = None


class _WordPiece(Struct, gc=False):
    type: Literal["text_delta", "thinking_delta"]
    text: str = ""
    thinking: str = ""
    signature: None = None


class _WordPayload(Struct, gc=False):
    type: Literal["content_block_delta"]
    delta: _WordPiece
    error: None = None


_PAYLOAD, _WORD_PAYLOAD = Decoder(_Payload), Decoder(_WordPayload)
_REASONS: dict[str, FinishReason] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


class AnthropicReader(AnswerReader):
    def __init__(self, allow_tools: bool) -> None:
        super().__init__(allow_tools)
        self._joiner = SurrogateJoiner()
        self._blocks: dict[int, _Piece] = {}
        self._slots: dict[int, PartialCall] = {}
        self._counts: dict[str, int] = {}

    def read(self, data: bytes) -> list[Event]:
        payload = decode(_PAYLOAD, data)
        if payload.error:
            raise Complaint.from_json(payload.error)
        match payload.type:
            case "content_block_delta" if payload.delta:
                return self._add(payload.index, payload.delta)
            case "content_block_start" if payload.content_block:
                return self._start(payload.index, payload.content_block)
            case "content_block_stop" if payload.index in self._blocks:
                return self._stop(payload.index)
            case "message_start" if payload.message:
                self._count(payload.message.usage)
            case "message_delta":
                self._count(payload.usage)
                if payload.delta and payload.delta.stop_reason:
                    self.reason = _REASONS.get(payload.delta.stop_reason, "end")
            case "message_stop":
                self.done = True
                self.reason = self.reason or "end"
        return []

    def read_words(self, payloads: bytes) -> list[Event] | None:
        try:
            pieces = [payload.delta for payload in _WORD_PAYLOAD.decode_lines(payloads)]
        except (ValueError, RecursionError):
            return None
        said, thought = "".join([it.text for it in pieces]), "".join([it.thinking for it in pieces])
        return None if said and thought else self._text(_Piece(text=said, thinking=thought))

    def _start(self, index: int, block: _Piece) -> list[Event]:
        self._blocks[index] = block
        if block.type != "tool_use":
            return self._text(block)
        call = self._slots[index] = PartialCall(block.id or "")
        self._calls.append(call)
        return self._name_call(call, block.name or "")

    def _add(self, index: int, piece: _Piece) -> list[Event]:
        if piece.partial_json and (call := self._slots.get(index)):
            return self._extend_call(call, piece.partial_json)
        if piece.signature and (block := self._blocks.get(index)):
            block.signature = (block.signature or "") + piece.signature
        return self._text(piece)

    def _text(self, piece: _Piece) -> list[Event]:
        text = self._joiner.feed(piece.text or piece.thinking or "")
        if not text:
            return []
        return [TextDelta(text) if piece.text else ThinkingDelta(text)]

    def _stop(self, index: int) -> list[Event]:
        block = self._blocks.pop(index)
        if block.type == "thinking":
            return [ThinkingSealed(signature=block.signature or "")]
        if block.type == "redacted_thinking":
            return [ThinkingSealed(redacted=str(block.data))]
        # Proxies send the arguments whole, in the opening event.
        if (call := self._slots.pop(index, None)) and block.input and not call.pieces:
            call.pieces.append(json.dumps(block.input, ensure_ascii=False))
        return []

    def _count(self, usage: _Usage | None) -> None:
        """Counts are cumulative, and a later report may leave some out."""
        counts = self._counts
        for name in _Usage.__struct_fields__:
            counts[name] = getattr(usage, name, None) or counts.get(name, 0)
        cached, stored = counts["cache_read_input_tokens"], counts["cache_creation_input_tokens"]
        self._usage = Usage(counts["input_tokens"] + cached + stored, counts["output_tokens"], cached, stored)
