"""News between nodes, over PostgreSQL's NOTIFY. It only speeds things along: any of it may be lost."""

import asyncio
from collections.abc import Callable

import asyncpg
import msgspec

from plait_sync.database import SETTINGS, UNAVAILABLE
from plait_sync.frames import Peer

CHANNEL = "plait"
# A payload must stay under 8,000 bytes, and a document's id has up to 100.
_DOCS_PER_PAYLOAD = 75


class News(msgspec.Struct, omit_defaults=True):
    """Documents that moved on or, with a peer, presence in them."""

    docs: list[str]
    peer: Peer | None = None


def payload(node: str, news: News) -> str:
    return node + msgspec.json.encode(news).decode()


def news_of(node: str, docs: list[str]) -> list[str]:
    return [
        payload(node, News(docs[i : i + _DOCS_PER_PAYLOAD])) for i in range(0, len(docs), _DOCS_PER_PAYLOAD)
    ]


def read(text: str) -> News:
    return msgspec.json.decode(text[text.index("{") :], type=News)


async def listen(url: str, channel: str, hear: Callable[[str], None]) -> None:
    """Passes on each payload of a channel until cancelled, reconnecting as needed."""
    while True:
        try:
            connection = await asyncpg.connect(url, server_settings=SETTINGS)
            try:
                lost = asyncio.Event()
                connection.add_termination_listener(lambda _, lost=lost: lost.set())
                await connection.add_listener(channel, lambda _, _pid, _channel, text: hear(str(text)))
                await lost.wait()
            finally:
                connection.terminate()
        except UNAVAILABLE:
            pass
        await asyncio.sleep(0.25)
