"""Keeps pages on other sites from acting with a person's cookie."""

import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from litestar._parsers import parse_cookie_string

from plait_sync.problems import Refusal

COOKIE = "plait_session"


def check_host(headers: Mapping[str, str], public_url: str | None) -> None:
    """Another site can point a name of its own at this server, but not an address or localhost."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if name not in ("localhost", public_url and urlsplit(public_url).hostname):
            ipaddress.ip_address(name)
    except ValueError:
        raise Refusal(
            "forbidden",
            f"This server does not answer to {host[:100]!r}. Set PLAIT_URL to its public address.",
        ) from None


def check_origin(headers: Mapping[str, str], public_url: str | None) -> None:
    own = f"http://{headers.get('host')}"
    allowed = {own}
    if public_url:
        public = urlsplit(public_url.lower())
        allowed = {f"{public.scheme}://{public.netloc}"} | (allowed - {f"http://{public.netloc}"})
    if headers.get("origin") not in allowed:
        raise Refusal(
            "forbidden",
            "This request came from another site. Behind a proxy, set PLAIT_URL to the public address.",
        )


def credential(headers: Mapping[str, str], public_url: str | None, *, writes: bool) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    cookie = parse_cookie_string(headers.get("cookie", "")).get(COOKIE, "")
    if cookie and writes:
        check_origin(headers, public_url)
    return cookie
