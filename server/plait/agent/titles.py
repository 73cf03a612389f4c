"""Gives a chat a generated title in place of its first line."""

from contextlib import suppress
from uuid import UUID

from plait.agent import prompts
from plait.chats.chat import Chat
from plait.chats.message_commands import first_line
from plait.models.conversation import Answered, Entry, ModelError, Request, Said, Text
from plait.node import Node
from plait.projects import indexes
from plait.providers import catalog
from plait.spending import meter, switch
from plait.spending.reservations import OverLimit, Payer
from plait_sync.database import UNAVAILABLE
from plait_sync.problems import Refusal

_READ_CHARACTERS = 2000
_MAX_WORDS = 10


async def run(node: Node, chat_id: UUID) -> None:
    """If anything fails, the first line stays."""
    with suppress(ModelError, OverLimit, Refusal, *UNAVAILABLE):
        async with node.engine.transaction() as tx:
            chat = await Chat.load(tx, chat_id)
            posts = [post async for post in chat.back_from(chat.head.leaf)]
            opening = "\n".join(part.text for part in posts[-1].parts())[:_READ_CHARACTERS]
            known = await catalog.load(tx.sql, node.config)
            entry = (await indexes.chats(tx, chat.head.project)).get(chat_id)
            if not entry or entry.titled != "first_line" or await switch.is_off(tx.sql, chat.head.project):
                return
        asked = next((post for post in reversed(posts) if not post.message.aside), posts[-1])
        payer = Payer(asked.message.author.id, chat.head.project)
        history: list[Entry] = []
        for example, result in prompts.TITLE_EXAMPLES:
            history += [Said(prompts.title_for(example)), Answered([Text(result)])]
        history.append(Said(prompts.title_for(opening)))
        # The chat's own model, unless there is a light one: it goes to no provider that was not chosen.
        light = known.models.get(known.choices.light or "")
        for model in [light] if light else known.candidates(chat.head.model)[:1]:
            request = Request(model.name, prompts.TITLE, history, max_tokens=1500)
            written, finished = await meter.complete(node, known, model, request, payer, "title")
            title = first_line(written).strip("\"'«»“”*#. ")
            if title and finished.reason != "refusal" and len(written.split()) <= _MAX_WORDS:
                async with node.engine.transaction() as tx:
                    entries = await indexes.chats(tx, chat.head.project)
                    if (listed := entries.get(chat_id)) and listed.titled == "first_line":
                        listed.title, listed.titled = title, "model"
                        entries[chat_id] = listed
