"""Open WebUI's export: a tree in `history`, alone or inside `chat`.

An answer's reasoning, calls and text are the items of its `output`. Older versions wrote them as HTML in its `content`.
"""

import base64
import html
import re
from typing import Any

import msgspec
from msgspec import Struct

from plait.chats.shape import Part
from plait.transfer.formats import conversation
from plait.transfer.formats.conversation import Attachment, Conversation, Item, Moment, Result

# A block that was cut short runs to the end, so no opening tag is searched past twice.
_BLOCK = re.compile(
    r'^<details type="(?P<type>reasoning|tool_calls|code_interpreter)"(?P<attributes>[^<>]*+)>\s*+'
    r"(?:<summary>[^<]*+</summary>)?(?P<body>.*?)(?:</details>|\Z)"
    r"|\A\s*<think>(?P<thought>.*?)(?:</think>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(r' (\w++)="([^"]*+)"')
_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_IMAGE = re.compile(r"data:image/(\w+);base64,")


class _Extracted(Struct):
    content: str | None = None


class _Stored(Struct):
    data: _Extracted | None = None


class _File(Struct):
    name: str | None = None
    url: str | None = None
    file: _Stored | None = None


class _Piece(Struct):
    text: Any = None


class _Printed(Struct):
    stdout: Any = None
    result: Any = None
    stderr: Any = None


class _Output(Struct):
    type: str = ""
    content: str | list[_Piece] | None = None
    summary: str | list[_Piece] | None = None
    output: str | list[_Piece] | _Printed | None = None
    call_id: str | None = None
    status: str | None = None
    code: str | None = None
    action: Any = None
    name: str | None = None
    arguments: Any = None


class _Message(Struct, rename={"parent": "parentId"}):
    role: str | None = None
    id: str | None = None
    parent: str | None = None
    content: str | list[_Piece] | None = None
    output: list[_Output] | None = None
    timestamp: Moment = None
    model: str | None = None
    files: list[_File] | None = None


class _History(Struct, rename={"current": "currentId"}):
    messages: dict[str, _Message] = {}
    current: str | None = None


class Export(Struct):
    id: str | None = None
    title: str | None = None
    history: _History | None = None
    messages: list[_Message] | None = None
    """The active branch again, and all that the oldest exports have."""
    timestamp: Moment = None
    chat: "Export | None" = None
    created_at: Moment = None
    updated_at: Moment = None
    archived: bool | None = None

    def read(self) -> Conversation:
        chat = self.chat or self
        history = chat.history or _History()
        items = [_item(id, message.parent, message) for id, message in history.messages.items()]
        for number, message in enumerate([] if items else chat.messages or []):
            items.append(_item(message.id or str(number), items[-1].id if items else None, message))
        return conversation.assemble(
            self.id and f"open-webui {self.id}",
            self.title or chat.title,
            items,
            leaf=history.current,
            created=self.created_at or chat.timestamp,
            updated=self.updated_at,
            archived=bool(self.archived),
        )


def _item(id: str, parent: str | None, message: _Message) -> Item:
    text = _text(message.content)
    # An answer that was abandoned can leave a stub with neither role nor text.
    role = conversation.role_of(message.role or "") if message.role or text else None
    if role != "assistant":
        parts = conversation.said(text)
    else:
        # Beside `output`, `content` holds only the text, and not what was edited since.
        parts = [part for output in message.output or () for part in _output(output)] or _blocks(text)
    attachments = [_attachment(file) for file in message.files or ()]
    return Item(id, parent, role, conversation.seconds(message.timestamp), parts, attachments, message.model)


def _text(content: str | list[_Piece] | _Printed | None, between: str = "\n\n") -> str:
    if isinstance(content, _Printed):
        return "\n".join(str(it) for it in (content.stdout, content.result, content.stderr) if it)
    if isinstance(content, str):
        return content
    return between.join(str(it.text) for it in content or () if it.text is not None)


def _output(output: _Output) -> list[Part | Result]:
    match output.type:
        case "reasoning":
            return conversation.thought(_text(output.summary) or _text(output.content, ""))
        case "function_call":
            return [conversation.call(output.name, _decoded(output.arguments), output.call_id)]
        case "function_call_output":
            failed = output.status in ("failed", "rejected")
            return [Result("", _text(output.output, ""), failed, output.call_id)]
        case "open_webui:code_interpreter":
            return _script(output.code or "", _text(output.output))
        case "web_search_call" | "file_search_call" | "computer_call":
            # The provider runs these itself, and keeps their results.
            return [conversation.call(output.type.removesuffix("_call"), output.action or {}), Result("", "")]
    return conversation.said(_text(output.content, ""))


def _script(code: str, printed: str) -> list[Part | Result]:
    return [conversation.call("code_interpreter", {"code": code}), Result("", printed)]


def _blocks(text: str) -> list[Part | Result]:
    parts: list[Part | Result] = []
    done = 0
    for block in _BLOCK.finditer(text):
        parts += conversation.said(text[done : block.start()].strip())
        done = block.end()
        given = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(block["attributes"] or "")}
        if block["type"] == "code_interpreter":
            printed = _decoded(given.get("output", ""))
            printed = msgspec.convert(printed, _Printed) if isinstance(printed, dict) else str(printed)
            parts += _script(_FENCE.sub("", block["body"].strip()), _text(printed))
        elif block["type"] == "tool_calls":
            parts.append(conversation.call(given.get("name"), _decoded(given.get("arguments", "{}"))))
            parts.append(Result("", given.get("result") or html.unescape(block["body"].strip())))
        else:
            unquoted = html.unescape(re.sub(r"(?m)^> ?", "", block["body"] or ""))
            parts += conversation.thought(block["thought"] or unquoted)
    return parts + conversation.said(text[done:].strip() if done else text)


def _decoded(arguments: Any) -> Any:
    """They are JSON, often inside a JSON string."""
    try:
        while isinstance(arguments, str):
            arguments = msgspec.json.decode(arguments)
    except (msgspec.DecodeError, RecursionError):
        pass
    return arguments


def _attachment(file: _File) -> Attachment:
    if file.url and (image := _IMAGE.match(file.url)):
        try:
            return Attachment(file.name or f"image.{image[1]}", base64.b64decode(file.url[image.end() :]))
        except ValueError:
            pass
    if text := file.file and file.file.data and file.file.data.content:
        return Attachment(f"{(file.name or 'file').removesuffix('.txt')}.txt", text.encode())
    return Attachment(file.name or "file")
