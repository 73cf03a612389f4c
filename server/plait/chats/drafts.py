"""The server's part in drafts: each is sent once, and an unread message can go back into one."""

import hashlib
from uuid import UUID

import msgspec

from plait.chats import notices
from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import FilePart, Span, TextPart
from plait_sync.frames import DocId, Person
from plait_sync.text import SharedText


class SentDraft(msgspec.Struct, forbid_unknown_fields=True):
    """The characters of a draft that a message was made from."""

    doc: DocId
    spans: list[Span]


def doc_of(person: str, chat: UUID) -> str:
    return f"draft:{person}:{chat}"


async def is_unsent(chat: Chat, person: Person, draft: SentDraft, text: str) -> bool:
    """Records a draft's characters as sent. Any other set of characters is another message."""
    runs: list[list[int]] = []
    for client, clock, length in sorted(draft.spans):
        if runs and runs[-1][0] == client and runs[-1][2] == clock:
            runs[-1][2] += length
        else:
            runs.append([client, clock, clock + length])
    digest = hashlib.sha256(msgspec.json.encode([person.id, draft.doc, runs, text.strip()])).digest()
    return not runs or bool(
        await chat.tx.sql.fetchval(
            "INSERT INTO sent_drafts VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1", chat.id, digest
        )
    )


async def take_back(chat: Chat, post: Post) -> None:
    """Removes an unread message, and puts its text at the end of its author's draft."""
    draft = SharedText(await chat.tx.open(doc_of(post.message.author.id, chat.id), create=True))
    # Attachments are files of the project by now, so the draft refers to them.
    files = [f"`{part.path}`" for part in post.parts() if isinstance(part, FilePart)]
    text = " ".join(
        [*(part.text for part in post.parts() if isinstance(part, TextPart) and part.text), *files]
    )
    draft.append(f"\n\n{text}" if str(draft) else text)
    notices.mention(chat, post, "", [])
    await chat.remove(post)
