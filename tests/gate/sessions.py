"""Seeded editing sessions through the gate, and the check that every way of loading a log agrees."""

from pycrdt import Map

from plait_sync import updates
from plait_sync.client_ids import new_doc
from plait_sync.gate import Admitted, Outline
from plait_sync.text import SharedText
from tests.gate.peers import PycrdtPeer, YjsPeer, YpyPeer, random_splice, y_py


class Server:
    def __init__(self, new_outline=Outline):
        self.new_outline = new_outline
        self.outline = new_outline()
        self.log = []
        self.offered = []

    def offer(self, update):
        self.offered.append(update)
        verdict = self.outline.admit(update, writable=True)
        if isinstance(verdict, Admitted) and verdict.update:
            self.log.append(verdict.update)
        return isinstance(verdict, Admitted)

    def hear(self, peer, update):
        """Take an honest update: at worst it needs one resync."""
        assert self.offer(update) or self.offer(peer.since(self.outline.vector()))

    def restart(self):
        self.outline = self.new_outline()
        self.outline.absorb(new_doc(*self.log).get_update())


def honest_session(rng, yjs, steps):
    """Returns the server, and the text that the peers end on."""
    clients = rng.sample(range(100) if rng.random() < 0.5 else range(2**32), 4)
    peers = [YjsPeer(yjs, clients[0], "one"), YjsPeer(yjs, clients[1], "two")]
    if y_py and rng.random() < 0.5:
        peers += [PycrdtPeer(clients[2]), YpyPeer(clients[3])]
    else:
        peers += [PycrdtPeer(clients[2]), PycrdtPeer(rng.getrandbits(53))]
    server = Server()
    play(rng, yjs, server, peers, steps, lambda peer: [peer.splice(*random_splice(rng, peer.text()))])
    texts = {peer.text() for peer in peers}
    assert len(texts) == 1, texts
    return server, texts.pop()


def play(rng, yjs, server, peers, steps, edits_of):
    """Peers edit, undo, go offline and resend in every form. In the end each has all that the server has."""
    made = {peer: [] for peer in peers}
    read = dict.fromkeys(peers, 0)
    vectors = [b"\0"]

    def catch_up(peer):
        for update in server.log[read[peer] :]:
            peer.apply(update)
        read[peer] = len(server.log)

    for _ in range(steps):
        peer, roll = rng.choice(peers), rng.random()
        if roll < 0.6:
            undoes = isinstance(peer, YjsPeer) and roll < 0.12
            for update in [peer.ask(rng.choice(["undo", "undo", "redo"]))] if undoes else edits_of(peer):
                made[peer].append(update)
                if rng.random() < 0.7:
                    server.hear(peer, update)
        elif roll < 0.85:
            catch_up(peer)
        elif roll < 0.91:
            vectors.append(peer.vector())
            server.hear(peer, peer.since(rng.choice(vectors)))
        elif roll < 0.98:
            server.hear(peer, yjs.merge([update for update in made[peer] if rng.random() < 0.7]))
        else:
            server.restart()

    for peer in peers:
        assert server.offer(peer.since())
    for peer in peers:
        catch_up(peer)


def reordered(rng, log, new_outline):
    """The log that would result if the same updates raced to the server, and early ones were resent."""
    server, waiting = Server(new_outline), rng.sample(log, len(log))
    for _ in log:
        waiting = [update for update in waiting if not server.offer(update)]
    assert not waiting
    return server.log


def maps_in(doc):
    return {root: doc.get(root, type=Map).to_py() or {} for root in ("rows", "cells")}


def load_every_way(rng, yjs, server):
    """The one text, or the maps, that the server's log gives, however it is loaded."""
    as_maps = server.new_outline is not Outline
    log = server.log
    size = rng.randint(2, 40)
    merged = [updates.merge(log[start : start + size]) for start in range(0, len(log), size)]
    cut = rng.randint(0, len(log))
    text, yjs_state = yjs.load(log, as_maps)
    state = new_doc(*log).get_update()
    ways = {
        "in order": log,
        "in another order": reordered(rng, log, server.new_outline),
        "twice": log + log,
        "merged": merged,
        "merged over a part": log[:cut] + merged,
        "merged by Yjs": [yjs.merge(log)],
        "compacted": [state],
        "compacted by Yjs": [yjs_state],
        "compacted over a part": [*log[:cut], state],
        "snapshot and tail": [new_doc(*log[:cut]).get_update(), *log[cut:]],
    }
    clocks = updates.decode_vector(server.outline.vector())
    for way, sequence in ways.items():
        assert yjs.load(sequence, as_maps)[0] == text, f"Yjs, {way}"
        stepwise = new_doc()
        for update in sequence:
            stepwise.apply_update(update)
        for doc in (stepwise, new_doc(*sequence)):
            assert (maps_in(doc) if as_maps else str(SharedText(doc))) == text, f"pycrdt, {way}"
            assert updates.decode_vector(doc.get_state()) == clocks, f"pycrdt's clocks, {way}"

    # Another node, which never saw the log, takes the same content from a device.
    elsewhere = server.new_outline()
    assert isinstance(elsewhere.admit(yjs_state, writable=True), Admitted)
    for outline in (server.outline, elsewhere):
        assert outline.admit(state, writable=False) == Admitted(b"")
    return text
