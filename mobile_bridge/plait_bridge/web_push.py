"""Web Push: RFC 8030, with payloads encrypted for the browser (RFC 8291) and requests signed by VAPID (RFC 8292)."""

import base64
import hashlib
import time
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import msgspec
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from msgspec import Meta, Struct

from plait_bridge.notifications import LIFETIME_SECONDS, Notification, Outcome, outcome_of
from plait_sync.problems import Refusal

if TYPE_CHECKING:
    import httpx2

_TOKEN_SECONDS = 12 * 3600


class Keys(Struct):
    p256dh: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{87}=?\Z")]
    auth: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{22}(==)?\Z")]


class Browser(Struct, tag="web", tag_field="service"):
    """What `PushSubscription.toJSON()` gives."""

    endpoint: Annotated[str, Meta(max_length=2000, pattern=r"\A[!-~]+\Z")]
    keys: Keys


def _bytes(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def check(browser: Browser) -> None:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _bytes(browser.keys.p256dh))
    except ValueError:
        raise Refusal("invalid", "The subscription's p256dh is not a P-256 key. Subscribe again.") from None


class WebPush:
    def __init__(self, secret: str, contact: str) -> None:
        """The key follows from the secret, so every node has the same one and none is stored."""
        # 31 bytes stay below the order of the curve.
        number = int.from_bytes(hashlib.sha256(secret.encode()).digest()[:31]) + 1
        self._key = ec.derive_private_key(number, ec.SECP256R1())
        self._contact = contact
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.public_key = base64.urlsafe_b64encode(point).decode().rstrip("=")

    async def send(self, http: "httpx2.AsyncClient", to: Browser, notification: Notification) -> Outcome:
        import http_ece  # type: ignore[import-untyped]
        from joserfc import jwk, jwt

        url = urlsplit(to.endpoint)
        claims = {
            "aud": f"{url.scheme}://{url.netloc}",
            "exp": int(time.time()) + _TOKEN_SECONDS,
            "sub": self._contact,
        }
        token = jwt.encode({"alg": "ES256"}, claims, jwk.ECKey.import_key(self._key))
        body = http_ece.encrypt(
            msgspec.json.encode(notification),
            private_key=ec.generate_private_key(ec.SECP256R1()),
            dh=_bytes(to.keys.p256dh),
            auth_secret=_bytes(to.keys.auth),
        )
        headers = {
            "authorization": f"vapid t={token}, k={self.public_key}",
            "content-encoding": "aes128gcm",
            "content-type": "application/octet-stream",
            "topic": notification.collapse_key,
            "ttl": str(LIFETIME_SECONDS),
            "urgency": "high",
        }
        # The body is never read: whoever subscribed chose the address, and may see the reason.
        async with http.stream(
            "POST", to.endpoint, content=body, headers=headers, follow_redirects=False
        ) as response:
            status, retry_after = response.status_code, response.headers.get("retry-after", "")
        reason = f"The push service answered {status}."
        return Outcome("gone", reason) if status in (404, 410) else outcome_of(status, reason, retry_after)
