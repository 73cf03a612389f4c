"""A session that speaks the native protocol of sync/SPEC.md."""

import time

import structlog

from plait_sync import frames
from plait_sync.database import UNAVAILABLE
from plait_sync.frames import Announce, Call, Edit, FromServer, Peer, Ping, Subscribe, Synced, Unsubscribe
from plait_sync.problems import Problem, Refusal, unavailable
from plait_sync.session import Session
from plait_sync.wire import binary_frame

MAX_CALLS = 64
MAX_CALL_BYTES = 16 * 2**20

logger = structlog.get_logger()


class NativeSession(Session):
    _calls = 0
    _call_bytes = 0

    @staticmethod
    def pack(frame: FromServer) -> bytes:
        """A frame as the link carries it."""
        return binary_frame(frames.encode(frame))

    def begin(self) -> None:
        self._send(frames.Welcome(self.person, time.time()))

    def receive(self, data: bytes) -> None:
        match frame := frames.decode_from_device(data):
            case Edit():
                self.in_order(self.edit, frame.doc, frame.seq, frame.update)
            case Announce():
                self.in_order(self._announce, frame)
            case Subscribe():
                self.in_order(self.subscribe, frame.docs)
            case Unsubscribe():
                for doc in frame.docs:
                    self.in_order(self.unsubscribe, doc)
            case Call():
                self._call(frame)
            case Ping():
                self._send(frames.Pong(time.time()))

    def _announce(self, frame: Announce) -> None:
        if frame.doc in self.subscriptions:
            self.announce(frame.doc, frame.client, frame.state)

    def _call(self, call: Call) -> None:
        if self._calls >= MAX_CALLS or self._call_bytes > MAX_CALL_BYTES:
            self._send(frames.Failed(call.id, Problem("too_fast", "Too many commands at once.", retry=True)))
            return
        self._calls += 1
        self._call_bytes += len(call.command)
        self.link.spawn(self._execute(call))

    async def _execute(self, call: Call) -> None:
        try:
            await self.host.execute(self.person, call.command)
            self._send(frames.Done(call.id))
        except Refusal as refusal:
            self._send(frames.Failed(call.id, refusal.problem))
        except UNAVAILABLE:
            self._send(frames.Failed(call.id, unavailable().problem))
        except Exception:
            # Retrying would hold up everything behind it in the outbox, so it goes back to its author.
            logger.exception("A command failed")
            problem = Problem("unavailable", "The server hit a fault; its log has the details.", retry=False)
            self._send(frames.Failed(call.id, problem))
        finally:
            self._calls -= 1
            self._call_bytes -= len(call.command)

    def _send(self, frame: FromServer) -> None:
        self.write(self.pack(frame))

    def synced(self, frame: Synced) -> None:
        self._send(frame)

    def saved(self, doc: str, seq: int) -> None:
        self._send(frames.Saved(doc, seq))

    def resync(self, doc: str, seq: int, vector: bytes) -> None:
        self._send(frames.Resync(doc, seq, vector))

    def rejected(self, doc: str, seq: int, problem: Problem) -> None:
        self._send(frames.Rejected(doc, seq, problem))

    def closed(self, doc: str, problem: Problem) -> None:
        self._send(frames.Closed(doc, problem))

    def access(self, doc: str, writable: bool) -> None:
        self._send(frames.Access(doc, writable))

    @classmethod
    def frame_update(cls, doc: str, cursor: str, update: bytes) -> bytes:
        return cls.pack(frames.Update(doc, cursor, update))

    @classmethod
    def frame_peers(cls, doc: str, peers: list[Peer]) -> bytes:
        return cls.pack(frames.Peers(doc, peers))
