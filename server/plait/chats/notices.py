"""What in a chat goes to people's inboxes. Notices wait on the chat, and are delivered when it is saved."""

import time
from uuid import uuid4

from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import Mention, Turn
from plait.inbox.entries import Notice
from plait.inbox.shape import InboxEntry, Kind
from plait_sync.frames import Person

LONG_SECONDS = 30
LONG_STEPS = 10
_EXCERPT_CHARACTERS = 200
_LEAD_CHARACTERS = 60


def shortened(text: str, characters: int) -> str:
    """On one line."""
    words = " ".join(text[: 10 * characters].split())
    return words if len(words) <= characters else words[: characters - 1].rstrip() + "…"


def _entry(chat: Chat, post: Post, kind: Kind, text: str, card: int = 0) -> InboxEntry:
    excerpt = shortened(text, _EXCERPT_CHARACTERS)
    return InboxEntry(
        uuid4(), kind, chat.head.project, chat.id, post.ref, post.message.author, time.time(), excerpt, card
    )


def mention(chat: Chat, post: Post, text: str, mentions: list[Mention]) -> None:
    """Sets whom a message mentions. Whoever it mentioned before and no longer does loses the entry."""
    message, key = post.message, str(post.message.id)
    starts = {m.person: m.start for m in reversed(mentions) if m.person != message.author.id}
    if dropped := {m.person for m in message.mentions} - starts.keys():
        chat.notices.append(Notice(key, None, dropped))
    units = text.encode("utf-16-le")
    for person, start in starts.items():
        skipped = start - _LEAD_CHARACTERS if start > _EXCERPT_CHARACTERS - _LEAD_CHARACTERS else 0
        around = units[2 * skipped : 2 * skipped + 20 * _EXCERPT_CHARACTERS].decode(
            "utf-16-le", errors="ignore"
        )
        entry = _entry(chat, post, "mention", f"…{around}" if skipped else around)
        chat.notices.append(Notice(key, entry, [person]))
    message.mentions = mentions
    post.save()


def card(chat: Chat, turn: Turn, answer: Post) -> None:
    """Tells everyone who can act on the card that the turn waits on, once however often it waits there."""
    index, call = next(pair for pair in answer.last_calls() if pair[1].status in ("approval", "question"))
    if turn.card != answer.key(index):
        turn.card = answer.key(index)
        chat.listing["card"] = number = chat.next_number()
        entry = (
            _entry(chat, answer, "question", call.questions[0].question, number)
            if call.questions
            else _entry(chat, answer, "approval", call.name, number)
        )
        entry.proposal = call.proposed is not None
        chat.notices.append(Notice(f"card:{chat.id}", entry, None))


def report(chat: Chat, post: Post, person: Person, text: str) -> None:
    """Tells the person who started a background task that it has ended."""
    cause = post.message.cause
    entry = _entry(chat, post, "failed" if cause else "finished", cause.message if cause else text)
    chat.notices.append(Notice(str(post.message.id), entry, [person.id]))


def reminder(chat: Chat, post: Post, person: Person, text: str) -> None:
    chat.notices.append(Notice(str(post.message.id), _entry(chat, post, "reminder", text), [person.id]))


async def outcome(chat: Chat, turn: Turn, answer: Post) -> None:
    """Tells those who asked that a turn has ended. Their inbox lists one that was cut short or took long."""
    cause = answer.message.cause
    listed = bool(cause) or turn.worked + time.time() - turn.since >= LONG_SECONDS or turn.steps >= LONG_STEPS
    listed |= chat.head.goal is not None and chat.head.goal.turn == turn.id
    askers = {turn.person.id}
    async for post in chat.back_from(answer.ref):
        if not post.message.aside:
            if post.message.turn != turn.id:
                break
            askers.add(post.message.author.id)
    said = cause.message if cause else next(filter(None, reversed(answer.texts())), "")
    entry = _entry(chat, answer, "failed" if cause else "finished", said)
    chat.notices.append(Notice(f"work:{chat.id}", entry, askers, listed))
