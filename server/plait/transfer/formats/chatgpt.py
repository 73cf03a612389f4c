"""ChatGPT's export: a tree in `mapping`, with a node for each thought, tool call and result."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from plait.chats.shape import Part
from plait.transfer.formats import conversation
from plait.transfer.formats.conversation import Attachment, Conversation, Item, Moment, Result

# Citations and widgets stand between private-use characters, and `content_references` spells them out.
_TOKEN = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")
# The person's standing instructions and memories, and the line "Thought for 5s".
_NEVER_SHOWN = ("user_editable_context", "model_editable_context", "app_pairing_content", "reasoning_recap")


class _Author(Struct):
    role: str
    name: str | None = None


class _Piece(Struct):
    content_type: str | None = None
    text: Any = None
    asset_pointer: str | None = None


class _Thought(Struct):
    summary: Any = None
    content: str | None = None


class _Content(Struct):
    content_type: str | None = None
    parts: list[str | _Piece | None] | None = None
    text: str | None = None
    result: str | None = None
    thoughts: list[_Thought] | None = None


class _Reference(Struct):
    matched_text: str | None = None
    alt: str | None = None


class _Upload(Struct):
    id: str | None = None
    name: str | None = None


class _Metadata(Struct):
    is_visually_hidden_from_conversation: bool | None = None
    model_slug: str | None = None
    content_references: list[_Reference | str | None] | None = None
    attachments: list[_Upload] | None = None


class _Message(Struct):
    author: _Author
    content: _Content | None = None
    create_time: Moment = None
    metadata: _Metadata | None = None
    recipient: str | None = None


class _Node(Struct):
    message: _Message | None = None
    parent: str | None = None


class Export(Struct):
    mapping: dict[str, _Node]
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: Moment = None
    update_time: Moment = None
    current_node: str | None = None
    is_archived: bool | None = None

    def read(self) -> Conversation:
        id = self.conversation_id or self.id
        return conversation.assemble(
            id and f"chatgpt {id}",
            self.title,
            [_item(id, node) for id, node in self.mapping.items()],
            leaf=self.current_node,
            created=self.create_time,
            updated=self.update_time,
            archived=bool(self.is_archived),
        )


def _item(id: str, node: _Node) -> Item:
    if node.message is None:
        return Item(id, node.parent)
    message = node.message
    role, content, metadata = (
        message.author.role.strip().casefold(),
        message.content or _Content(),
        message.metadata or _Metadata(),
    )
    is_hidden = metadata.is_visually_hidden_from_conversation or content.content_type in _NEVER_SHOWN
    if is_hidden or conversation.role_of(role) is None:
        return Item(id, node.parent)
    text, attachments = _text(content), _attachments(content, metadata)
    parts: list[Part | Result]
    if role == "user":
        return Item(
            id,
            node.parent,
            "user",
            conversation.seconds(message.create_time),
            conversation.said(text),
            attachments,
        )
    if role == "tool":
        failed = content.content_type == "system_error"
        parts = [Result(message.author.name or "", _cited(text, metadata), failed)] if text.strip() else []
    elif content.thoughts:
        parts = conversation.thought("\n\n".join(map(_thought, content.thoughts)))
    elif message.recipient not in (None, "all"):
        parts = [conversation.call(message.recipient, _arguments(text))] if text.strip() else []
    else:
        parts = conversation.said(_cited(text, metadata))
    at = conversation.seconds(message.create_time)
    return Item(id, node.parent, "assistant", at, parts, attachments, metadata.model_slug)


def _text(content: _Content) -> str:
    pieces = [piece.text if isinstance(piece, _Piece) else piece for piece in content.parts or ()]
    return "\n\n".join(
        text for text in (*pieces, content.text, content.result) if text and isinstance(text, str)
    )


def _thought(thought: _Thought) -> str:
    heading = f"**{thought.summary}**" if thought.summary and isinstance(thought.summary, str) else ""
    return "\n\n".join(filter(None, [heading, thought.content]))


def _arguments(text: str) -> Any:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return text


def _cited(text: str, metadata: _Metadata) -> str:
    references = metadata.content_references or ()
    spelled = {it.matched_text: it.alt for it in references if isinstance(it, _Reference)}
    return _TOKEN.sub(lambda token: spelled.get(token[0]) or "", text)


def _attachments(content: _Content, metadata: _Metadata) -> list[Attachment]:
    names = {upload.id: upload.name or upload.id for upload in metadata.attachments or () if upload.id}
    for piece in content.parts or ():
        if isinstance(piece, _Piece) and piece.content_type == "image_asset_pointer" and piece.asset_pointer:
            names.setdefault(piece.asset_pointer.rpartition("://")[2], "image")
    return [Attachment(name, asset=asset) for asset, name in names.items()]
