"""Named moments at which a crash would matter. Fault tests attach to them; nothing else does."""

from collections.abc import Callable

attached: dict[str, Callable[[], None]] = {}


def point(name: str) -> None:
    if action := attached.get(name):
        action()
