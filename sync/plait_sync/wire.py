"""One WebSocket, on `websockets`' sans-I/O protocol. Uvicorn hands it the transport at the upgrade."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol

import structlog
from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.speedups import apply_mask

from plait_sync.database import UNAVAILABLE
from plait_sync.frames import MALFORMED, MAX_FRAME_BYTES, RESTARTING, TRY_LATER
from plait_sync.intake import Intake
from plait_sync.problems import Refusal
from plait_sync.session import Session

MAX_UNSENT_BYTES = 16 * 2**20
_FLUSH_BYTES = _READ_BYTES = 16 * 2**10
_CLOSE_SECONDS = 2
_WHOLE_BINARY, _MASKED = 0x82, 0x80

logger = structlog.get_logger()


def binary_frame(payload: bytes) -> bytes:
    """A frame from a server is not masked, so the same bytes serve every socket."""
    if len(payload) < 126:
        return b"%c%c%b" % (_WHOLE_BINARY, len(payload), payload)
    if len(payload) < 2**16:
        return b"%c\x7e%b%b" % (_WHOLE_BINARY, len(payload).to_bytes(2), payload)
    return Frame(Opcode.BINARY, payload).serialize(mask=False)


def _frame_sizes(data: bytes, at: int) -> tuple[int, int] | None:
    """Where the mask of the frame at `at` starts and where the frame ends, once its length has come."""
    mask = at + 2
    if mask > len(data):
        return None
    length = data[at + 1] & 0x7F
    if length > 125:
        mask += 2 if length == 126 else 8
        if mask > len(data):
            return None
        length = int.from_bytes(data[at + 2 : mask])
    return mask, mask + 4 + length


class Door(Protocol):
    sockets: set["Socket"]

    async def admit(self, socket: "Socket", request: Request) -> None: ...
    def flush_soon(self, socket: "Socket") -> None: ...


class Socket(asyncio.Protocol):
    __slots__ = (
        *("_blocked", "_descriptor", "_door", "_fragments", "_header", "_intake", "_owed", "_protocol"),
        *("_session", "_tasks", "_throttled", "_transport", "_unsent", "_unsent_limit", "silent_rounds"),
    )
    _transport: asyncio.Transport

    def __init__(self, door: Door) -> None:
        self.silent_rounds = 0
        self._door = door
        self._protocol = ServerProtocol(max_size=MAX_FRAME_BYTES)
        self._session: Session | None = None
        self._fragments: bytearray | None = None
        self._header = b""
        self._owed = 0
        """The bytes of the present frame that `websockets` has yet to be given."""
        self._unsent = b""
        self._tasks: set[asyncio.Task[None]] = set()
        self._blocked: asyncio.Event | None = None
        self._unsent_limit = MAX_UNSENT_BYTES
        self._throttled = False
        self._intake: Intake | None = None
        self._descriptor = -1

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._door.sockets.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._door.sockets.discard(self)
        self._end()

    def data_received(self, data: bytes) -> None:
        """Unmasks binary messages that arrive whole, as nearly all do. `websockets` reads any other frame."""
        self.silent_rounds = 0
        data, self._header, at = self._header + data, b"", 0
        while at < len(data):
            if self._session is None:
                self._parse(data[at:])
                return
            if self._owed:
                piece = data[at : at + self._owed]
                self._owed, at = self._owed - len(piece), at + len(piece)
                self._parse(piece)
            elif (sizes := _frame_sizes(data, at)) is None:
                self._header = data[at:]
                return
            else:
                mask, end = sizes
                is_plain = data[at] == _WHOLE_BINARY and data[at + 1] & _MASKED and self._fragments is None
                if is_plain and end <= len(data):
                    at = end
                    try:
                        self._session.receive(apply_mask(data[mask + 4 : end], data[mask : mask + 4]))
                    except Exception as error:
                        self._fail(error)
                else:
                    self._owed = end - at

    def _parse(self, data: bytes) -> None:
        self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if isinstance(event, Request):
                self.spawn(self._door.admit(self, event))
            elif isinstance(event, Frame) and self._session is not None:
                try:
                    self._receive(self._session, event)
                except Exception as error:
                    self._fail(error)
        self._send_control()

    def _receive(self, session: Session, frame: Frame) -> None:
        if frame.opcode is Opcode.BINARY and frame.fin:
            session.receive(bytes(frame.data))
        elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
            self._fragments = self._fragments or bytearray()
            self._fragments += frame.data
            if frame.fin:
                data, self._fragments = bytes(self._fragments), None
                session.receive(data)
        elif frame.opcode is Opcode.TEXT:
            raise Refusal("invalid", "Frames must be binary.")

    def accept(self, request: Request, session: Callable[[], Session] | tuple[int, str]) -> None:
        """Completes the handshake, then starts a session or closes with a code that a browser can read."""
        self._protocol.send_response(self._protocol.accept(request))
        self._send_control()
        if isinstance(session, tuple):
            self.close(*session)
        elif self._protocol.state is State.OPEN:
            self._session = session()
            self._session.begin()

    def reject(self, status: int, reason: str) -> None:
        self._protocol.send_response(self._protocol.reject(status, reason + "\n"))
        self._send_control()

    def write(self, frame: bytes) -> None:
        """Frames written in one pass of the event loop share one system call."""
        if not self._unsent:
            self._door.flush_soon(self)
        self._unsent += frame
        if len(self._unsent) > _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        unsent, self._unsent = self._unsent, b""
        if not unsent or self._session is None or self._transport.is_closing():
            return
        if self._blocked and self._transport.get_write_buffer_size() > self._unsent_limit:
            self._transport.abort()
        else:
            self._transport.write(unsent)

    def _send_control(self) -> None:
        for data in self._protocol.data_to_send():
            if self._transport.is_closing():
                return
            if not data:
                # Closing with input unread would reset the connection, and lose the close code.
                with suppress(OSError):
                    self._transport.write_eof()
                self._hang_up_soon()
            elif self._transport.get_write_buffer_size() > self._unsent_limit:
                self._transport.abort()
            else:
                self._transport.write(data)

    def ping(self) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_ping(b"")
            self._send_control()

    def close(self, code: int, reason: str) -> None:
        if self._protocol.state is State.OPEN:
            self.flush()
            # A close frame's reason has at most 123 bytes.
            self._protocol.send_close(code, reason.encode()[:123].decode(errors="ignore"))
            self._send_control()
            self._hang_up_soon()
        elif self._protocol.state is State.CONNECTING and not self._protocol.eof_sent:
            self.reject(503, reason)

    def abort(self) -> None:
        self._transport.abort()

    def shutdown(self) -> None:
        self.close(RESTARTING, "The server is restarting.")

    def _hang_up_soon(self) -> None:
        self._end()
        self.throttle(False)
        asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self.abort)

    def _end(self) -> None:
        self.listen()
        session, self._session = self._session, None
        if session is not None:
            session.end()
        for task in self._tasks:
            task.cancel()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs work that ends with the socket, and whose failure ends the socket."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, Refusal):
            self.close(MALFORMED, error.message)
            return
        if not isinstance(error, UNAVAILABLE):
            logger.error("A socket failed", exc_info=error)
        self.close(TRY_LATER, "The server cannot serve this socket right now.")

    def throttle(self, paused: bool) -> None:
        self.listen()
        if paused != self._throttled and not self._transport.is_closing():
            self._throttled = paused
            if paused:
                self._transport.pause_reading()
            else:
                self._transport.resume_reading()

    def read_with(self, intake: Intake) -> None:
        if (
            self._intake is None
            and intake.is_open
            and not self._throttled
            and not self._transport.is_closing()
        ):
            self._intake, self._descriptor = intake, self._transport.get_extra_info("socket").fileno()
            self._transport.pause_reading()
            intake.add(self._descriptor, self)

    def read(self) -> None:
        data = b""
        # A closing transport's descriptor may already be another socket's.
        if not self._transport.is_closing():
            try:
                data = os.read(self._descriptor, _READ_BYTES)
            except BlockingIOError:
                return
            except OSError:
                self.abort()
        if data:
            self.data_received(data)
        # The end of the stream, or a flood, is the transport's to deal with.
        if len(data) in (0, _READ_BYTES):
            self.listen()

    def listen(self) -> None:
        if self._intake:
            self._intake.remove(self._descriptor)
            self._intake = None
            if not self._transport.is_closing():
                self._transport.resume_reading()

    def pause_writing(self) -> None:
        self._blocked = asyncio.Event()
        # The write that filled the socket is not counted, or a larger document could never be opened.
        self._unsent_limit = self._transport.get_write_buffer_size() + MAX_UNSENT_BYTES

    def resume_writing(self) -> None:
        self.silent_rounds = 0
        if self._blocked:
            self._blocked.set()
            self._blocked = None

    async def drained(self) -> None:
        if self._blocked:
            await self._blocked.wait()
