"""The push services as this server is set up for them."""

import asyncio
from functools import cache
from pathlib import Path

from plait.config import Config
from plait.devices import subscriptions
from plait.devices.subscriptions import Subscription
from plait.embedded.errors import SetupError
from plait.node import Node
from plait_bridge.apns import Apns
from plait_bridge.notifications import Notification, Outcome
from plait_bridge.web_push import Browser, WebPush

_SECONDS = 15


def web_push(node: Node) -> WebPush:
    config = node.config
    public = config.url if config.url and config.url.startswith("https:") else None
    return WebPush(node.vault.derive("web push"), config.push_contact or public or "mailto:plait@example.org")


@cache
def apns(config: Config) -> Apns | None:
    if not config.apns_key:
        return None
    if not (config.apns_key_id and config.apns_team and config.apns_topic):
        raise SetupError(
            "PLAIT_APNS_KEY is set, so set PLAIT_APNS_KEY_ID, PLAIT_APNS_TEAM and PLAIT_APNS_TOPIC."
        )
    try:
        pem = Path(config.apns_key).read_bytes()
        return Apns(config.apns_url, pem, config.apns_key_id, config.apns_team, config.apns_topic)
    except (OSError, TypeError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a P-256 private key"
        raise SetupError(f"Cannot use PLAIT_APNS_KEY: {cause}. Give the path of Apple's .p8 file.") from None


async def send(node: Node, to: Subscription, notification: Notification) -> Outcome:
    """Removes a subscription that turns out to be dead."""
    outcome = await _send(node, to, notification)
    if outcome.kind == "gone":
        await subscriptions.remove(node.engine.pool, to.token)
    return outcome


async def _send(node: Node, to: Subscription, notification: Notification) -> Outcome:
    import httpx2

    from plait.outside import guard

    try:
        async with asyncio.timeout(_SECONDS):
            if isinstance(to.target, Browser):
                async with guard.client(node.config) as http:
                    return await web_push(node).send(http, to.target, notification)
            if apple := apns(node.config):
                return await apple.send(to.target, notification)
            return Outcome("failed", "This server has no key for Apple's push service.")
    except guard.Refused as error:
        return Outcome("gone", str(error))
    except guard.NotSent as error:
        return Outcome("busy", str(error))
    except (httpx2.HTTPError, TimeoutError):
        return Outcome("failed", "The push service did not answer.")
