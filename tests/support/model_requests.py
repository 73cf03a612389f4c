"""Checks a request as strictly as the real providers do, and reads it into one shape for both dialects."""

import asyncio
import base64
import hashlib
import html
import io
import json
import re
import time
from dataclasses import dataclass, field

from PIL import Image

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
# The OpenAI dialect has no flag for a failed call, so Plait says it in words.
FAILED = "The call failed: "
OPENAI_FIELDS = {"model", "messages", "stream", "stream_options", "tools", "tool_choice"}
OPENAI_FIELDS |= {"max_tokens", "max_completion_tokens", "reasoning_effort", "temperature"}
ANTHROPIC_FIELDS = {"model", "messages", "stream", "system", "tools", "tool_choice"}
ANTHROPIC_FIELDS |= {"max_tokens", "thinking", "output_config", "temperature"}
SIGNED = re.compile(r'<plait-message from="([^"]*)"( to="people")?>\n(.*?)\n</plait-message>', re.DOTALL)
THINKING = ("thinking", "redacted_thinking")


class Rejection(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


@dataclass
class SeenCall:
    id: str
    name: str
    arguments: dict


@dataclass
class SeenMessage:
    role: str
    text: str
    calls: list[SeenCall] = field(default_factory=list)
    failed: bool = False
    call_id: str = ""
    thinking: str = ""
    images: list = field(default_factory=list)

    def __post_init__(self):
        """`text` loses the tags that name authors, and `signed` lists (author, text, is for people only)."""
        self.signed = [(html.unescape(name), text, bool(to)) for name, to, text in SIGNED.findall(self.text)]
        self.text = SIGNED.sub(r"\3", self.text)


@dataclass
class SeenRequest:
    dialect: str
    body: dict = field(repr=False)
    system: str
    tools: list[str]
    messages: list[SeenMessage]
    received_at: float = field(default_factory=time.monotonic)
    ended: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    @property
    def model(self):
        return self.body["model"]

    @property
    def images(self):
        return [image for message in self.messages for image in message.images]

    async def closed(self):
        """Waits until the answer is complete or the client has hung up."""
        await self.ended.wait()


def sign(model, thinking):
    return hashlib.sha256(f"{model}\n{thinking}".encode()).hexdigest()


def require(condition, message):
    if not condition:
        raise Rejection(message)


def read_request(dialect, body):
    try:
        unknown = body.keys() - (OPENAI_FIELDS if dialect == "openai" else ANTHROPIC_FIELDS)
        require(not unknown, f"Unrecognized request argument supplied: {sorted(unknown)}")
        require(body["model"] and body["messages"], "model and messages must not be empty")
        require(body.get("stream") is True, "This server only streams.")
        require(body.get("tools") != [], "tools: empty array")
        require("tools" in body or "tool_choice" not in body, "tool_choice is only allowed with tools")
        seen = read_openai(body) if dialect == "openai" else read_anthropic(body)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise Rejection(f"A field is missing or malformed: {error!r}") from error
    require(len(set(seen.tools)) == len(seen.tools), "tools: names must be unique")
    for name in [*seen.tools, *(call.name for message in seen.messages for call in message.calls)]:
        require(NAME.fullmatch(name), f"Tool name {name!r} does not match {NAME.pattern}")
    require(len(seen.images) <= 100, "Too many images: the most is 100.")
    check_order(seen.messages)
    return seen


def check_order(messages):
    require(messages and messages[0].role == "user", "The first message must be from the user.")
    require(messages[-1].role != "assistant", "The conversation must not end with an assistant message.")
    used, awaited = set(), set()
    for message in messages:
        if message.role == "tool":
            require(message.call_id in awaited, f"Result {message.call_id} answers no preceding call.")
            awaited.remove(message.call_id)
            continue
        require(not awaited, f"Calls have no result immediately after them: {sorted(awaited)}")
        for call in message.calls:
            require(call.id not in used, f"Call ids must be unique: {call.id}")
            used.add(call.id)
            awaited.add(call.id)
    require(not awaited, f"Calls have no result immediately after them: {sorted(awaited)}")


def read_image(media_type, encoded, at):
    require(media_type in ("image/png", "image/jpeg", "image/gif", "image/webp"), f"{at}: invalid media_type")
    require(len(encoded) <= 5 * 2**20, f"{at}: image exceeds 5 MB maximum")
    try:
        image = Image.open(io.BytesIO(base64.b64decode(encoded, validate=True)))
    except OSError:
        raise Rejection(f"{at}: Could not process image") from None
    require(image.get_format_mimetype() == media_type, f"{at}: Image does not match the provided media type")
    require(max(image.size) <= 2000, f"{at}: image dimensions exceed 2000 pixels")
    return image


def read_openai_content(message, at):
    parts = blocks_of(message.get("content") or [])
    urls = [part["image_url"]["url"] for part in parts if part["type"] != "text"]
    require(not urls or message["role"] == "user", f"{at}: Image URLs are only allowed for role 'user'")
    images = [read_image(*re.fullmatch(r"data:(.+?);base64,(.*)", url).groups(), at) for url in urls]
    return "\n\n".join(part["text"] for part in parts if part["type"] == "text"), images


def read_openai(body):
    system, messages = "", []
    for index, message in enumerate(body["messages"]):
        role, at = message["role"], f"messages[{index}]"
        text, images = read_openai_content(message, at)
        require(text.strip() or message.get("tool_calls"), f"{at}: content must not be empty")
        if role == "system":
            require(index == 0, f"{at}: the system message must come first")
            system = text
        elif role == "tool":
            failed, call_id = text.startswith(FAILED), message["tool_call_id"]
            messages.append(SeenMessage("tool", text.removeprefix(FAILED), failed=failed, call_id=call_id))
        else:
            require(role in ("user", "assistant"), f"{at}: unknown role {role}")
            require(not messages or messages[-1].role != role, f"{at}: two {role} messages in a row")
            require(message.get("tool_calls") != [], f"{at}.tool_calls: empty array")
            calls = [read_openai_call(call, at) for call in message.get("tool_calls", [])]
            thinking = message.get("reasoning_content", "")
            messages.append(SeenMessage(role, text, calls, thinking=thinking, images=images))
    for tool in body.get("tools", []):
        require(tool["function"]["parameters"]["type"] == "object", "tools: parameters must be an object")
    return SeenRequest(
        "openai", body, system, [t["function"]["name"] for t in body.get("tools", [])], messages
    )


def read_openai_call(call, at):
    require(0 < len(call["id"]) <= 40, f"{at}.tool_calls: an id has 1 to 40 characters")
    arguments = json.loads(call["function"]["arguments"])
    require(isinstance(arguments, dict), f"{at}.tool_calls: arguments must be a JSON object")
    return SeenCall(call["id"], call["function"]["name"], arguments)


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(blocks, at):
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    require(all(text.strip() for text in texts), f"{at}: text blocks must contain non-whitespace text")
    return "\n\n".join(texts)


def images_of(blocks, at):
    sources = [block["source"] for block in blocks if block["type"] == "image"]
    require(all(source["type"] == "base64" for source in sources), f"{at}: unknown image source")
    return [read_image(source["media_type"], source["data"], at) for source in sources]


def read_anthropic(body):
    require(body["max_tokens"] >= 1, "max_tokens: must be at least 1")
    system, tools = blocks_of(body.get("system", [])), body.get("tools", [])
    marks = sum("cache_control" in block for block in system + tools)
    messages, turn_opener = [], None
    for index, message in enumerate(body["messages"]):
        blocks, at = blocks_of(message["content"]), f"messages.{index}"
        require(blocks, f"{at}: all messages must have non-empty content")
        require(message["role"] == ("user", "assistant")[index % 2], f"{at}: roles must alternate")
        marks += sum("cache_control" in block for block in blocks)
        if message["role"] == "assistant":
            messages.append(read_anthropic_answer(body["model"], blocks, at))
            turn_opener = turn_opener or blocks[0]["type"]
        else:
            messages += read_anthropic_user(blocks, at)
            turn_opener = turn_opener if blocks[0]["type"] == "tool_result" else None
    require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided.")
    if body.get("thinking", {}).get("type") == "enabled":
        require(
            1024 <= body["thinking"]["budget_tokens"] < body["max_tokens"], "budget_tokens is out of range"
        )
        require(turn_opener in (None, *THINKING), f"Expected `thinking`, but found `{turn_opener}`.")
    for tool in tools:
        require(tool["input_schema"]["type"] == "object", "tools: input_schema must be an object")
    return SeenRequest("anthropic", body, text_of(system, "system"), [t["name"] for t in tools], messages)


def read_anthropic_user(blocks, at):
    results = [block for block in blocks if block["type"] == "tool_result"]
    require(blocks[: len(results)] == results, f"{at}: tool_result blocks must come first")
    messages = []
    for block in results:
        text, failed = text_of(blocks_of(block["content"]), at), block.get("is_error", False)
        images = images_of(blocks_of(block["content"]), at)
        messages.append(SeenMessage("tool", text, failed=failed, call_id=block["tool_use_id"], images=images))
    if len(results) < len(blocks):
        messages.append(SeenMessage("user", text_of(blocks, at), images=images_of(blocks, at)))
    return messages


def read_anthropic_answer(model, blocks, at):
    require(blocks[-1]["type"] not in THINKING, f"{at}: the final block cannot be `thinking`")
    message = SeenMessage("assistant", text_of(blocks, at))
    for block in blocks:
        if block["type"] == "thinking":
            signed = block["signature"] == sign(model, block["thinking"])
            require(signed, f"{at}: Invalid `signature` in `thinking` block")
            message.thinking += block["thinking"]
        elif block["type"] == "tool_use":
            require(NAME.fullmatch(block["id"]), f"{at}: tool_use.id should match {NAME.pattern}")
            require(isinstance(block["input"], dict), f"{at}: tool_use.input should be a dictionary")
            message.calls.append(SeenCall(block["id"], block["name"], block["input"]))
    return message
