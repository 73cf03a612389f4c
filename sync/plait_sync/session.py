"""What every socket does, whichever protocol it speaks: subscriptions, rights and edits, in order."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import Any, NamedTuple, Protocol

import msgspec

from plait_sync import edits, log, rewinds
from plait_sync.client_ids import new_doc
from plait_sync.engine import Engine
from plait_sync.frames import SIGNED_OUT, Interest, Peer, Person, Synced
from plait_sync.hub import State, in_thread_if_large
from plait_sync.intake import Intake
from plait_sync.log import Head
from plait_sync.problems import Problem, Refusal, not_found
from plait_sync.room import Room
from plait_sync.updates import decode_vector, encode_vector

MAX_DOCUMENTS = 5000
MAX_PRESENCE_CONTAINERS = 200


class Grant(NamedTuple):
    device_written: bool
    writable: bool
    maps: tuple[str, ...] = ()
    """The root maps of strings that devices write. Without any, they write one text."""


class Host(Protocol):
    """What the engine needs from the product."""

    def credential(self, headers: Mapping[str, str], token: str | None) -> str:
        """The secret that a request signs in with. Refuses one from another site."""

    async def identify(self, credential: str) -> Person | None: ...

    async def grants(self, person: Person, docs: list[str]) -> dict[str, Grant]:
        """Leaves out the documents that the person may not read."""

    async def execute(self, person: Person, command: str) -> object: ...


class Link(Protocol):
    """The socket, as a session sees it."""

    def write(self, frame: bytes) -> None: ...
    def close(self, code: int, reason: str) -> None: ...
    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...
    def throttle(self, paused: bool) -> None: ...
    def read_with(self, intake: Intake) -> None: ...
    async def drained(self) -> None: ...


class Subscription:
    __slots__ = ("grant", "room")

    def __init__(self, room: Room, grant: Grant) -> None:
        self.room = room
        self.grant = grant


class Session(ABC):
    def __init__(self, engine: Engine, host: Host, link: Link, person: Person, credential: str) -> None:
        self.engine, self.host, self.link, self.person = engine, host, link, person
        self.write: Callable[[bytes], None] = link.write
        self.subscriptions: dict[str, Subscription] = {}
        self._credential = credential
        self._backlog: deque[Callable[[], Awaitable[None] | None]] | None = None
        self._rechecks = 0
        engine.rights_watchers.setdefault(person.id, set()).add(self.recheck)

    @abstractmethod
    def begin(self) -> None: ...
    @abstractmethod
    def receive(self, data: bytes) -> None: ...
    @abstractmethod
    def synced(self, frame: Synced) -> None: ...
    @abstractmethod
    def saved(self, doc: str, seq: int) -> None: ...
    @abstractmethod
    def resync(self, doc: str, seq: int, vector: bytes) -> None: ...
    @abstractmethod
    def rejected(self, doc: str, seq: int, problem: Problem) -> None: ...
    @abstractmethod
    def closed(self, doc: str, problem: Problem) -> None: ...
    @abstractmethod
    def access(self, doc: str, writable: bool) -> None: ...
    @staticmethod
    @abstractmethod
    def frame_update(doc: str, cursor: str, update: bytes) -> bytes: ...
    @staticmethod
    @abstractmethod
    def frame_peers(doc: str, peers: list[Peer]) -> bytes: ...

    def end(self) -> None:
        for doc in list(self.subscriptions):
            self.unsubscribe(doc)
        watchers = self.engine.rights_watchers[self.person.id]
        watchers.remove(self.recheck)
        if not watchers:
            del self.engine.rights_watchers[self.person.id]

    def in_order(self, step: Callable[..., Awaitable[None] | None], *arguments: Any) -> None:
        """Takes a step at once unless an earlier one is still waiting. Most never wait, and need no task."""
        if self._backlog is not None:
            self._backlog.append(partial(step, *arguments))
            self.link.throttle(True)
        elif (waiting := step(*arguments)) is not None:
            self._backlog = deque()
            self.link.spawn(self._work_off(waiting, self._backlog))

    async def _work_off(
        self, first: Awaitable[None], backlog: deque[Callable[[], Awaitable[None] | None]]
    ) -> None:
        await first
        while backlog:
            if (waiting := backlog.popleft()()) is not None:
                await waiting
        self._backlog = None
        self.link.throttle(False)

    async def subscribe(self, interests: list[Interest]) -> None:
        waiting, checked_at = deque(interests), None
        while waiting:
            await self.link.drained()
            if checked_at != self._rechecks:
                checked_at = self._rechecks
                readable = await self._look_up([interest.doc for interest in waiting])
                continue
            doc = waiting[0].doc
            try:
                if doc not in readable:
                    raise await rewinds.absence(self.engine.pool, waiting[0].cursor)
                if not await self._join(waiting[0], *readable[doc]):
                    continue
            except Refusal as refusal:
                self.expel(doc, refusal.problem)
            waiting.popleft()

    async def _look_up(self, docs: list[str]) -> dict[str, tuple[Grant, Head]]:
        grants = await self.host.grants(self.person, docs)
        heads = await log.heads(self.engine.pool, grants)
        if unborn := [doc for doc, grant in grants.items() if grant.device_written and doc not in heads]:
            await log.create(self.engine.pool, unborn)
            heads |= await log.heads(self.engine.pool, unborn)
        return {doc: (grants[doc], head) for doc, head in heads.items()}

    async def _join(self, interest: Interest, grant: Grant, head: Head) -> bool:
        """False if the person's rights changed meanwhile, so that the grant may be void."""
        checked_at = self._rechecks
        hub, doc = self.engine.hub, interest.doc
        if doc not in self.subscriptions and len(self.subscriptions) >= MAX_DOCUMENTS:
            raise Refusal("too_large", f"One connection can hold {MAX_DOCUMENTS:,} documents.", retry=True)
        room = hub.hold(doc, head)
        try:
            await hub.catch_up(room, head)
            with room.witness() as missed:
                if interest.cursor == room.head.cursor:
                    frame = Synced(doc, room.head.cursor, grant.writable)
                else:
                    frame = await _difference(interest, grant, await hub.state(room))
            if checked_at != self._rechecks:
                return False
            if not hub.is_open(room):
                raise Refusal("conflict", "The document changed while it was opening.", retry=True)
            if doc not in self.subscriptions:
                hub.hold(doc, head).enter(self)
            self.subscriptions[doc] = Subscription(room, grant)
        finally:
            hub.release(room)
        self.synced(frame)
        for cursor, update in missed:
            self.write(self.frame_update(doc, cursor, update))
        if peers := self.engine.presence.peers(doc, self.person):
            self.write(self.frame_peers(doc, peers))
        return True

    def unsubscribe(self, doc: str) -> None:
        if subscription := self.subscriptions.pop(doc, None):
            self.engine.presence.leave(doc, self)
            subscription.room.leave(self)
            self.engine.hub.release(subscription.room)

    def expel(self, doc: str, problem: Problem) -> None:
        self.unsubscribe(doc)
        self.closed(doc, problem)

    def edit(self, doc: str, seq: int, update: bytes) -> Awaitable[None] | None:
        try:
            subscription = self.subscriptions.get(doc)
            if subscription is None:
                raise Refusal("conflict", "Subscribe to a document before editing it.", retry=True)
            room, grant = subscription.room, subscription.grant
            if not grant.device_written:
                raise Refusal("forbidden", "Only the server writes this document. Send a command instead.")
            committer = self.engine.committer
            self.link.read_with(committer.intake)
            edit = (committer, room, self, seq, update, grant.writable)
            if not edits.submit(*edit):
                return asyncio.shield(self._edit_slowly(doc, seq, edits.submit_slowly(*edit, grant.maps)))
        except Refusal as refusal:
            self.rejected(doc, seq, refusal.problem)
        return None

    async def _edit_slowly(self, doc: str, seq: int, submitting: Awaitable[None]) -> None:
        try:
            await submitting
        except Refusal as refusal:
            self.rejected(doc, seq, refusal.problem)

    def announce(self, doc: str, client: int, state: str | bytes | None, clock: int | None = None) -> None:
        text = None
        if state is not None:
            try:
                text = msgspec.json.encode(msgspec.json.decode(state, type=dict[str, Any])).decode()
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                raise Refusal("invalid", "A presence state must be a JSON object.") from None
            if text.count("{") + text.count("[") > MAX_PRESENCE_CONTAINERS:
                raise Refusal("too_large", "A presence state is nested too deeply.")
        self.engine.presence.announce(doc, self, self.person, client, text, clock)

    def recheck(self) -> asyncio.Task[None]:
        self._rechecks += 1
        return self.link.spawn(self._recheck())

    async def _recheck(self) -> None:
        if await self.host.identify(self._credential) is None:
            self.link.close(SIGNED_OUT, "This device was signed out.")
            return
        docs = list(self.subscriptions)
        grants = await self.host.grants(self.person, docs)
        for doc in docs:
            subscription = self.subscriptions.get(doc)
            if subscription is None:
                continue
            if doc not in grants:
                self.expel(doc, not_found().problem)
            elif grants[doc] != subscription.grant:
                subscription.grant = grants[doc]
                self.access(doc, grants[doc].writable)


async def _difference(interest: Interest, grant: Grant, state: State) -> Synced:
    theirs = decode_vector(interest.vector) if interest.vector else {}
    reset = False
    if not grant.device_written:
        # A device can be ahead of the only writer just after a restore.
        ours = decode_vector(state.vector)
        ahead = any(clock > ours.get(client, 0) for client, clock in theirs.items())
        reset = ahead or (interest.cursor is not None and not state.head.shares_epoch(interest.cursor))
    update = state.update
    if theirs and not reset:
        update = await in_thread_if_large(len(update), _beyond, update, encode_vector(theirs))
    vector = state.vector if grant.device_written else None
    return Synced(interest.doc, state.head.cursor, grant.writable, update, vector, reset)


def _beyond(state: bytes, vector: bytes) -> bytes:
    return new_doc(state).get_update(vector)
