"""Fuzzes the gate or the frame decoder under a memory cap, and prints a tally as JSON.

    python -m tests.gate.fuzz gate|maps|frames INPUTS [FIRST_SEED]

Each round has its own seed, which a failure names.
"""

import faulthandler
import json
import random
import resource
import sys
from collections import Counter
from itertools import count

import msgspec

from plait_sync import frames
from plait_sync.problems import Refusal
from plait_sync.updates import decode_vector
from tests.gate import forge, map_sessions
from tests.gate.peers import Yjs, YjsPeer, random_splice, random_text
from tests.gate.sessions import Server, honest_session, load_every_way

MEMORY_CAP = 1024 * 2**20
ROUND = 500
EXTREMES = [0, 1, 127, 128, 2**31 - 2, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**53 - 1, 2**53, 2**64 - 1]
HEADERS = [b"\xdd\xff\xff\xff\xff", b"\xdf\xff\xff\xff\xff", b"\xc6\x7f\xff\xff\xff", b"\x91" * 5000]


def mutate(rng, data, corpus):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(len(data) + 1)
        byte = data[at] if at < len(data) else 0
        match rng.randrange(8):
            case 0:
                data[at : at + 1] = [byte ^ 1 << rng.randrange(8)]
            case 1 | 2:
                data[at : at + 1] = [(byte + rng.choice([-2, -1, 1, 2])) % 256]
            case 3:
                data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
            case 4:
                data[at : at + 1] = forge.number(rng.choice(EXTREMES))
            case 5:
                data[at : at + 1] = rng.choice(HEADERS)
            case 6:
                other = rng.choice(corpus)
                data[at:] = other[rng.randrange(len(other) + 1) :]
            case 7:
                del data[at : at + rng.choice([1, 4, len(data)])]
    return bytes(data)


def forged(rng, clocks):
    """A well-framed update whose ids are near the document's, but chosen with no regard for sense."""
    clocks = dict(clocks)
    authors = {
        rng.choice([*clocks, rng.randrange(100), rng.choice(EXTREMES)]) for _ in range(rng.randint(0, 3))
    }
    sections = {
        author: [author, max(0, clocks.get(author, 0) + rng.choice([0] * 9 + [-3, -1, 1]))]
        for author in authors
    }
    clocks.update(sections.values())

    def some_id():
        client = rng.choice([*clocks] or [1])
        end = clocks.get(client, 0)
        return client, max(0, rng.choice([0, end - 1, end - 1, *(rng.randint(0, end) for _ in range(5))]))

    for author in [*authors, *(rng.choice([*authors]) for _ in authors if rng.random() < 0.3)]:
        origin, right = some_id(), some_id()
        after = (origin[0], origin[1] + 1)
        place = rng.choice(
            [(origin, right), (origin, after), (origin, after), (origin, None), (None, right), ()]
        )
        text = random_text(rng) + chr(rng.randrange(0x400, 0x500))
        length, roll = len(text.encode("utf-16-le")) // 2, rng.random()
        if roll < 0.85:
            struct = forge.item(text, *place)
        elif roll < 0.95:
            length = rng.choice([1, 2, 5, rng.choice(EXTREMES)])
            struct = forge.item(length, *place)
        else:
            odd = forge.item(forge.string(text), *place, kind=rng.randrange(64))
            struct = rng.choice([forge.skip(length), forge.collected(length), odd])
        sections[author].append(struct)
        clocks[author] += length
    deleted = [
        (client, *((max(0, clock + rng.randint(-3, 3)), rng.randrange(4)) for _ in range(rng.randrange(3))))
        for client, clock in (some_id() for _ in range(rng.choice([0, 0, 0, 1, 2])))
    ]
    return forge.update(*sections.values(), deleted=deleted)


