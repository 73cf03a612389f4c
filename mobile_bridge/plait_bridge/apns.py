"""Apple's push service: HTTP/2, with a provider token signed by ES256."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import msgspec
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from msgspec import Meta, Struct

from plait_bridge.notifications import LIFETIME_SECONDS, Notification, Outcome, outcome_of

if TYPE_CHECKING:
    import httpx2

# Apple refuses a token that is older than an hour, and one that is replaced within 20 minutes.
_TOKEN_SECONDS = 40 * 60


class AppleDevice(Struct, tag="apns", tag_field="service"):
    token: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64,200}\Z")]


class _Complaint(Struct):
    reason: str


class Apns:
    def __init__(self, url: str, pem: bytes, key_id: str, team: str, topic: str) -> None:
        """Raises `ValueError` unless `pem` is a P-256 private key, as Apple's .p8 files are."""
        key = load_pem_private_key(pem, None)
        if not isinstance(key, ec.EllipticCurvePrivateKey) or key.curve.name != ec.SECP256R1.name:
            raise ValueError("It is not a P-256 key")
        self._url, self._key, self._key_id, self._team, self._topic = url, key, key_id, team, topic
        self._token, self._signed = "", 0.0
        self._http: httpx2.AsyncClient | None = None

    def _bearer(self) -> str:
        from joserfc import jwk, jwt

        now = time.time()
        if now - self._signed > _TOKEN_SECONDS:
            header, claims = {"alg": "ES256", "kid": self._key_id}, {"iss": self._team, "iat": int(now)}
            self._token, self._signed = jwt.encode(header, claims, jwk.ECKey.import_key(self._key)), now
        return f"bearer {self._token}"

    async def send(self, to: AppleDevice, notification: Notification) -> Outcome:
        import httpx2

        # Apple asks for one lasting connection, and takes frequent new ones for an attack.
        self._http = self._http or httpx2.AsyncClient(
            base_url=self._url, http1=False, http2=True, limits=httpx2.Limits(keepalive_expiry=600)
        )
        aps = {
            "alert": {"title": notification.title, "body": notification.body},
            "sound": "default",
            # Wakes the app to sync, so that what the notification is about opens without a wait.
            "content-available": 1,
        }
        headers = {
            "authorization": self._bearer(),
            "apns-collapse-id": notification.collapse_key,
            "apns-expiration": str(int(time.time()) + LIFETIME_SECONDS),
            "apns-priority": "10",
            "apns-push-type": "alert",
            "apns-topic": self._topic,
        }
        body = msgspec.json.encode({"aps": aps, "path": notification.path})
        try:
            response = await self._http.post(f"/3/device/{to.token}", content=body, headers=headers)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            return Outcome("busy", "Apple's push service cannot be reached.")
        complaint = str(response.status_code)
        with suppress(msgspec.DecodeError):
            complaint = msgspec.json.decode(response.content, type=_Complaint).reason
        reason = f"Apple's push service answered {complaint}."
        if response.status_code == 410 or complaint == "BadDeviceToken":
            return Outcome("gone", reason)
        if complaint == "ExpiredProviderToken":
            self._signed = 0
            return Outcome("busy", reason)
        return outcome_of(response.status_code, reason)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()
