"""The one way out for requests to addresses that the operator did not choose.

A name is resolved once, and the connection is made to the very address that was checked. So neither a redirect nor a
name that changes its answer gets past. Proxies in the environment are ignored, since one would resolve the name again.
"""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import aclosing, suppress
from functools import cache
from importlib.metadata import version
from ipaddress import ip_address
from itertools import chain, zip_longest
from typing import Any

import httpcore2
import httpx2

from plait.config import Config
from plait.outside import addresses

MAX_BYTES = 5 * 2**20
SECONDS = 30
MAX_REDIRECTS = 5
MAX_URL_CHARACTERS = 4000
_CONNECT_SECONDS = 5
_MAX_ADDRESSES = 4


class Failure(httpx2.TransportError):
    """A request that got no whole response. Its text names the cause, for a person or a model."""


class NotSent(Failure):
    """No connection was made, so nothing happened at the other end."""


class Refused(NotSent):
    """The address is private or malformed. Trying again will not help."""


class TooLarge(Failure):
    pass


def parse(url: str) -> httpx2.URL:
    """Raises `Refused` for anything but a plain web address."""
    try:
        parsed = httpx2.URL(url.strip())
        is_web = parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 80) < 2**16
    except (httpx2.InvalidURL, UnicodeError):
        is_web = False
    if not is_web or len(url) > MAX_URL_CHARACTERS:
        raise Refused(
            "That is not a web address. One starts with https:// or http:// "
            f"and has up to {MAX_URL_CHARACTERS:,} characters."
        )
    if parsed.userinfo:
        raise Refused("An address cannot hold a user name or a password.")
    return parsed


class _Checked(httpcore2.AsyncNetworkBackend):
    def __init__(self, allowed: str) -> None:
        self._allowed = allowed

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise NotSent(f"The name {host} was not found.") from None
        usable = [
            address
            for address in dict.fromkeys(ip_address(entry[4][0]) for entry in found)
            if addresses.may_reach(self._allowed, host, address, port)
        ]
        if not usable:
            raise Refused(
                f"{host} is a private address. Whoever runs this server can allow it in PLAIT_ALLOW_PRIVATE."
            )
        # Families take turns, so that a broken route for one does not use up every try.
        families = ([it for it in usable if it.version == family] for family in (4, 6))
        for address in [*filter(None, chain(*zip_longest(*families)))][:_MAX_ADDRESSES]:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await httpcore2.AnyIOBackend().connect_tcp(str(address), port, _CONNECT_SECONDS)
        raise NotSent(f"{host} does not accept connections on port {port}.")


class _Capped(httpx2.AsyncByteStream):
    """Counts a body after decompression, so a small one cannot unfold into a huge one."""

    def __init__(self, response: httpx2.Response, max_bytes: int) -> None:
        self._response, self._max_bytes = response, max_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async with aclosing(self._response.aiter_bytes()) as pieces:
            async for piece in pieces:
                size += len(piece)
                if size > self._max_bytes:
                    raise TooLarge(f"The response is over the limit of {self._max_bytes / 2**20:.3g} MB.")
                yield piece

    async def aclose(self) -> None:
        await self._response.aclose()


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _Transport(httpx2.AsyncHTTPTransport):
    def __init__(self, allowed: str, max_bytes: int) -> None:
        # The base class offers no way to pass a backend, and its pool is all of its state.
        self._pool = httpcore2.AsyncConnectionPool(ssl_context=_tls(), network_backend=_Checked(allowed))
        self._max_bytes = max_bytes

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        parse(str(request.url))
        try:
            response = await super().handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise NotSent(f"No secure connection could be made to {request.url.host}: {error}") from None
        dropped = (b"content-encoding", b"content-length")
        return httpx2.Response(
            response.status_code,
            headers=[pair for pair in response.headers.raw if pair[0].lower() not in dropped],
            stream=_Capped(response, self._max_bytes),
            extensions=response.extensions,
        )


def client(
    config: Config, *, headers: Mapping[str, str] | None = None, max_bytes: int = MAX_BYTES
) -> httpx2.AsyncClient:
    """For a library that makes its own requests. The caller limits the time."""
    return httpx2.AsyncClient(
        transport=_Transport(config.allow_private, max_bytes),
        trust_env=False,
        timeout=None,
        headers=httpx2.Headers({"user-agent": f"Plait/{version('plait')}"} | dict(headers or {})),
        max_redirects=MAX_REDIRECTS,
    )


async def request(
    config: Config,
    method: str,
    url: str | httpx2.URL,
    *,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    follow_redirects: bool = False,
    max_bytes: int = MAX_BYTES,
    seconds: float = SECONDS,
) -> httpx2.Response:
    """A whole response, of any status. Raises `Failure`. Follow redirects only when the headers hold no secret."""
    target = parse(str(url))
    try:
        async with asyncio.timeout(seconds), client(config, max_bytes=max_bytes) as http:
            return await http.request(
                method, target, headers=headers, content=content, follow_redirects=follow_redirects
            )
    except Failure:
        raise
    except TimeoutError:
        raise Failure(f"{target.host} gave no whole response in {seconds:g} s.") from None
    except httpx2.TooManyRedirects:
        raise Failure(f"{target.host} redirects more than {MAX_REDIRECTS} times.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, ssl.SSLError) as error:
        raise Failure(f"{target.host} broke off or garbled its response ({type(error).__name__}).") from None
