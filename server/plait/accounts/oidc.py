"""The OpenID Connect code flow, by Authlib. It is slow to import, so import this module where it is used."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client
from joserfc.errors import JoseError

from plait.accounts.identities import Identity, Provider
from plait_sync.problems import Refusal

_SCOPE = "openid profile"
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class _App(AsyncOAuth2Mixin, AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


def _check_address(address: str) -> None:
    url = httpx2.URL(address)
    if url.scheme != "https" and not (url.scheme == "http" and url.host in ("localhost", "127.0.0.1", "::1")):
        raise Refusal(
            "invalid", f"The provider's addresses must start with https://, unlike {address[:200]!r}."
        )


@asynccontextmanager
async def _talking_to(provider: Provider) -> AsyncIterator[_App]:
    if provider.secret is None:
        raise Refusal(
            "conflict",
            "The server's secret key has changed. An administrator must enter the client secret again.",
        )
    app = _App(
        FrameworkIntegration("plait"),
        client_id=provider.client_id,
        client_secret=provider.secret or None,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": _SCOPE, "code_challenge_method": "S256", "timeout": 10},
    )
    try:
        _check_address(provider.issuer)
        metadata = await app.load_server_metadata()
        for endpoint in _ENDPOINTS:
            _check_address(metadata.get(endpoint, ""))
        yield app
    except (AuthlibBaseError, JoseError) as error:
        raise Refusal("invalid", f"Signing in through {provider.label} failed: {str(error)[:300]}") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise Refusal(
            "unavailable",
            f"No OpenID Connect provider answers at {provider.issuer} ({type(error).__name__}). "
            "Check the address, or try again later.",
            retry=True,
        ) from None


async def issuer_of(provider: Provider) -> str:
    """As the provider spells it, which may be with a last slash or without."""
    async with _talking_to(provider) as app:
        return str(app.server_metadata["issuer"])


async def begin(provider: Provider, redirect_uri: str) -> dict[str, str]:
    """The `url` to send a browser to, and the `state`, `nonce` and `code_verifier` to keep until it returns."""
    async with _talking_to(provider) as app:
        # A refresh token shows later whether the account still exists. Google has its own word for one.
        if "offline_access" in app.server_metadata.get("scopes_supported", ()):
            return await app.create_authorization_url(redirect_uri, scope=f"{_SCOPE} offline_access")
        return await app.create_authorization_url(redirect_uri, access_type="offline")


async def finish(provider: Provider, redirect_uri: str, code: str, *, nonce: str, verifier: str) -> Identity:
    async with _talking_to(provider) as app:
        token = await app.fetch_access_token(redirect_uri, code=code, code_verifier=verifier)
        claims = await app.parse_id_token(token, nonce)
        if claims is None:
            raise Refusal("invalid", f"{provider.label} sent no ID token. It must allow the `openid` scope.")
        subject = str(claims["sub"])
        if (
            not (claims.get("name") or claims.get("preferred_username"))
            and "userinfo_endpoint" in app.server_metadata
        ):
            claims = await app.userinfo(token={**token, "userinfo": claims})
        name = str(claims.get("name") or claims.get("preferred_username") or "")
        return Identity(provider.issuer, subject, name, token.get("refresh_token"))


async def renew(provider: Provider, refresh_token: str) -> str | None:
    """The refresh token to use next time, or None if the provider no longer honours this one."""
    async with _talking_to(provider) as app:
        try:
            token = await app.fetch_access_token(grant_type="refresh_token", refresh_token=refresh_token)
        except AuthlibBaseError as error:
            if error.error == "invalid_grant":
                return None
            if error.error in ("invalid_client", "server_error", "temporarily_unavailable"):
                raise Refusal("unavailable", f"{provider.label} does not serve this site: {error}") from None
            raise
        return str(token.get("refresh_token") or refresh_token)
