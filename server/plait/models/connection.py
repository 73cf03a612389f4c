"""One endpoint's SDK client, used for raw requests. This module is slow to import: load it in a thread."""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import aiohttp
import httpx2

from plait.models.conversation import Endpoint, ModelError
from plait.models.failures import Complaint

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from openai import AsyncOpenAI

_CONNECT_SECONDS = 10.0
# To aiohttp, 0 is no limit and None is 100. Idle connections go before servers drop them, often at 5 s.
_LIMITS = httpx2.Limits(max_connections=0, keepalive_expiry=4.0)
_KEPT_HEADERS = {"host", "accept-encoding", "content-length", "user-agent", "anthropic-version"}
_HOST = re.compile(rb"[\w:-]{1,63}(\.[\w-]{1,63})*\.?")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    """Raises `Complaint` when the server objects, and `ModelError` when the network fails."""

    def __init__(self, endpoint: Endpoint) -> None:
        url = _checked_url(endpoint.url)
        self.host = url.netloc.decode()
        self._headers = _headers(endpoint)
        transport: dict[str, Any] = {
            "limits": _LIMITS,
            "follow_redirects": False,
            # A proxy cannot reach this machine's loopback.
            "trust_env": url.host not in _LOOPBACK,
            "event_hooks": {"request": [self._set_headers]},
        }
        # Given no key, the SDKs look for one in the environment and on disk.
        options: dict[str, Any] = {"api_key": "unused", "max_retries": 0}
        base = str(url).rstrip("/")
        self._client: AsyncOpenAI | AsyncAnthropic
        if endpoint.kind == "openai":
            import openai

            http_client = openai.DefaultAioHttpClient(**transport)
            self._client = openai.AsyncOpenAI(base_url=base, http_client=http_client, **options)
            self._sdk_error: type[Exception] = openai.APIError
        else:
            import anthropic

            self._client = anthropic.AsyncAnthropic(
                base_url=base.removesuffix("/v1"),
                http_client=anthropic.DefaultAioHttpClient(**transport),
                open_telemetry=False,
                **options,
            )
            self._sdk_error = anthropic.APIError

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The SDKs add headers from the environment, which were not meant for this endpoint."""
        kind = request.headers.get("content-type", "")
        for name in request.headers.keys() - _KEPT_HEADERS:
            del request.headers[name]
        request.headers.update(self._headers)
        if kind.startswith("multipart/"):
            request.headers["content-type"] = kind

    async def post(self, path: str, body: bytes, stall_seconds: float) -> AsyncGenerator[bytes, None]:
        """The response's bytes as they come. A body given as bytes skips the SDK's slow walk over it."""
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS, read=stall_seconds)
        response = await self._send(
            lambda: self._client.post(
                path, cast_to=httpx2.Response, content=body, options={"timeout": timeout}, stream=True
            ),
            stall_seconds,
        )
        with self._explained(stall_seconds):
            try:
                if response.headers.get("content-type", "").startswith(("application/json", "text/html")):
                    raise Complaint.from_response(200, await response.aread(), response.headers)
                async for chunk in response.aiter_bytes():
                    yield chunk
            finally:
                await response.aclose()

    async def post_whole(self, path: str, body: bytes, seconds: float) -> bytes:
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS, read=seconds)
        response = await self._send(
            lambda: self._client.post(
                path, cast_to=httpx2.Response, content=body, options={"timeout": timeout}
            ),
            seconds,
        )
        return response.content

    async def post_file(
        self, path: str, fields: dict[str, str], file: tuple[str, bytes, str], seconds: float
    ) -> bytes:
        """A form, with a file's name, bytes and media type."""
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS, read=seconds)
        response = await self._send(
            lambda: self._client.post(
                path,
                cast_to=httpx2.Response,
                body=fields,
                files=[("file", file)],
                options={"timeout": timeout, "headers": {"Content-Type": "multipart/form-data"}},
            ),
            seconds,
        )
        return response.content

    async def get(self, path: str, query: dict[str, str], seconds: float) -> bytes:
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS, read=seconds)
        response = await self._send(
            lambda: self._client.get(
                path, cast_to=httpx2.Response, options={"params": query, "timeout": timeout}
            ),
            seconds,
        )
        return response.content

    async def _send(
        self, request: Callable[[], Awaitable[httpx2.Response]], seconds: float
    ) -> httpx2.Response:
        async def attempt() -> httpx2.Response:
            with self._explained(seconds):
                # The read timeout starts only once the body is sent, and a stuck server may never take it.
                async with asyncio.timeout(_CONNECT_SECONDS + seconds):
                    return await request()

        try:
            return await attempt()
        except ModelError as error:
            if error.kind != "dropped":
                raise
        # Cut off before any response: a kept connection was closing, as llama.cpp's does after every stream.
        return await attempt()

    async def close(self) -> None:
        await self._client.close()

    @contextmanager
    def _explained(self, waited: float) -> Iterator[None]:
        try:
            yield
        except (self._sdk_error, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            # No chain: the SDK's errors quote the response, which can hold the key.
            response = getattr(error, "response", None)
            if isinstance(response, httpx2.Response):
                raise Complaint.from_response(
                    response.status_code, response.content, response.headers
                ) from None
            raise self._network_failure(error, waited) from None

    def _network_failure(self, error: BaseException, waited: float) -> ModelError:
        # The SDKs call nearly every failure a timeout; aiohttp's error, further down, tells them apart.
        while not isinstance(error, aiohttp.ClientError | OSError) and error.__cause__:
            error = error.__cause__
        if isinstance(error, ssl.SSLError):
            return ModelError(
                "unreachable",
                f"Could not make a secure connection to {self.host}. "
                "Check its certificate, or use http:// if it has none.",
            )
        if isinstance(
            error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.ClientResponseError
        ):
            return ModelError(
                "unreachable",
                f"Could not reach {self.host}. Check that it is running, and its address in the settings.",
            )
        if isinstance(error, TimeoutError):
            return ModelError(
                "stalled", f"{self.host} sent nothing for {waited:g} s. Try again, or use another model."
            )
        return ModelError("dropped", f"The connection to {self.host} broke off. Try again.")


def _checked_url(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not _HOST.fullmatch(url.raw_host) or (url.port or 0) > 65535:
        raise ModelError("not_found", "The model's address is not valid. Give one like https://host/v1.")
    if url.userinfo or url.query or url.fragment:
        raise ModelError(
            "not_found", "The model's address may not hold a password, ? or #. Give the key separately."
        )
    return url


def _headers(endpoint: Endpoint) -> dict[str, str]:
    headers = {"accept": "application/json", "content-type": "application/json"}
    key = endpoint.key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("auth", "The API key has characters that no key has. Copy it again.")
    if key:
        headers["authorization"] = f"Bearer {key}"
        if endpoint.kind == "anthropic":
            # Other servers of this dialect read one header or the other.
            headers["x-api-key"] = key
    return headers
