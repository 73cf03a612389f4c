"""Claude's export: a list of messages made of blocks. Only newer exports name each message's parent."""

from typing import Any

from msgspec import Struct

from plait.chats.shape import Part
from plait.transfer.formats import conversation
from plait.transfer.formats.conversation import Attachment, Conversation, Item, Moment, Result


class _Block(Struct):
    type: str = "text"
    text: str | None = None
    thinking: str | None = None
    name: str | None = None
    input: Any = None
    content: Any = None
    is_error: bool | None = None
    id: str | None = None
    tool_use_id: str | None = None


class _File(Struct):
    file_name: str | None = None
    extracted_content: str | None = None


class _Message(Struct):
    sender: str
    uuid: str | None = None
    parent_message_uuid: str | None = None
    text: str | None = None
    content: list[_Block] | None = None
    created_at: Moment = None
    attachments: list[_File] | None = None
    files: list[_File] | None = None


class Export(Struct):
    chat_messages: list[_Message]
    uuid: str | None = None
    name: str | None = None
    model: str | None = None
    created_at: Moment = None
    updated_at: Moment = None
    current_leaf_message_uuid: str | None = None

    def read(self) -> Conversation:
        items: list[Item] = []
        for number, message in enumerate(self.chat_messages):
            # `text` repeats the blocks, with the thinking mixed in.
            parts = [part for block in message.content or () for part in _parts(block)]
            items.append(
                Item(
                    message.uuid or str(number),
                    message.parent_message_uuid or (items[-1].id if items else None),
                    conversation.role_of(message.sender),
                    conversation.seconds(message.created_at),
                    parts or conversation.said(message.text),
                    _attachments(message),
                    self.model,
                )
            )
        return conversation.assemble(
            self.uuid and f"claude {self.uuid}",
            self.name,
            items,
            leaf=self.current_leaf_message_uuid,
            created=self.created_at,
            updated=self.updated_at,
        )


def _parts(block: _Block) -> list[Part | Result]:
    match block.type:
        case "thinking":
            return conversation.thought(block.thinking)
        case "tool_use":
            return [conversation.call(block.name, block.input or {}, block.id)]
        case "tool_result":
            pieces = block.content if isinstance(block.content, list) else [block.content]
            texts = [
                piece.get("text") or piece.get("url") if isinstance(piece, dict) else piece
                for piece in pieces
            ]
            text = "\n\n".join(text for text in texts if isinstance(text, str))
            return [Result(block.name or "", text, bool(block.is_error), block.tool_use_id)]
    return conversation.said(block.text)


def _attachments(message: _Message) -> list[Attachment]:
    """The export has the text that was taken from a document, and only the name of an image."""
    read = message.attachments or []
    names = {file.file_name for file in read}
    return [
        Attachment(
            f"{(file.file_name or 'Pasted').removesuffix('.txt')}.txt", file.extracted_content.encode()
        )
        if file.extracted_content
        else Attachment(file.file_name or "file")
        for file in [*read, *(file for file in message.files or () if file.file_name not in names)]
    ]
