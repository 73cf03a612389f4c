"""News between nodes, by default over PostgreSQL's NOTIFY. It only speeds things along: any of it may be lost."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from typing import Protocol

import asyncpg
import msgspec

from plait_sync.database import SETTINGS, UNAVAILABLE, Pool
from plait_sync.frames import Peer

CHANNEL = "plait"
# A payload must stay under 8,000 bytes, and a document's id has up to 100.
_DOCS_PER_PAYLOAD = 75
RETRY_SECONDS = 0.25


class News(msgspec.Struct, omit_defaults=True):
    """Documents that moved on or, with a peer, presence in them. With none, it says that its node listens."""

    docs: list[str]
    peer: Peer | None = None
    wants_answer: bool = False


class Bus(Protocol):
    is_listening: bool

    @property
    def is_alone(self) -> bool: ...

    def news_of(self, docs: list[str]) -> list[str]:
        """Payloads for a commit to send through NOTIFY."""

    def committed(self, docs: Iterable[str]) -> None:
        """Follows each commit, for a bus that is outside the database."""

    async def send(self, news: list[News]) -> None: ...

    async def run(self, hear: Callable[[News], None]) -> None: ...


class NotifyBus:
    """A node that knows of no other listener sends no news, which would cost every commit two wake-ups."""

    def __init__(self, pool: Pool, url: str) -> None:
        self.is_listening = False
        self._pool, self._url = pool, url
        self._node = secrets.token_hex(4)
        self._has_greeted = self._has_company = False
        self._greetings: asyncio.Queue[News] = asyncio.Queue()

    @property
    def is_alone(self) -> bool:
        return self._has_greeted and not self._has_company

    def news_of(self, docs: list[str]) -> list[str]:
        starts = () if self.is_alone else range(0, len(docs), _DOCS_PER_PAYLOAD)
        return [self._payload(News(docs[i : i + _DOCS_PER_PAYLOAD])) for i in starts]

    def committed(self, docs: Iterable[str]) -> None:
        pass

    async def send(self, news: list[News]) -> None:
        await self._pool.execute(
            "SELECT pg_notify($1, p) FROM unnest($2::text[]) p WHERE octet_length(p) < 8000",
            CHANNEL,
            [self._payload(each) for each in news],
        )

    def _payload(self, news: News) -> str:
        return self._node + msgspec.json.encode(news).decode()

    async def run(self, hear: Callable[[News], None]) -> None:
        def read(text: str) -> None:
            if text.startswith(self._node):
                # Its own greeting has come back, so any other listener has it too.
                self._has_greeted = True
                return
            news = msgspec.json.decode(text[len(self._node) :], type=News)
            self._has_company |= not news.docs
            if news.wants_answer:
                self._greetings.put_nowait(News([]))
            hear(news)

        def changed(is_listening: bool) -> None:
            self.is_listening = is_listening
            if is_listening:
                self._greetings.put_nowait(News([], wants_answer=True))

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(listen(self._url, CHANNEL, read, changed))
            while True:
                greeting = await self._greetings.get()
                try:
                    await self.send([greeting])
                except UNAVAILABLE:
                    await asyncio.sleep(RETRY_SECONDS)
                    self._greetings.put_nowait(greeting)


async def listen(
    url: str, channel: str, hear: Callable[[str], None], listening: Callable[[bool], None] = lambda _: None
) -> None:
    """Passes on each payload of a channel until cancelled, reconnecting as needed."""
    while True:
        try:
            connection = await asyncpg.connect(url, server_settings=SETTINGS)
            try:
                lost = asyncio.Event()
                connection.add_termination_listener(lambda _, lost=lost: lost.set())
                await connection.add_listener(channel, lambda _, _pid, _channel, text: hear(str(text)))
                listening(True)
                await lost.wait()
            finally:
                listening(False)
                connection.terminate()
        except UNAVAILABLE:
            pass
        await asyncio.sleep(RETRY_SECONDS)
