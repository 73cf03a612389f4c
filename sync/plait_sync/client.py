"""A device in Python: it reconnects by itself, and sends again whatever was not acknowledged.

    async with Client("ws://127.0.0.1:8420/sync", token) as client:
        await client.send({"type": "file.create", "file_id": file, "project_id": project, "path": "notes.md"})
        replica = await client.open(f"file:{file}")
        replica.text.append("Hello")

Its outbox is in memory, so leaving the block waits until that is saved.
"""

import asyncio
import random
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self
from uuid import uuid4

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from plait_sync import frames
from plait_sync.client_replica import Kept, Replica, Returned
from plait_sync.frames import OUTDATED, SIGNED_OUT, Call, FromDevice, FromServer, Person
from plait_sync.problems import Refusal

EXIT_SECONDS = 10
_MAX_RETRY_SECONDS = 10


class _Pending(NamedTuple):
    call: Call
    lane: str
    done: asyncio.Future[None]


class Client:
    def __init__(
        self, url: str, token: str, *, retry_seconds: float = 0.25, exit_seconds: float | None = EXIT_SECONDS
    ) -> None:
        """`exit_seconds` is how long leaving waits for the outbox. None drops it, for a caller that keeps its own."""
        self._exit_seconds = exit_seconds
        self.person: Person | None = None
        self.replicas: dict[str, Replica] = {}
        self.returned: list[Returned] = []
        """Edits that the server refused, each with the text as it was here."""
        self.trouble: str | None = None
        """Why the last connection failed, until the next one works."""
        self.listeners: list[Callable[[str | None], None]] = []
        """Called after each frame with its document, if it has one, and when a connection fails."""
        self._url, self._token, self._retry_seconds = url, token, retry_seconds
        self._pending: dict[str, _Pending] = {}
        self._lanes: dict[str, deque[_Pending]] = {}
        self._outgoing: asyncio.Queue[FromDevice] | None = None
        self._changed = asyncio.Event()
        self._ended: Refusal | None = None

    async def __aenter__(self) -> Self:
        self._running = asyncio.create_task(self._run())
        return self

    async def __aexit__(self, kind: type[BaseException] | None = None, *_: object) -> None:
        try:
            if kind is None:
                await self._finish()
            elif issubclass(kind, Exception | SystemExit):
                with suppress(Refusal):
                    await self._finish()
        finally:
            self._running.cancel()
            with suppress(asyncio.CancelledError):
                await self._running

    async def _finish(self) -> None:
        if self._exit_seconds is None:
            return
        try:
            await asyncio.wait_for(self.settled(), self._exit_seconds)
        except TimeoutError:
            unsaved = [f"edits of {doc}" for doc, replica in self.replicas.items() if not replica.is_saved]
            unsaved += [f"command {id}" for id in self._pending]
            raise Refusal(
                "unavailable",
                f"The server did not answer in {self._exit_seconds:g} s, so these may not be saved: "
                f"{', '.join(unsaved)}. Check them once it is back.",
            ) from None

    async def open(self, doc: str) -> Replica:
        """A replica, once it has the server's content."""
        self.follow({doc: None})
        replica = self.replicas[doc]
        await self.until(lambda: replica.cursor is not None or replica.problem is not None)
        if replica.problem:
            raise Refusal(replica.problem.code, replica.problem.message)
        return replica

    def follow(self, docs: Mapping[str, Kept | None]) -> None:
        """Puts documents in `replicas` without waiting. One that was kept starts from there."""
        new = [doc for doc in docs if doc not in self.replicas or self.replicas[doc].problem]
        for doc in new:
            self.replicas[doc] = Replica(doc, self._post, self._later, self.returned.append, docs[doc])
        self._subscribe([self.replicas[doc] for doc in new])

    def _subscribe(self, replicas: list[Replica]) -> None:
        for start in range(0, len(replicas), frames.MAX_BATCH):
            self._post(
                frames.Subscribe([each.interest() for each in replicas[start : start + frames.MAX_BATCH]])
            )

    def send(self, command: Mapping[str, Any], *, lane: str | None = "") -> asyncio.Future[None]:
        """Queues a command behind the others in its lane, or behind none. The future ends with the commit."""
        command = {"id": uuid4(), **command}
        id = str(command["id"])
        if id not in self._pending:
            call = Call(id, msgspec.json.encode(command).decode())
            if len(frames.encode(call)) > frames.MAX_FRAME_BYTES:
                raise Refusal("too_large", "The command is too large to send.")
            self._pending[id] = pending = _Pending(call, id if lane is None else lane, asyncio.Future())
            queue = self._lanes.setdefault(pending.lane, deque())
            queue.append(pending)
            if self._ended:
                self._settle(id, self._ended)
            elif len(queue) == 1:
                self._post(call)
            return pending.done
        return self._pending[id].done

    @property
    def is_online(self) -> bool:
        return self._outgoing is not None

    @property
    def ended(self) -> Refusal | None:
        """Why it has stopped for good."""
        return self._ended

    async def settled(self) -> None:
        """Waits until every command and edit is saved or refused."""
        await self.until(lambda: not self._pending and all(r.is_saved for r in self.replicas.values()))

    async def until(self, condition: Callable[[], object]) -> None:
        """Waits for a condition, which is tried after each frame."""
        while not condition():
            if self._ended:
                raise self._ended
            self._changed.clear()
            await self._changed.wait()

    def _post(self, frame: FromDevice) -> None:
        if self._outgoing is not None:
            self._outgoing.put_nowait(frame)

    def _tell(self, doc: str | None = None) -> None:
        self._changed.set()
        for listener in self.listeners:
            listener(doc)

    def _later(self, action: Callable[[], None]) -> None:
        def act() -> None:
            action()
            self._tell()

        asyncio.get_running_loop().call_later(self._retry_seconds, act)

    def _end(self, refusal: Refusal) -> None:
        self._ended = refusal
        for id in list(self._pending):
            self._settle(id, refusal)

    async def _run(self) -> None:
        pause = self._retry_seconds
        while self._ended is None:
            try:
                async with connect(
                    f"{self._url}?protocol={frames.PROTOCOL}",
                    additional_headers={"authorization": f"Bearer {self._token}"},
                    max_size=None,
                    close_timeout=1,
                ) as socket:
                    self._receive(frames.decode_from_server(await socket.recv(decode=False)))
                    pause, self.trouble = self._retry_seconds, None
                    await self._converse(socket)
            except ConnectionClosed as closed:
                self.trouble = "the connection was lost"
                if closed.rcvd and closed.rcvd.code in (SIGNED_OUT, OUTDATED):
                    signed_out = closed.rcvd.code == SIGNED_OUT
                    self._end(Refusal("signed_out" if signed_out else "invalid", closed.rcvd.reason))
            except InvalidURI as error:
                self._end(Refusal("invalid", str(error)))
            except InvalidStatus as error:
                self.trouble = str(error)
                # Once the address has worked, the same answer is more likely a proxy's, during a restart.
                if self.person is None and error.response.status_code in (403, 404):
                    self._end(Refusal("invalid", f"{self._url}: {error}. Check the address."))
            except (OSError, WebSocketException) as error:
                self.trouble = str(error) or "no answer"
            self._tell()
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, _MAX_RETRY_SECONDS)

    async def _converse(self, socket: ClientConnection) -> None:
        outgoing: asyncio.Queue[FromDevice] = asyncio.Queue()
        self._outgoing = outgoing

        async def write() -> None:
            with suppress(ConnectionClosed):
                while True:
                    await socket.send(frames.encode(await outgoing.get()))

        self._subscribe([replica for replica in self.replicas.values() if not replica.problem])
        for queue in self._lanes.values():
            self._post(queue[0].call)
        writing = asyncio.create_task(write())
        try:
            while True:
                self._receive(frames.decode_from_server(await socket.recv(decode=False)))
        finally:
            writing.cancel()
            self._outgoing = None
            for replica in self.replicas.values():
                replica.is_synced = False

    def _receive(self, frame: FromServer) -> None:
        match frame:
            case frames.Welcome():
                self.person = frame.person
            case frames.Done():
                self._settle(frame.id, None)
            case frames.Failed() if frame.problem.retry:
                if pending := self._pending.get(frame.id):
                    self._later(lambda: self._post(pending.call))
            case frames.Failed():
                self._settle(frame.id, Refusal(frame.problem.code, frame.problem.message))
            case frames.Pong():
                pass
            case _:
                self.replicas[frame.doc].receive(frame)
        self._tell(getattr(frame, "doc", None))

    def _settle(self, id: str, refusal: Refusal | None) -> None:
        pending = self._pending.pop(id, None)
        if pending is None:
            return
        queue = self._lanes[pending.lane]
        queue.remove(pending)
        if queue:
            self._post(queue[0].call)
        else:
            del self._lanes[pending.lane]
        if pending.done.cancelled():
            return
        if refusal:
            pending.done.set_exception(refusal)
        else:
            pending.done.set_result(None)
