"""Requests in the OpenAI chat dialect, which many servers speak, each with its own accent."""

import re
from base64 import b64encode
from typing import Any, Literal

from plait.models.conversation import Answered, Call, Entry, Request, Result, Said, Text
from plait.models.history import is_blank, repaired, result_text

Quirk = Literal[
    "max_completion_tokens",
    "no_effort",
    "effort_none_with_tools",
    "no_stream_options",
    "always_reasoning",
    "never_reasoning",
    "short_ids",
    "answer_after_results",
    "no_system_role",
    "signed_calls",
]

# The first pattern that matches a complaint, and whose quirk is not yet known, is the one tried.
_COMPLAINTS: list[tuple[str, Quirk]] = [
    (r"(unsupported|not supported).*max_completion_tokens", "max_completion_tokens"),
    (r"tools.*reasoning_effort.*'none'", "effort_none_with_tools"),
    (r"reasoning[_ .]?effort|not support thinking|think value", "no_effort"),
    (r"stream_options", "no_stream_options"),
    (r"missing.{0,3}reasoning_content|reasoning_content.*(passed back|is missing)", "always_reasoning"),
    (r"reasoning_content", "never_reasoning"),
    (r"tool call id|tool_use\.id", "short_ids"),
    (r"role 'user' after role 'tool'|roles must alternate", "answer_after_results"),
    (r"system role not supported|developer instruction is not enabled", "no_system_role"),
    (r"missing a thought_signature", "signed_calls"),
]
_OUTPUT_LIMIT = re.compile(r"max_(?:completion_)?tokens.{0,80}?(?:at most |or equal to `?|\[1, )(\d+)")
_ID = re.compile(r".{1,40}")
_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")
# Gemini's documented stand-in for calls that it did not make.
_NO_SIGNATURE = "skip_thought_signature_validator"


class OpenAIRequests:
    """Builds one model's requests.

    Neither an address nor a model's name tells what a server takes, so its refusals do.
    """

    path = "/chat/completions"

    def __init__(self) -> None:
        self._quirks: set[Quirk] = set()
        self._output_limit: int | None = None

    def learn(self, complaint: str, request: Request) -> None:
        if limit := _OUTPUT_LIMIT.search(complaint):
            self._output_limit = int(limit[1])
            return
        for pattern, quirk in _COMPLAINTS:
            if quirk not in self._quirks and re.search(pattern, complaint):
                self._quirks.add(quirk)
                return

    def body(self, request: Request) -> dict[str, Any]:
        quirks = self._quirks
        body: dict[str, Any] = {"model": request.model, "messages": self._messages(request), "stream": True}
        if "no_stream_options" not in quirks:
            body["stream_options"] = {"include_usage": True}
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.schema,
                    },
                }
                for tool in request.tools
            ]
            if not request.allow_tools:
                body["tool_choice"] = "none"
        if request.max_tokens is not None:
            # The older name goes first: OpenAI objects to it aloud, while Ollama ignores the newer one.
            name = "max_completion_tokens" if "max_completion_tokens" in quirks else "max_tokens"
            body[name] = min(request.max_tokens, self._output_limit or request.max_tokens)
        if request.tools and "effort_none_with_tools" in quirks:
            body["reasoning_effort"] = "none"
        elif request.effort and "no_effort" not in quirks:
            body["reasoning_effort"] = request.effort
        return body

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        entries = _images_after_results(repaired(request, _SHORT_ID if "short_ids" in self._quirks else _ID))
        messages: list[dict[str, Any]] = []
        said: list[Said] = []
        if not is_blank(request.system):
            if "no_system_role" in self._quirks:
                said.append(Said(request.system))
            else:
                messages.append({"role": "system", "content": request.system})
        for entry, following in zip(entries, [*entries[1:], None], strict=False):
            if isinstance(entry, Said):
                # Many chat templates insist that roles alternate.
                said.append(entry)
                if not isinstance(following, Said):
                    messages.append({"role": "user", "content": _content(said)})
                    said = []
            elif isinstance(entry, Result):
                messages.append(
                    {"role": "tool", "tool_call_id": entry.call_id, "content": result_text(entry)}
                )
                if isinstance(following, Said) and "answer_after_results" in self._quirks:
                    messages.append({"role": "assistant", "content": "(interrupted)"})
            else:
                messages.append(self._answer(entry))
        return messages

    def _answer(self, answer: Answered) -> dict[str, Any]:
        texts, thoughts = [], []
        calls: list[dict[str, Any]] = []
        signature = _NO_SIGNATURE if "signed_calls" in self._quirks else ""
        for block in answer.blocks:
            if isinstance(block, Text):
                texts.append(block.text)
            elif isinstance(block, Call):
                function = {"name": block.name, "arguments": block.arguments}
                calls.append({"id": block.id, "type": "function", "function": function})
            else:
                thoughts.append(block.text)
                signature = block.signature or signature
        message: dict[str, Any] = {"role": "assistant", "content": "\n\n".join(texts)}
        if calls:
            message["tool_calls"] = calls
            if signature:
                calls[0]["extra_content"] = {"google": {"thought_signature": signature}}
        reasoning = "".join(thoughts)
        if "always_reasoning" in self._quirks:
            # Kimi counts an empty string as missing.
            message["reasoning_content"] = reasoning or " "
        elif calls and reasoning and "never_reasoning" not in self._quirks:
            message["reasoning_content"] = reasoning
        return message


def _images_after_results(entries: list[Entry]) -> list[Entry]:
    """A tool message holds only text, so its images follow the step's last result."""
    moved: list[Entry] = []
    waiting: list[Entry] = []
    for entry in entries:
        if not isinstance(entry, Result):
            moved += waiting
            waiting = []
        elif entry.images:
            waiting.append(Said(f"[From the tool result: {entry.text}]", entry.images))
        moved.append(entry)
    return moved + waiting


def _content(said: list[Said]) -> str | list[dict[str, Any]]:
    if not any(entry.images for entry in said):
        return "\n\n".join(entry.text for entry in said)
    parts: list[dict[str, Any]] = []
    for entry in said:
        for image in entry.images:
            url = f"data:{image.media_type};base64,{b64encode(image.data).decode()}"
            parts.append({"type": "image_url", "image_url": {"url": url}})
        parts.append({"type": "text", "text": entry.text})
    return parts
