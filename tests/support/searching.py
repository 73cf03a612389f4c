"""Asking for hits, waiting for the indexer, and filling chats quickly."""

from contextlib import asynccontextmanager, suppress
from urllib.parse import urlencode
from uuid import UUID, uuid4

import asyncpg

from plait.chats.chat import AGENT, Chat
from plait.chats.shape import TextPart
from plait_sync.frames import Person
from tests.support.account import Refused
from tests.support.waiting import until


async def search(account, q, **filters):
    return await account.call("GET", f"/api/search?{urlencode({'q': q, **filters})}")


async def ids(account, q, **filters):
    return [hit["id"] for hit in (await search(account, q, **filters))["hits"]]


async def found(account, q, *wanted, **filters):
    """Waits until the hits are just these, and returns them in the order given."""

    async def as_wanted():
        with suppress(Refused):
            hits = {hit["id"]: hit for hit in (await search(account, q, **filters))["hits"]}
            return hits.keys() == set(wanted) and [[hits[id] for id in wanted]]

    # The first server on a machine installs Meilisearch.
    return (await until(as_wanted, 120))[0]


@asynccontextmanager
async def holding(workspace, lock):
    """Holds a lock that the indexer needs."""
    connection = await asyncpg.connect(workspace.postgres.url)
    try:
        await connection.execute(f"BEGIN; {lock}")
        yield
    finally:
        await connection.close()


async def filled_chat(account, texts, project=None, title="Filled"):
    """A chat of questions and answers, written with no model. Returns its id and its messages'."""
    id, messages = await account.new_chat(project), [uuid4() for _ in texts]
    async with (await account.workspace.engine()).transaction() as tx:
        chat = await Chat.load(tx, UUID(id))
        for number, (message, text) in enumerate(zip(messages, texts, strict=True)):
            author = AGENT if number % 2 else Person(account.id, account.name)
            post = await chat.append(message, author, [TextPart(text=text)])
            post.message.status = "done"
            post.save()
        chat.head.titled, chat.listing["title"] = True, title
        await chat.save()
    return id, list(map(str, messages))


def filler(lines):
    return "".join(f"Entry {number} of the record holds nothing of note.\n\n" for number in range(lines // 2))
