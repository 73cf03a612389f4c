"""What an engine is asked to run, and what comes of it."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

MB = 2**20

Output = Callable[[str], None]


class Limits(Struct, frozen=True):
    seconds: float
    memory: int
    disk: int
    """Bytes, beyond the files that were handed out."""
    processes: int = 32
    """Threads count too."""
    output: int = MB
    entries: int = 10_000
    """Files and folders, beyond those that were handed out."""


class Mount(Struct, frozen=True):
    source: str
    target: str
    writable: bool


class Job(Struct, frozen=True):
    script: str
    """The path of the code, outside every mount."""
    mounts: list[Mount]
    """A folder comes before those inside it."""
    directory: str
    limits: Limits


class Result(NamedTuple):
    output: str
    failure: str | None
    """Why the script did not reach a good end."""
