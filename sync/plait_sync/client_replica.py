"""The Python client's copy of one document, and its edits that are not yet saved."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec
from pycrdt import Doc, TransactionEvent

from plait_sync import frames
from plait_sync.client_ids import new_doc
from plait_sync.frames import FromDevice, FromServer, Interest, Peer
from plait_sync.gate import MAX_UPDATE_BYTES
from plait_sync.problems import Problem
from plait_sync.text import SharedText
from plait_sync.updates import EMPTY_UPDATE


class Returned(NamedTuple):
    doc: str
    text: str
    problem: Problem
    state: bytes = b""
    """The whole document as its author saw it, for one that is not a text."""


class Kept(NamedTuple):
    """A document as a program stored it."""

    state: bytes
    cursor: str
    """Empty if the state may hold edits that the server lacks. They are then sent."""


class Replica:
    """Any change to `doc` is sent. `doc` is replaced after a reset or a refused edit."""

    doc: Doc[Any]

    def __init__(
        self,
        id: str,
        post: Callable[[FromDevice], None],
        later: Callable[[Callable[[], None]], None],
        give_back: Callable[[Returned], None],
        kept: Kept | None = None,
    ) -> None:
        self.id = id
        self.cursor: str | None = None
        self.is_synced = False
        self.writable = False
        self.problem: Problem | None = None
        self.peers: dict[int, Peer] = {}
        self._post, self._later, self._give_back = post, later, give_back
        self._unsaved: dict[int, bytes] = {}
        self._seq = 0
        self._receiving = False
        self._start_over(kept)

    @property
    def text(self) -> SharedText:
        return SharedText(self.doc)

    @property
    def is_saved(self) -> bool:
        return not self._unsaved

    def announce(self, state: dict[str, Any] | None) -> None:
        """Shows this replica to others for 30 s."""
        text = None if state is None else msgspec.json.encode(state).decode()
        self._post(frames.Announce(self.id, self.doc.client_id, text))

    def interest(self) -> Interest:
        self._asked = True
        return Interest(self.id, self.cursor, self.doc.get_state())

    def receive(self, frame: FromServer) -> None:
        match frame:
            case frames.Synced() if self._asked:
                self._synced(frame)
            case frames.Update() if self.is_synced:
                self._apply(self.doc.apply_update, frame.update)
                self.cursor = frame.cursor
            case frames.Saved():
                self._unsaved = {seq: update for seq, update in self._unsaved.items() if seq > frame.seq}
            case frames.Resync() if frame.seq in self._unsaved:
                self._resend([self.doc.get_update(frame.vector)])
            case frames.Rejected() if frame.seq in self._unsaved:
                if frame.problem.retry:
                    self._resubscribe()
                else:
                    self._refused(frame.problem)
                    self._resubscribe()
            case frames.Closed() if frame.problem.retry:
                self._resubscribe()
            case frames.Closed():
                self._refused(frame.problem)
                self.problem = frame.problem
            case frames.Access():
                self.writable = frame.writable
            case frames.Peers():
                self.peers |= {peer.client: peer for peer in frame.peers}
                self.peers = {client: peer for client, peer in self.peers.items() if peer.state is not None}

    def _synced(self, frame: frames.Synced) -> None:
        was_known = self.cursor is not None
        if frame.reset:
            self._start_over()
        if frame.update:
            is_text = frame.vector and str(self.text)
            self._apply(self.text.catch_up if is_text else self.doc.apply_update, frame.update)
        self.cursor, self.writable, self.is_synced, self.peers = frame.cursor, frame.writable, True, {}
        if frame.vector and was_known:
            self._resend([self.doc.get_update(frame.vector)])
        else:
            self._resend(list(self._unsaved.values()))

    def _apply(self, apply: Callable[[bytes], None], update: bytes) -> None:
        self._receiving = True
        try:
            apply(update)
        finally:
            self._receiving = False

    def _edited(self, event: TransactionEvent) -> None:
        if not self._receiving and event.update != EMPTY_UPDATE:
            self._send(event.update)

    def _send(self, update: bytes) -> None:
        self._seq += 1
        self._unsaved[self._seq] = update
        # Refusals come later, as the document cannot be read from inside its own observer.
        if self.problem:
            self._later(partial(self._refused, self.problem))
        elif len(update) > MAX_UPDATE_BYTES:
            self.is_synced = False
            problem = Problem("too_large", "The edit is over 8 MB.", retry=False)
            rejection = frames.Rejected(self.id, self._seq, problem)
            self._later(lambda: self.receive(rejection))
        elif self.is_synced:
            self._post(frames.Edit(self.id, self._seq, update))

    def _resend(self, updates: list[bytes]) -> None:
        """New numbers keep a late acknowledgement from covering an edit that was not stored."""
        self._unsaved = {}
        for update in updates:
            self._send(update)

    def _resubscribe(self) -> None:
        self.is_synced = False
        self._resend(list(self._unsaved.values()))
        self._later(lambda: self._post(frames.Subscribe([self.interest()])))

    def _refused(self, problem: Problem) -> None:
        if self._unsaved:
            self._give_back(Returned(self.id, str(self.text), problem, self.doc.get_update()))
        self._unsaved, self.is_synced = {}, False
        self._start_over()

    def _start_over(self, kept: Kept | None = None) -> None:
        self.doc, self.cursor = (new_doc(kept.state), kept.cursor) if kept else (new_doc(), None)
        # An answer that is on its way holds only what the old document lacked.
        self._asked = False
        self.doc.observe(self._edited)
