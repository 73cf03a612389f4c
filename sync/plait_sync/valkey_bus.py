"""News between nodes over Valkey, for sites where NOTIFY, which commits one at a time, would be the limit."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec
import structlog
from valkey.asyncio import Valkey
from valkey.asyncio.client import PubSub
from valkey.exceptions import ValkeyError

from plait_sync.bus import RETRY_SECONDS, News

# A node hears itself this often, which shows that a quiet connection is alive.
_PULSE_SECONDS = 1
_SILENCE_SECONDS = 3
_MAX_UNSENT = 100_000
_FAILURES = (ValkeyError, OSError)

_decode = msgspec.msgpack.Decoder(list[News]).decode
logger = structlog.get_logger()


class ValkeyBus:
    is_alone = False

    def __init__(self, url: str) -> None:
        """Raises `ValueError` for a malformed address."""
        self.is_listening = False
        self._valkey: Valkey = Valkey.from_url(
            url, socket_connect_timeout=_SILENCE_SECONDS, socket_timeout=_SILENCE_SECONDS
        )
        # Channels are common to all of a server's numbered databases.
        self._channel = f"plait:{self._valkey.get_connection_kwargs().get('db', 0)}"
        self._node = secrets.token_bytes(8)
        self._docs: set[str] = set()
        self._news: list[News] = []
        self._wake = asyncio.Event()

    def news_of(self, docs: list[str]) -> list[str]:
        return []

    def committed(self, docs: Iterable[str]) -> None:
        self._docs.update(docs)
        self._wake.set()

    async def send(self, news: list[News]) -> None:
        self._news += news
        self._wake.set()

    async def problem(self) -> str | None:
        """Why the server cannot be used, if it cannot."""
        try:
            await self._valkey.publish(self._channel, self._message([]))
        except _FAILURES as error:
            return str(error)
        finally:
            await self._valkey.aclose()
        return None

    async def run(self, hear: Callable[[News], None]) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._publish())
                tasks.create_task(self._pulse())
                await self._listen(hear)
        finally:
            await self._valkey.aclose()

    def _message(self, news: list[News]) -> bytes:
        return self._node + msgspec.msgpack.encode(news)

    async def _pulse(self) -> None:
        while True:
            await asyncio.sleep(_PULSE_SECONDS)
            self._wake.set()

    async def _publish(self) -> None:
        """All that gathers during one round trip goes in the next message. No commit waits for it."""
        while True:
            await self._wake.wait()
            self._wake.clear()
            news, docs, self._news, self._docs = self._news, self._docs, [], set()
            if docs:
                news.append(News(list(docs)))
            try:
                await self._valkey.publish(self._channel, self._message(news))
            except _FAILURES:
                # Other nodes may still hear Valkey, and then poll slowly. Presence is renewed anyway.
                self._docs |= docs if len(self._docs) + len(docs) < _MAX_UNSENT else set()
                await asyncio.sleep(RETRY_SECONDS)

    async def _listen(self, hear: Callable[[News], None]) -> None:
        has_warned = False
        while True:
            subscription = self._valkey.pubsub()
            try:
                await subscription.subscribe(self._channel)
                await self._read(subscription, hear)
            except _FAILURES as error:
                if self.is_listening or not has_warned:
                    logger.warning("Valkey is out of reach; polling for other nodes' news", cause=str(error))
                has_warned = True
            finally:
                self.is_listening = False
                with suppress(*_FAILURES):
                    await subscription.aclose()  # type: ignore[no-untyped-call]
            await asyncio.sleep(RETRY_SECONDS)

    async def _read(self, subscription: PubSub, hear: Callable[[News], None]) -> None:
        while message := await subscription.get_message(timeout=_SILENCE_SECONDS):
            if not self.is_listening:
                self.is_listening = True
                logger.info("Listening to Valkey")
            if message["type"] == "message" and not message["data"].startswith(self._node):
                with suppress(msgspec.DecodeError):
                    for news in _decode(message["data"][len(self._node) :]):
                        hear(news)
        raise TimeoutError(f"Nothing came for {_SILENCE_SECONDS} s.")
