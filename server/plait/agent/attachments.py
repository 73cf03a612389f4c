"""How attachments and images reach a model. History holds only an image's name; its bytes join each request."""

import math
from contextlib import suppress
from uuid import UUID

from msgspec.structs import replace

from plait.chats.shape import FilePart, Heard
from plait.documents import formats, reader
from plait.files import contents, lines, versions
from plait.files.contents import Binary
from plait.models.conversation import Answered, Entry, Image, Request, Said
from plait.node import Node
from plait.speech import sounds
from plait_sync.database import Sql
from plait_sync.problems import Refusal

INLINE_BYTES = 8 * 2**10
INLINE_BYTES_PER_MESSAGE = 16 * 2**10
MAX_IMAGES = 20
# Old images leave a request in batches, since each change to its start is a miss in the provider's cache.
_DROPPED_AT_ONCE = 10


async def presented(sql: Sql, parts: list[FilePart]) -> Said:
    """A message's attachments as they were when sent, so that history does not change."""
    notes, images, room = [], [], INLINE_BYTES_PER_MESSAGE
    for part in parts:
        label = f"Attached: /{part.path} (file:{part.file}, {contents.size_in_words(part.size)})"
        if not await sql.fetchval("SELECT 1 FROM files WHERE id = $1", part.file):
            notes.append(f"[{label}. It has since been deleted.]")
            continue
        if part.heard:
            notes.append(_recording(label, part.path, part.heard))
            continue
        is_small = part.size <= min(room, INLINE_BYTES)
        is_image = formats.format_of(part.path) == "image"
        content = None
        if is_small or is_image:
            with suppress(Refusal):  # The version that a task was handed is not kept for ever.
                content = (await versions.load(sql, part.file, part.version)).content
        if is_image and isinstance(content, Binary):
            images.append(Image(str(content.blob.id)))
            notes.append(f"[{label}, an image.]")
        elif is_small and isinstance(content, str):
            room -= part.size
            notes.append(f"[{label}. Its text follows.]\n{lines.plain(content)}\n[End of /{part.path}]")
        else:
            notes.append(f"[{label}. Its content is not shown here; read_file reads it.]")
    return Said("\n\n".join(notes), tuple(images))


def _recording(label: str, path: str, heard: Heard) -> str:
    if heard.problem:
        return f"[{label}, a recording that could not be transcribed. {heard.problem}]"
    whole = f"The whole transcript, with times, is in /{heard.path} (file:{heard.file}). Its start follows."
    return (
        f"[{label}, a recording of {sounds.clock(heard.seconds)}, transcribed by a machine that can mishear. "
        f"{whole if heard.file else 'Its transcript follows.'}]\n{heard.text}\n[End of /{path}]"
    )


def without_old_images(history: list[Entry]) -> list[Entry]:
    """One that is left out leaves a note."""
    count = sum(len(entry.images) for entry in history if not isinstance(entry, Answered))
    if count <= MAX_IMAGES:
        return history
    dropped = math.ceil((count - MAX_IMAGES) / _DROPPED_AT_ONCE) * _DROPPED_AT_ONCE
    kept: list[Entry] = []
    for entry in history:
        if not isinstance(entry, Answered) and (gone := min(dropped, len(entry.images))):
            notes = gone * "\n[An image here is no longer shown; read_file shows it again.]"
            entry, dropped = (
                replace(entry, text=entry.text + notes, images=entry.images[gone:]),
                dropped - gone,
            )
        kept.append(entry)
    return kept


async def with_images(node: Node, request: Request) -> Request:
    """Fills in their bytes."""
    history: list[Entry] = []
    for entry in request.history:
        if not isinstance(entry, Answered) and entry.images:
            text, images = entry.text, []
            for image in entry.images:
                if (reading := await reader.image(node, UUID(image.name))).problem:
                    text += f"\n[An image here cannot be shown. {reading.problem}]"
                else:
                    images.append(Image(image.name, reading.media_type, reading.image))
            entry = replace(entry, text=text, images=tuple(images))
        history.append(entry)
    return replace(request, history=history)
