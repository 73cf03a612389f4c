"""The way in to every model: send a request, get events or a `ModelError`."""

import asyncio
import importlib
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, suppress
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec

from plait.models.answer import AnswerReader
from plait.models.anthropic_request import AnthropicRequests
from plait.models.anthropic_stream import AnthropicReader
from plait.models.conversation import (
    Endpoint,
    Event,
    ListedModel,
    ModelError,
    Request,
    TextDelta,
    ThinkingDelta,
    Usage,
)
from plait.models.embeddings import read_embeddings
from plait.models.failures import Complaint
from plait.models.history import without_images
from plait.models.listing import read_page
from plait.models.openai_request import OpenAIRequests
from plait.models.openai_stream import OpenAIReader
from plait.models.sse import EventSplitter

if TYPE_CHECKING:
    from plait.models.connection import Connection

_LIST_SECONDS = 20.0
_MAX_PAGES = 100
_DRAIN_SECONDS = 0.2


class _Transcription(msgspec.Struct):
    text: str


class Gateway:
    def __init__(self) -> None:
        self._connections: dict[Endpoint, Connection] = {}
        self._builders: dict[tuple[Endpoint, str], OpenAIRequests | AnthropicRequests] = {}
        self._text_only: set[tuple[Endpoint, str]] = set()
        self._connecting = asyncio.Lock()

    async def stream(
        self,
        endpoint: Endpoint,
        request: Request,
        *,
        stall_seconds: float,
        pace: Callable[[], asyncio.Future[None]] | None = None,
    ) -> AsyncGenerator[Event, None]:
        """One answer, ending in `Finished` or raising `ModelError`. Closing it closes the connection.

        Retrying a failed answer is left to the caller. A request refused for its form is sent again in a form
        that the model takes, and that form is kept. Text that flows is read each time that `pace()` is done.
        """
        connection = await self._connection(endpoint)
        openai = endpoint.kind == "openai"
        builder = self._builders.setdefault(
            (endpoint, request.model), OpenAIRequests() if openai else AnthropicRequests()
        )
        if (endpoint, request.model) in self._text_only:
            request = without_images(request)
        body = msgspec.json.encode(builder.body(request))
        refused = []
        while True:
            reader = (OpenAIReader if openai else AnthropicReader)(request.allow_tools)
            began = False
            try:
                async with aclosing(connection.post(builder.path, body, stall_seconds, pace)) as chunks:
                    async for event in _events(chunks, reader):
                        began = True
                        yield event
                break
            except Complaint as complaint:
                refused.append(body)
                if complaint.about_images and not began and (plain := without_images(request)) != request:
                    if complaint.takes_no_images:
                        self._text_only.add((endpoint, request.model))
                    request, body = plain, msgspec.json.encode(builder.body(plain))
                elif complaint.about_the_request and not began:
                    # Another stream may have learnt from the same complaint meanwhile.
                    if msgspec.json.encode(builder.body(request)) == body:
                        builder.learn(complaint.words, request)
                    body = msgspec.json.encode(builder.body(request))
                if body in refused:
                    raise complaint.explain(connection.host, endpoint.key, request.model) from None
        for event in reader.end():
            yield event

    async def embed(
        self, endpoint: Endpoint, model: str, texts: list[str], seconds: float
    ) -> tuple[list[list[float]], Usage]:
        connection = await self._connection(endpoint)
        request = msgspec.json.encode({"model": model, "input": texts})
        try:
            body = await connection.post_whole("/embeddings", request, seconds)
            try:
                return read_embeddings(body, len(texts))
            except ValueError:
                raise Complaint(200, "") from None
        except Complaint as complaint:
            raise complaint.explain(connection.host, endpoint.key, model) from None

    async def transcribe(
        self, endpoint: Endpoint, model: str, wav: bytes, language: str | None, seconds: float
    ) -> str:
        connection = await self._connection(endpoint)
        fields = {"model": model, "response_format": "json"} | ({"language": language} if language else {})
        file = ("speech.wav", wav, "audio/wav")
        try:
            body = await connection.post_file("/audio/transcriptions", fields, file, seconds)
            try:
                return msgspec.json.decode(body, type=_Transcription).text
            except ValueError:
                raise Complaint.from_response(200, body, {}) from None
        except Complaint as complaint:
            raise complaint.explain(connection.host, endpoint.key, model) from None

    async def list_models(self, endpoint: Endpoint) -> list[ListedModel]:
        connection = await self._connection(endpoint)
        path, cursor = ("/models", "after") if endpoint.kind == "openai" else ("/v1/models", "after_id")
        models: dict[str, ListedModel] = {}
        query: dict[str, str] = {}
        try:
            for _ in range(_MAX_PAGES):
                body = await connection.get(path, query, _LIST_SECONDS)
                try:
                    page, last = read_page(body)
                except ValueError:
                    raise Complaint(200, "") from None
                models.update((model.id, model) for model in page)
                if last is None or last == query.get(cursor):
                    break
                query = {cursor: last}
        except Complaint as complaint:
            raise complaint.explain(connection.host, endpoint.key, None) from None
        return list(models.values())

    async def warm(self) -> None:
        """Imports the HTTP client ahead of the first request, which would otherwise wait for it."""
        async with self._connecting:
            await asyncio.to_thread(importlib.import_module, "plait.models.connection")

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()

    async def _connection(self, endpoint: Endpoint) -> "Connection":
        if endpoint not in self._connections:
            async with self._connecting:
                if endpoint not in self._connections:
                    self._connections[endpoint] = await asyncio.to_thread(_connect, endpoint)
        return self._connections[endpoint]


def _connect(endpoint: Endpoint) -> "Connection":
    from plait.models.connection import Connection

    return Connection(endpoint)


def _joined(events: list[Event]) -> Iterator[Event]:
    for kind, run in groupby(events, type):
        if kind is TextDelta or kind is ThinkingDelta:
            yield kind("".join(map(attrgetter("text"), run)))
        else:
            yield from run


async def _events(chunks: AsyncGenerator[bytes, None], reader: AnswerReader) -> AsyncGenerator[Event, None]:
    splitter = EventSplitter()
    try:
        while not reader.done:
            chunk = await anext(chunks, None)
            payloads = splitter.end() if chunk is None else splitter.feed(chunk)
            events = reader.read_words(b"\n".join(payloads))
            if events is not None:
                for event in events:
                    yield event
            else:
                events = []
                try:
                    for data in payloads:
                        events += reader.read(data)
                finally:
                    # What came before a failure is still delivered.
                    for event in _joined(events):
                        yield event
            if chunk is None:
                return
        # A response that is read to its end leaves the connection open for the next step.
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                async for _ in chunks:
                    pass
    except ModelError:
        # Once the model has said that it finished, only the token counts can still be lost.
        if reader.reason is None:
            raise
