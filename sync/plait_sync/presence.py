"""Who is in each document. It lives in memory, and changes go out in batches."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from plait_sync.bus import Bus, News
from plait_sync.database import UNAVAILABLE
from plait_sync.frames import Peer, Person
from plait_sync.hub import Hub

LIFETIME = 30
# A seat that was left stays reserved, or a stock editor's late echo of it would take it.
RESERVED = 5
WINDOW = 0.04
# Each change goes to everyone, so the cost grows with the square of the crowd. A crowd is shown less often.
WINDOW_PER_CHANGE = 0.002
MAX_WINDOW = 0.2
MAX_CLIENTS = 16


def _window(changes: int) -> float:
    return min(MAX_WINDOW, max(WINDOW, changes * WINDOW_PER_CHANGE))


class _Seat(NamedTuple):
    peer: Peer
    owner: object
    expires: float


class Presence:
    def __init__(self, hub: Hub, bus: Bus) -> None:
        self._hub = hub
        self._bus = bus
        self._seats: dict[str, dict[int, _Seat]] = {}
        self._changed: dict[str, dict[int, Peer]] = {}
        self._unpublished: dict[tuple[str, int], Peer] = {}
        self._wake = asyncio.Event()
        self._publish = asyncio.Event()

    def peers(self, doc: str, asker: Person) -> list[Peer]:
        """With the seats that the asker has just left: a stock editor that hears of its own takes it again."""
        peers = (seat.peer for seat in self._seats.get(doc, {}).values())
        return [peer for peer in peers if peer.state is not None or peer.person == asker]

    def here(self, prefix: str) -> set[tuple[str, str]]:
        """Who is present through this node's sockets, and where, among the documents with this prefix."""
        return {
            (seat.peer.person.id, doc)
            for doc, seats in self._seats.items()
            if doc.startswith(prefix)
            for seat in seats.values()
            if seat.owner is not None and seat.peer.state is not None
        }

    def announce(
        self,
        doc: str,
        owner: object,
        person: Person,
        client: int,
        state: str | None,
        clock: int | None = None,
    ) -> None:
        """Stock editors bring their own clock, and repeat other people's states under it."""
        seats = self._seats.get(doc, {})
        seat = seats.get(client)
        if clock is None:
            clock = max(int(time.time() * 1000), seat.peer.clock + 1 if seat else 0)
        if seat is None:
            if state is None or sum(seat.owner is owner for seat in seats.values()) >= MAX_CLIENTS:
                return
        elif seat.peer.person != person or (seat.owner is not owner and clock <= seat.peer.clock):
            return
        self._set(doc, Peer(client, person, clock, state), owner)

    def heard(self, doc: str, peer: Peer) -> None:
        """Takes in a change from another node."""
        if doc not in self._hub.rooms:
            return
        seats = self._seats.get(doc, {})
        seat = seats.get(peer.client)
        # A device that moves to another node can be heard arriving there before it is heard leaving.
        if seat is not None and (seat.peer.person != peer.person or peer.clock < seat.peer.clock):
            return
        if peer.state is not None and (seat is None or seat.peer.state is None):
            # The newcomer's node may have had no reader of the document, and then knows of nobody in it.
            for client, ours in seats.items():
                if ours.owner is not None and ours.peer.state is not None and client != peer.client:
                    self._unpublished[doc, client] = ours.peer
                    self._publish.set()
        self._set(doc, peer, None)

    def leave(self, doc: str, owner: object) -> None:
        for seat in list(self._seats.get(doc, {}).values()):
            if seat.owner is owner and seat.peer.state is not None:
                self._set(doc, replace(seat.peer, state=None), owner)

    def expire(self) -> None:
        now = time.monotonic()
        for doc, seats in list(self._seats.items()):
            for seat in [seat for seat in seats.values() if seat.expires < now]:
                if seat.peer.state is None:
                    del seats[seat.peer.client]
                else:
                    self._set(doc, replace(seat.peer, state=None), None)
            if not seats:
                del self._seats[doc]

    def _set(self, doc: str, peer: Peer, owner: object) -> None:
        expires = time.monotonic() + (RESERVED if peer.state is None else LIFETIME)
        self._seats.setdefault(doc, {})[peer.client] = _Seat(peer, owner, expires)
        self._changed.setdefault(doc, {})[peer.client] = peer
        self._wake.set()
        if owner is not None:
            self._unpublished[doc, peer.client] = peer
            self._publish.set()

    async def show(self) -> None:
        resting: dict[str, float] = {}
        while True:
            await self._wake.wait()
            now = time.monotonic()
            resting = {doc: until for doc, until in resting.items() if until > now}
            for doc in self._changed.keys() - resting.keys():
                peers = self._changed.pop(doc)
                # The loop's own pause is the first part of the window.
                resting[doc] = now + _window(len(peers)) - WINDOW
                if room := self._hub.rooms.get(doc):
                    room.show(list(peers.values()))
            if not self._changed:
                self._wake.clear()
            await asyncio.sleep(WINDOW)

    async def publish(self) -> None:
        while True:
            await self._publish.wait()
            self._publish.clear()
            peers, self._unpublished = self._unpublished, {}
            if not self._bus.is_alone:
                with suppress(*UNAVAILABLE):
                    await self._bus.send([News([doc], peer) for (doc, _), peer in peers.items()])
            await asyncio.sleep(2 * _window(len(peers)))
