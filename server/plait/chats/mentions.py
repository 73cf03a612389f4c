"""Finds the people and agents whom a message names with @."""

import re
from itertools import islice

from plait.chats.chat import AGENT, Chat
from plait.chats.shape import Mention
from plait.crew import agents
from plait_sync.frames import Person
from plait_sync.updates import utf16_length

ALL = Person("all", "all")
"""Every member of a chat's group of agents."""
MAX_MENTIONS = 200
_CODE = r"```.*?(?:```|\Z)|`[^`\n]*`"


def among(people: list[Person], text: str) -> list[Mention]:
    """Names may have spaces, so the longest that fits is meant. Code and email addresses mention nobody."""
    people = sorted(people, key=lambda person: -len(person.name))
    names = "|".join(f"({re.escape(person.name)})" for person in people)
    pattern = re.compile(rf"{_CODE}|(?<!\w)@(?=[^\s@])(?:{names})(?!\w)", re.IGNORECASE | re.DOTALL)
    mentions, passed, end = [], 0, 0
    for match in islice((match for match in pattern.finditer(text) if match.lastindex), MAX_MENTIONS):
        start = end + utf16_length(text[passed : match.start()])
        passed, end = match.end(), start + utf16_length(match[0])
        mentions.append(Mention(people[(match.lastindex or 0) - 1].id, start, end))
    return mentions


async def find(chat: Chat, text: str) -> list[Mention]:
    if "@" not in text:
        return []
    rows = await chat.tx.sql.fetch(
        "SELECT id, name FROM members JOIN people ON id = person WHERE members.project = $1",
        chat.head.project,
    )
    custom = agents.mentionable(await agents.active(chat.tx.sql, chat.head.project))
    group = [ALL] if chat.head.crew and chat.head.crew.mode == "group" else []
    return among([AGENT, *group, *(Person(str(id), name) for id, name in rows), *custom], text)
