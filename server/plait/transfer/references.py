"""Cuts a message's ties to files that are not in its project, through which they could be read or changed."""

from collections.abc import Container, Mapping
from uuid import UUID

from msgspec.structs import replace

from plait.chats.pages import Post
from plait.chats.shape import Change, FilePart, Message, Part, SelectionPart, TextPart, ToolPart

Whole = tuple[Message, list[Part]]
"""A message with its parts, whose texts include what was streamed."""


def whole(post: Post) -> Whole:
    parts = [replace(part, text=post.text_of(index, part)) for index, part in enumerate(post.parts())]
    return replace(post.message), parts


def confine(messages: list[Whole], files: Container[UUID], images: Mapping[UUID, UUID]) -> None:
    """Changes the messages in place. Parts keep their places, which summaries and cards name."""

    def kept(changes: list[Change]) -> list[Change]:
        return [change for change in changes if change.file is None or change.file in files]

    selections = set()
    for message, parts in messages:
        message.changes = kept(message.changes)
        for index, part in enumerate(parts):
            if isinstance(part, ToolPart):
                part.changes, part.image = kept(part.changes), part.image and images.get(part.image)
            elif isinstance(part, FilePart) and part.file not in files:
                name = part.path.rpartition("/")[2]
                parts[index] = TextPart(text=f"[Attached, but not in this project: {name}]\n\n")
            elif (
                isinstance(part, FilePart) and part.heard and part.heard.file and part.heard.file not in files
            ):
                part.heard = None
            elif isinstance(part, SelectionPart) and part.file not in files:
                parts[index] = TextPart(text="> " + part.text.replace("\n", "\n> ") + "\n\n")
        if len(parts) == 2 and isinstance(parts[0], SelectionPart):
            selections.add(message.id)
        if message.rewrites and message.rewrites.id not in selections:
            message.rewrites = None
