"""Requests in the Anthropic Messages dialect."""

import re
from typing import Any, Literal

from msgspec import Raw

from plait.models.conversation import Answered, Call, Entry, Request, Result, Said, Text, Thinking
from plait.models.history import is_blank, repaired

_Json = dict[str, Any]

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_CACHE = {"type": "ephemeral"}
_DEFAULT_MAX_TOKENS = 32_000
_BUDGETS = {"low": 2_048, "medium": 8_192, "high": 16_000}
_MIN_BUDGET = 1_024
_MAX_REFUSED_SEALS = 50_000


class AnthropicRequests:
    """Builds one model's requests: for the newest models, until a refusal shows that this one is older."""

    path = "/v1/messages"

    def __init__(self) -> None:
        self._thinking: Literal["adaptive", "budget", "none"] = "adaptive"
        self._output_limit: int | None = None
        self._refused_seals: set[int] = set()
        # Without it, a long argument arrives only once it is whole.
        self._eager = {"eager_input_streaming": True}

    def learn(self, complaint: str, request: Request) -> None:
        if limit := re.search(r"max_tokens: \d+ > (\d+)", complaint):
            self._output_limit = int(limit[1])
        elif re.search(r"invalid .(signature|data). in|thinking.* cannot be modified", complaint):
            self._refuse_seals(request.history)
        elif "eager_input_streaming" in complaint:
            self._eager = {}
        elif re.search(r"adaptive|effort|output_config", complaint):
            self._thinking = "budget"
        elif re.search(r"not support thinking|thinking is not supported", complaint):
            self._thinking = "none"

    def _refuse_seals(self, history: list[Entry]) -> None:
        """A signature can be bound to all that came before it, so a summary or a new prompt voids it.

        Remembering the void ones lets the thinking that follows be sent back.
        """
        if len(self._refused_seals) > _MAX_REFUSED_SEALS:
            self._refused_seals.clear()
        self._refused_seals.update(
            hash(block.signature or block.redacted)
            for entry in history
            if isinstance(entry, Answered)
            for block in entry.blocks
            if isinstance(block, Thinking)
        )

    def body(self, request: Request) -> _Json:
        max_tokens = request.max_tokens or _DEFAULT_MAX_TOKENS
        max_tokens = min(max_tokens, self._output_limit or max_tokens)
        messages = self._messages(request)
        body: _Json = {"model": request.model, "max_tokens": max_tokens, "messages": messages, "stream": True}
        if not is_blank(request.system):
            body["system"] = [{"type": "text", "text": request.system, "cache_control": _CACHE}]
        if request.tools:
            body["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.schema,
                    **self._eager,
                }
                for tool in request.tools
            ]
            if not request.allow_tools:
                body["tool_choice"] = {"type": "none"}
        if request.effort and self._thinking == "adaptive":
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
            body["output_config"] = {"effort": request.effort}
        elif request.effort and self._thinking == "budget":
            budget = min(_BUDGETS[request.effort], max_tokens // 2)
            if budget >= _MIN_BUDGET and _may_think(messages):
                body["thinking"] = {"type": "enabled", "budget_tokens": budget}
        return body

    def _messages(self, request: Request) -> list[_Json]:
        messages: list[_Json] = []
        for entry in repaired(request, _ID):
            if isinstance(entry, Answered):
                messages.append({"role": "assistant", "content": self._answer(entry)})
            elif messages and messages[-1]["role"] == "user":
                messages[-1]["content"] += _user_blocks(entry)
            else:
                messages.append({"role": "user", "content": _user_blocks(entry)})
        # The last mark writes the cache. The one before sits where the previous request wrote it,
        # because the provider looks only 20 blocks back from a mark.
        for message in messages[-3:]:
            if message["role"] == "user":
                message["content"][-1]["cache_control"] = _CACHE
        return messages

    def _answer(self, answer: Answered) -> list[_Json]:
        content: list[_Json] = []
        for block in answer.blocks:
            if isinstance(block, Text):
                content.append({"type": "text", "text": block.text})
            elif isinstance(block, Call):
                content.append(
                    {"type": "tool_use", "id": block.id, "name": block.name, "input": Raw(block.arguments)}
                )
            elif hash(block.signature or block.redacted) in self._refused_seals:
                continue
            elif block.redacted:
                content.append({"type": "redacted_thinking", "data": block.redacted})
            elif block.signature:
                content.append({"type": "thinking", "thinking": block.text, "signature": block.signature})
        # A message may not end in thinking, as an interrupted one can.
        while _is_thinking(content[-1]):
            content.pop()
        return content


def _user_blocks(entry: Said | Result) -> list[_Json]:
    # msgspec writes bytes as base64.
    blocks: list[_Json] = [
        {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}
        for image in entry.images
    ]
    blocks.append({"type": "text", "text": entry.text})
    if isinstance(entry, Said):
        return blocks
    content = blocks if entry.images else entry.text
    return [
        {"type": "tool_result", "tool_use_id": entry.call_id, "content": content, "is_error": entry.failed}
    ]


def _is_thinking(block: _Json) -> bool:
    return block["type"] in ("thinking", "redacted_thinking")


def _may_think(messages: list[_Json]) -> bool:
    """With a budget, a tool loop that did not open with signed thinking must go on without any."""
    opened_with_thinking = True
    for message in reversed(messages):
        first = message["content"][0]
        if message["role"] == "assistant":
            opened_with_thinking = _is_thinking(first)
        elif first["type"] != "tool_result":
            break
    return opened_with_thinking
