"""Seeded sessions on a document of maps: honest ones, and updates that no library would write."""

from plait_sync.map_gate import MapOutline
from tests.gate import forge
from tests.gate.peers import PycrdtPeer, YjsPeer, random_text
from tests.gate.sessions import Server, maps_in, play

ROOTS = ("rows", "cells")
KEYS = ("a", "b", "ключ😀")


def new_outline():
    return MapOutline(ROOTS)


def honest_session(rng, yjs, steps):
    """Returns the server, and the maps that the peers end on."""
    clients = rng.sample(range(100) if rng.random() < 0.5 else range(2**32), 3)
    peers = [YjsPeer(yjs, clients[0], "one"), YjsPeer(yjs, clients[1], "two"), PycrdtPeer(clients[2])]
    server = Server(new_outline)

    def edits_of(peer):
        root, key = rng.choice(ROOTS), rng.choice(KEYS)
        for _ in range(rng.choice([1, 1, 3])):
            yield peer.set(root, key, None if rng.random() < 0.2 else random_text(rng))

    play(rng, yjs, server, peers, steps, edits_of)
    assert peers[0].maps() == peers[1].maps() == maps_in(peers[2].doc)
    return server, peers[0].maps()


def forged(rng, clocks):
    """A well-framed update whose ids are near the document's, but chosen with no regard for sense."""
    clocks = dict(clocks)
    authors = {rng.choice([*clocks, rng.randrange(100), 2**53 - 1]) for _ in range(rng.randint(0, 3))}
    sections = {id: [id, max(0, clocks.get(id, 0) + rng.choice([0] * 9 + [-3, -1, 1]))] for id in authors}
    clocks.update(sections.values())

    def some_id():
        client = rng.choice([*clocks] or [1])
        return client, rng.randint(0, clocks.get(client, 0))

    for author in [*authors, *(rng.choice([*authors]) for _ in authors if rng.random() < 0.4)]:
        length, roll = rng.choice([1, 1, 1, 2, 4]), rng.random()
        values = [f"{random_text(rng)}{rng.random()}" for _ in range(length)] if roll < 0.8 else length
        origin = some_id() if rng.random() < 0.8 else None
        struct = forge.entry(values, origin, root=rng.choice(ROOTS), key=rng.choice(KEYS))
        if roll > 0.96:
            struct = rng.choice([forge.skip(length), forge.collected(length), forge.item("text", some_id())])
        sections[author].append(struct)
        clocks[author] += length
    deleted = [
        (id, (clock, rng.randrange(3))) for id, clock in (some_id() for _ in range(rng.choice([0, 0, 1])))
    ]
    return forge.update(*sections.values(), deleted=deleted)
