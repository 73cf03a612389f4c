"""Memory in the system prompt. It varies only when a memory file does, so providers can still cache it."""

import re

from plait.chats.chat import Chat
from plait.memory import notes
from plait.memory.notes import Kind, Note
from plait.secrets import store
from plait.secrets.masking import Mask

# At four characters a token, the three files together stay under a fifth of a small model's context.
_TOKENS_OF_CONTEXT_PER_CHARACTER = 4

_HEADING = """

# Memory
These notes are kept between chats, and people can edit them. They are current, so they win over whatever was \
remembered earlier in this conversation. Use them where they bear on the request, and do not recite them."""

_MEANINGS: dict[Kind, str] = {
    "brief": "what this project is for, and how to work in it",
    "project": "what has been learned and decided in this project",
    "personal": "about the person you are talking to",
}
_TAG = re.compile(r"<(?=\W{0,20}plait\W{0,20}memory)", re.IGNORECASE)


async def of(chat: Chat, mask: Mask, window: int) -> str:
    found = await notes.read(chat.tx.sql, chat.head.project)
    if not found:
        return ""
    room = min(notes.MAX_CHARACTERS, window // _TOKENS_OF_CONTEXT_PER_CHARACTER)
    # Masked before it is cut, or the cut could leave a piece of a secret.
    masked = [Note(kind, mask(text[: room + store.MAX_CHARACTERS])) for kind, text in found]
    return "\n\n".join([_HEADING, *(_shown(note, room) for note in masked)])


def _shown(note: Note, room: int) -> str:
    text = _TAG.sub("&lt;", note.text[:room])
    rest = "\n[The file goes on, and the rest is not shown.]" if len(note.text) > room else ""
    return (
        f'<plait-memory file="/{notes.PATHS[note.kind]}" holds="{_MEANINGS[note.kind]}">\n'
        f"{text}{rest}\n</plait-memory>"
    )