def gate_round(rng, yjs, tally):
    honest, text = honest_session(rng, yjs, 40)
    assert load_every_way(rng, yjs, honest) == text
    tally["honest"] += len(honest.offered)

    server = Server()
    offer_mixed(rng, yjs, tally, honest, server, forged)

    # Whatever got in, an honest editor can carry on from it.
    editor = YjsPeer(yjs, 2**31 + 2**20 + rng.getrandbits(30))
    editor.apply(yjs.merge(server.log))
    for _ in range(10):
        assert server.offer(editor.splice(*random_splice(rng, editor.text())))
    tally["honest"] += 10


def maps_round(rng, yjs, tally):
    honest, maps = map_sessions.honest_session(rng, yjs, 60)
    assert load_every_way(rng, yjs, honest) == maps
    tally["honest"] += len(honest.offered)
    offer_mixed(rng, yjs, tally, honest, Server(map_sessions.new_outline), map_sessions.forged)


def offer_mixed(rng, yjs, tally, honest, server, forged):
    """Offers a server the start of an honest log, and then forged and mutated updates."""
    corpus = honest.offered
    for update in honest.log[: rng.randint(0, len(honest.log))]:
        assert server.offer(update)
    for _ in range(ROUND):
        vector, logged, roll = server.outline.vector(), len(server.log), rng.random()
        update = forged(rng, decode_vector(vector)) if roll < 0.7 else rng.choice(corpus)
        if roll > 0.5:
            update = mutate(rng, update, corpus)
        try:
            outcome = "unchanged" if server.offer(update) else "missing"
        except Refusal as refusal:
            outcome = refusal.code
        if len(server.log) > logged:
            outcome = "admitted"
        else:
            assert server.outline.vector() == vector
        tally[outcome] += 1
    load_every_way(rng, yjs, server)


def junk(rng, depth=0):
    values = [None, True, -1, 1.5, rng.choice(EXTREMES), random_text(rng), "x" * 2000, rng.randbytes(3)]
    values += [msgspec.msgpack.Ext(rng.randint(-1, 5), rng.randbytes(4)), "edit", "ping", "file:1"]
    if depth < 3 and rng.random() < 0.3:
        return rng.choice([[junk(rng, depth + 1)] * 3, {"doc": junk(rng, depth + 1)}])
    return rng.choice(values)


def frames_round(rng, _, tally):
    honest = [
        frames.Subscribe([frames.Interest("file:1", "4:abc", b"\0"), frames.Interest("chat:2")]),
        frames.Unsubscribe(["file:1"]),
        frames.Edit("file:1", rng.getrandbits(40), forged(rng, {})),
        frames.Call("id", json.dumps({"text": random_text(rng)}, ensure_ascii=False)),
        frames.Announce("file:1", rng.getrandbits(32), rng.choice([None, random_text(rng)])),
        frames.Ping(),
    ]
    corpus = [frames.encode(frame) for frame in honest]
    assert [frames.decode_from_device(data) for data in corpus] == honest
    tally["honest"] += len(honest)
    for _ in range(ROUND):
        data = rng.choice(corpus)
        if rng.random() < 0.4:
            fields = msgspec.msgpack.decode(data)
            fields[rng.choice([*fields, "other", 7])] = junk(rng)
            data = msgspec.msgpack.encode(dict(rng.sample([*fields.items()], len(fields))))
        if data in corpus or rng.random() < 0.3:
            data = mutate(rng, data, corpus)
        try:
            frame = frames.decode_from_device(data)
        except Refusal as refusal:
            frames.encode(frames.Failed("id", refusal.problem))
            tally[refusal.code] += 1
        else:
            assert frames.decode_from_device(frames.encode(frame)) == frame
            tally["admitted"] += 1


def main(target, inputs, first_seed=0):
    faulthandler.enable()
    play = {"gate": gate_round, "maps": maps_round, "frames": frames_round}[target]
    tally = Counter()
    # Node starts first: V8 reserves far more address space than it uses, and has a cap of its own.
    with Yjs() as yjs:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for seed in count(int(first_seed)):
            if tally["inputs"] >= int(inputs):
                break
            print("seed", seed, file=sys.stderr, flush=True)
            play(random.Random(seed), yjs, tally)
            tally["inputs"] += ROUND
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
