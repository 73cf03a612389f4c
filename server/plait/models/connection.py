"""HTTP to one endpoint. This module is slow to import: load it in a thread."""

import asyncio
import io
import re
import ssl
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from math import inf
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from aiohttp.client_proto import ResponseHandler

from plait.models.conversation import Endpoint, ModelError
from plait.models.failures import Complaint

_CONNECT_SECONDS = 10.0
# Idle connections go before servers drop them, often at 5 s.
_IDLE_SECONDS = 4.0
_HOST = re.compile(rb"[\w:-]{1,63}(\.[\w-]{1,63})*\.?")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# aiohttp warns of a larger body that is not given as a file.
_LARGE = 2**20
_JSON = "application/json"
_ANTHROPIC_VERSION = "2023-06-01"
# Pacing must not hold up an answer's first words, an answer that is over at once, or a flood.
_EAGER_READS, _EAGER_SECONDS, _EAGER_BYTES = 3, 0.1, 32 * 2**10


class _Reading(ResponseHandler):
    """aiohttp resumes after each HTTP chunk that is taken, paused or not. With a token in each, that is half its work."""

    _is_held = False

    def pause_reading(self) -> None:
        self._is_held = True
        super().pause_reading()

    def resume_reading(self, resume_parser: bool = True) -> None:
        if self._is_held:
            self._is_held = False
            super().resume_reading(resume_parser)


class Connection:
    """Raises `Complaint` when the server objects, and `ModelError` when the network fails."""

    def __init__(self, endpoint: Endpoint) -> None:
        url = _checked_url(endpoint.url)
        self.host = url.netloc.decode()
        self._headers = _headers(endpoint)
        base = str(url).rstrip("/")
        self._base = base if endpoint.kind == "openai" else base.removesuffix("/v1")
        self._proxy = _proxy_for(url)
        self._tls = httpx2.create_ssl_context() if url.scheme == "https" or self._proxy else True

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=self._tls)
        connector._factory = partial(_Reading, loop=asyncio.get_running_loop())  # type: ignore[assignment]
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def post(
        self, path: str, body: bytes, stall_seconds: float, pace: Callable[[], asyncio.Future[None]] | None
    ) -> AsyncGenerator[bytes, None]:
        """The response's bytes as they come. Once they flow, the socket is left alone until each `pace()` is done."""
        with self._explained(stall_seconds):
            async with await self._send("POST", path, stall_seconds, body) as response:
                if response.content_type in (_JSON, "text/html"):
                    raise Complaint.from_response(200, await response.read(), response.headers)
                reads, paced_from = 0, inf
                while chunk := await response.content.readany():
                    yield chunk
                    if (reads := reads + 1) == _EAGER_READS:
                        paced_from = time.monotonic() + _EAGER_SECONDS
                    # A response that has all arrived has given its connection back.
                    transport = response.connection and response.connection.transport
                    if pace and transport and len(chunk) < _EAGER_BYTES and time.monotonic() > paced_from:
                        transport.pause_reading()
                        pace().add_done_callback(partial(_resume, transport))

    async def post_file(
        self, path: str, fields: dict[str, str], file: tuple[str, bytes, str], seconds: float
    ) -> bytes:
        """A form, with a file's name, bytes and media type."""
        form = httpx2.Request("POST", self._base, data=fields, files={"file": file})
        return await self.post_whole(path, form.read(), seconds, form.headers["content-type"])

    async def post_whole(self, path: str, body: bytes, seconds: float, media_type: str = _JSON) -> bytes:
        with self._explained(seconds):
            async with await self._send("POST", path, seconds, body, media_type) as response:
                return await response.read()

    async def get(self, path: str, query: dict[str, str], seconds: float) -> bytes:
        with self._explained(seconds):
            async with await self._send("GET", path, seconds, query=query) as response:
                return await response.read()

    async def _send(
        self,
        method: str,
        path: str,
        seconds: float,
        body: bytes = b"",
        media_type: str = _JSON,
        query: dict[str, str] | None = None,
    ) -> aiohttp.ClientResponse:
        async def attempt() -> aiohttp.ClientResponse:
            with self._explained(seconds):
                # The read timeout starts only once the body is sent, and a stuck server may never take it.
                async with asyncio.timeout(_CONNECT_SECONDS + seconds):
                    response = await self._session.request(
                        method,
                        self._base + path,
                        params=query,
                        data=io.BytesIO(body) if len(body) > _LARGE else body or None,
                        headers=self._headers | {"content-type": media_type},
                        proxy=self._proxy,
                        allow_redirects=False,
                        timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS, sock_read=seconds),
                    )
                if response.status >= 300:
                    async with response:
                        raise Complaint.from_response(
                            response.status, await response.read(), response.headers
                        )
                return response

        try:
            return await attempt()
        except ModelError as error:
            if error.kind != "dropped":
                raise
        # Cut off before any response: a kept connection was closing, as llama.cpp's does after every stream.
        return await attempt()

    async def close(self) -> None:
        await self._session.close()

    @contextmanager
    def _explained(self, waited: float) -> Iterator[None]:
        try:
            yield
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            # No chain: aiohttp's errors quote the request, which holds the key.
            raise self._network_failure(error, waited) from None

    def _network_failure(self, error: Exception, waited: float) -> ModelError:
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


def _resume(transport: asyncio.Transport, _: object) -> None:
    if not transport.is_closing():
        transport.resume_reading()


def _proxy_for(url: httpx2.URL) -> str | None:
    """aiohttp would look this up in a thread for each request, and take passwords from `.netrc` too."""
    # A proxy cannot reach this machine's loopback.
    if url.host in _LOOPBACK or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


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
    headers = {"accept": _JSON, "user-agent": f"Plait/{version('plait')}"}
    if endpoint.kind == "anthropic":
        headers["anthropic-version"] = _ANTHROPIC_VERSION
    key = endpoint.key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("auth", "The API key has characters that no key has. Copy it again.")
    if key:
        headers["authorization"] = f"Bearer {key}"
        if endpoint.kind == "anthropic":
            # Other servers of this dialect read one header or the other.
            headers["x-api-key"] = key
    return headers
