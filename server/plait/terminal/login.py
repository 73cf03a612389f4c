"""The address and token that the commands use, and the file that keeps them."""

import os
import socket
import tempfile
from contextlib import aclosing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from platformdirs import user_config_path

from plait.terminal.api import Api
from plait_sync.problems import Refusal

DEFAULT_URL = "http://127.0.0.1:8420"


class Login(Struct):
    url: str
    token: str
    token_id: str | None = None
    """Set for a token that signing in made, which signing out therefore revokes."""


def file() -> Path:
    return user_config_path("plait") / "login.json"


def checked_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username:
            return f"{parts.scheme}://{parts.netloc.lower()}"
    raise Refusal("invalid", f"{url!r} is not a server's address. Give one like {DEFAULT_URL}.")


def checked_token(token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Refusal("invalid", "That is not a token. Make one in Settings, or with `plait user add`.")
    return token


def stored() -> Login | None:
    try:
        return msgspec.json.decode(file().read_bytes(), type=Login)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def resolve(url: str | None, token: str | None) -> Login:
    """A stored token goes only to the server that issued it."""
    login = stored()
    url = checked_url(url) if url else login.url if login else DEFAULT_URL
    if token:
        return Login(url, checked_token(token))
    if login is None or login.url != url:
        raise Refusal(
            "signed_out", f"You are not signed in to {url}. Run `plait login {url}`, or give --token."
        )
    return login


def store(login: Login) -> None:
    file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The new file is its owner's alone from its first byte.
    descriptor, name = tempfile.mkstemp(dir=file().parent)
    with os.fdopen(descriptor, "wb") as new:
        new.write(msgspec.json.encode(login))
    Path(name).replace(file())


async def whose(login: Login) -> str:
    async with aclosing(Api(login.url, login.token)) as api:
        response = await api.request("GET", "session")
    try:
        return str(response.json()["person"]["name"])
    except (ValueError, LookupError, TypeError):
        raise Refusal("invalid", f"{login.url} does not answer as Plait does. Check the address.") from None


async def with_password(url: str, name: str, password: str) -> Login:
    """Trades the password for an API token, which Settings lists under this computer's name."""
    async with aclosing(Api(url)) as api:
        session = await api.request("POST", "session", json={"name": name, "password": password})
        api.token = session.cookies.get("plait_session") or ""
        made = await api.request("POST", "tokens", json={"name": f"Command line on {socket.gethostname()}"})
        await api.request("DELETE", "session")
    return Login(url, made.json()["token"], made.json()["id"])


async def revoke(login: Login) -> None:
    if login.token_id:
        async with aclosing(Api(login.url, login.token)) as api:
            try:
                await api.request("DELETE", f"tokens/{login.token_id}")
            except Refusal as refusal:
                if refusal.code != "signed_out":
                    raise
