"""A session that speaks the y-websocket protocol for one document, so that any Yjs editor can join."""

from collections.abc import Awaitable
from typing import Any

import msgspec

from plait_sync.frames import MAX_PRESENCE_CHARACTERS, REFUSED, TRY_LATER, Interest, Peer, Synced
from plait_sync.problems import Problem, Refusal
from plait_sync.session import Session
from plait_sync.updates import EMPTY_UPDATE, read_varbytes, read_varint, varint, write_varbytes
from plait_sync.wire import binary_frame

_STEP_1, _STEP_2, _UPDATE = b"\0\0", b"\0\1", b"\0\2"
_AWARENESS, _QUERY_AWARENESS = b"\1", b"\3"
_MAX_AWARENESS_ENTRIES = 2000

_state: msgspec.json.Decoder[dict[str, Any] | None] = msgspec.json.Decoder(dict[str, Any] | None)


def _message(kind: bytes, body: bytes) -> bytes:
    return binary_frame(b"%b%b%b" % (kind, varint(len(body)), body))


def _named(peer: Peer) -> bytes:
    if peer.state is None:
        return b"null"
    state = _state.decode(peer.state) or {}
    user = state.get("user")
    state["user"] = {**(user if isinstance(user, dict) else {}), "name": peer.person.name}
    return msgspec.json.encode(state)


class StockSession(Session):
    def __init__(self, doc: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._doc = doc
        self._asked = False

    def begin(self) -> None:
        """The editor speaks first, with its state vector."""

    def receive(self, data: bytes) -> None:
        if data.startswith((_UPDATE, _STEP_2)):
            self.in_order(self._edit, read_varbytes(data, 2)[0])
        elif data.startswith(_STEP_1):
            self._asked = True
            self.in_order(self.subscribe, [Interest(self._doc, None, read_varbytes(data, 2)[0])])
        elif data.startswith(_AWARENESS):
            self.in_order(self._announce, read_varbytes(data, 1)[0])
        elif data.startswith(_QUERY_AWARENESS):
            self.in_order(self._list_peers)

    def _edit(self, update: bytes) -> Awaitable[None] | None:
        if self._doc in self.subscriptions:
            return self.edit(self._doc, 0, update)
        return self._join_and_edit(update)

    async def _join_and_edit(self, update: bytes) -> None:
        await self.subscribe([Interest(self._doc)])
        if (waiting := self.edit(self._doc, 0, update)) is not None:
            await waiting

    def _announce(self, data: bytes) -> None:
        count, at = read_varint(data, 0)
        if count > _MAX_AWARENESS_ENTRIES:
            raise Refusal("too_large", f"An awareness message holds up to {_MAX_AWARENESS_ENTRIES} clients.")
        for _ in range(count):
            client, at = read_varint(data, at)
            clock, at = read_varint(data, at)
            text, at = read_varbytes(data, at)
            if self._doc in self.subscriptions and len(text) <= MAX_PRESENCE_CHARACTERS:
                self.announce(self._doc, client, None if text == b"null" else text, clock)

    def _list_peers(self) -> None:
        if self._doc in self.subscriptions:
            self.write(self.frame_peers(self._doc, self.engine.presence.peers(self._doc, self.person)))

    def synced(self, frame: Synced) -> None:
        self.write(_message(_STEP_2 if self._asked else _UPDATE, frame.update or EMPTY_UPDATE))
        self.write(_message(_STEP_1, frame.vector or b"\0"))

    def saved(self, doc: str, seq: int) -> None:
        """This protocol has no acknowledgement."""

    def resync(self, doc: str, seq: int, vector: bytes) -> None:
        self.write(_message(_STEP_1, vector))

    def rejected(self, doc: str, seq: int, problem: Problem) -> None:
        self.closed(doc, problem)

    def closed(self, doc: str, problem: Problem) -> None:
        self.link.close(TRY_LATER if problem.retry else REFUSED, problem.message)

    def access(self, doc: str, writable: bool) -> None:
        """An editor learns that it may not write when it tries."""

    @staticmethod
    def frame_update(doc: str, cursor: str, update: bytes) -> bytes:
        return _message(_UPDATE, update)

    @staticmethod
    def frame_peers(doc: str, peers: list[Peer]) -> bytes:
        body = bytearray()
        body += varint(len(peers))
        for peer in peers:
            body += varint(peer.client)
            body += varint(peer.clock)
            write_varbytes(body, _named(peer))
        return _message(_AWARENESS, bytes(body))
