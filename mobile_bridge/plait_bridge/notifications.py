"""What the two push services have in common: a notification, and what can come of sending one."""

import hashlib
from typing import Literal, NamedTuple

from msgspec import Struct

# News that has waited longer is better read in the app.
LIFETIME_SECONDS = 24 * 3600


class Notification(Struct):
    title: str
    body: str
    path: str
    """Where in the app a tap leads."""
    tag: str
    """A notification replaces an earlier one with the same tag."""

    @property
    def collapse_key(self) -> str:
        """The tag in a form that both services take, and that tells them nothing."""
        return hashlib.sha256(self.tag.encode()).hexdigest()[:32]


class Outcome(NamedTuple):
    kind: Literal["sent", "gone", "busy", "failed"]
    """`gone`: the device will never be reached. `busy`: nothing was delivered, so another try repeats nothing."""
    reason: str = ""
    retry_after: float = 0


def outcome_of(status: int, reason: str, retry_after: str = "") -> Outcome:
    """For the answers that mean the same at every service. A gateway's 502 or 504 may follow a delivery."""
    if 200 <= status < 300:
        return Outcome("sent")
    if status in (429, 500, 503):
        seconds = min(float(retry_after), 3600) if retry_after.isdecimal() else 0
        return Outcome("busy", reason, seconds)
    return Outcome("failed", reason)
