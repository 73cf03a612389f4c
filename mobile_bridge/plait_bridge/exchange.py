"""Sync in one HTTP round trip, for a device with seconds to spare. Rules X1 to X4 of sync/SPEC.md."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from plait_sync import frames
from plait_sync.engine import Engine
from plait_sync.frames import Closed, Failed, FromServer, Person, Rejected, Resync, Saved
from plait_sync.intake import Intake
from plait_sync.native import NativeSession
from plait_sync.problems import Refusal
from plait_sync.session import Host

MAX_REQUEST_BYTES = frames.MAX_FRAME_BYTES + 2**20
MAX_RESPONSE_BYTES = 8 * 2**20
MAX_STEPS = 5000
MAX_STEP_FRAMES = 1000
# iOS gives a background refresh about 30 s in all.
SECONDS = 15


class Request(Struct, forbid_unknown_fields=True):
    person: str
    steps: Annotated[list[Annotated[list[Raw], Meta(max_length=MAX_STEP_FRAMES)]], Meta(max_length=MAX_STEPS)]


class Response(Struct):
    frames: list[Raw]
    complete: bool


class _Buffer:
    """Stands where a socket would, and keeps what the session writes."""

    def __init__(self) -> None:
        self.frames: list[Raw] = []
        self.tasks: set[asyncio.Task[None]] = set()
        self.changed = asyncio.Event()
        self.error: BaseException | None = None
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes > MAX_RESPONSE_BYTES

    def write(self, frame: bytes) -> None:
        if not self.is_full:
            self.frames.append(Raw(frame))
            self._bytes += len(frame)
        self.changed.set()

    def close(self, code: int, reason: str) -> None:
        """A session closes its link only when the device is signed out."""
        self.error = Refusal("signed_out", reason)
        self.changed.set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.tasks.remove(task)
        if not task.cancelled():
            self.error = task.exception() or self.error
        self.changed.set()

    def throttle(self, paused: bool) -> None:
        """The request has been read already."""

    def read_with(self, intake: Intake) -> None:
        """The request has been read already."""

    async def drained(self) -> None:
        """Nothing is sent before the end."""


class _Session(NativeSession):
    """Notes which edits still wait for their answer, and whether anything was refused."""

    def __init__(self, engine: Engine, host: Host, link: _Buffer, person: Person, credential: str) -> None:
        super().__init__(engine, host, link, person, credential)
        self.unanswered: dict[str, int] = {}
        self.refused = False

    @staticmethod
    def pack(frame: FromServer) -> bytes:
        return frames.encode(frame)

    def edit(self, doc: str, seq: int, update: bytes) -> Awaitable[None] | None:
        self.unanswered[doc] = seq
        return super().edit(doc, seq, update)

    def _send(self, frame: FromServer) -> None:
        match frame:
            case Failed():
                self.refused = True
            case Resync() | Rejected() | Closed() if frame.doc in self.unanswered:
                self.refused = True
                del self.unanswered[frame.doc]
            case Saved() if self.unanswered.get(frame.doc) == frame.seq:
                del self.unanswered[frame.doc]
        super()._send(frame)


def _decode(body: bytes) -> Request:
    try:
        return msgspec.msgpack.decode(body, type=Request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("invalid", f"Malformed request: {error}") from None


async def _take(steps: list[list[Raw]], session: _Session, link: _Buffer) -> bool:
    """Whether every step was taken and answered."""
    for step in steps:
        if session.refused:
            return False
        for frame in step:
            session.receive(bytes(frame))
        while (link.tasks or session.unanswered) and not (link.error or link.is_full):
            link.changed.clear()
            await link.changed.wait()
        if link.error:
            raise link.error
        if link.is_full:
            return False
        # A step that waits for nothing would otherwise keep the loop from everyone else.
        await asyncio.sleep(0)
    return True


async def exchange(engine: Engine, host: Host, person: Person, credential: str, body: bytes) -> bytes:
    request = _decode(body)
    if request.person != person.id:
        raise Refusal("signed_out", "This work belongs to someone else. Sign in as them to send it.")
    link, complete = _Buffer(), False
    session = _Session(engine, host, link, person, credential)
    try:
        session.begin()
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS):
                complete = await _take(request.steps, session, link)
    finally:
        session.end()
        for task in link.tasks:
            task.cancel()
    return frames.encode(Response(link.frames, complete))
