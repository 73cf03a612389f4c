import random
from itertools import product

import pytest

from plait_sync.ordering import Ordering
from plait_sync.updates import EDGE, decode_update
from tests.gate.peers import PycrdtPeer


@pytest.mark.parametrize("seed", range(30))
def test_possible_neighbours_follow_from_the_real_text_order(seed):
    rng = random.Random(seed)
    peers = [PycrdtPeer(client) for client in range(4)]
    letters = map(chr, range(0x400, 0x600))
    ordering, ids, origins = Ordering(), {}, {EDGE: (EDGE, EDGE)}
    for _ in range(50):
        peer = rng.choice(peers)
        if rng.random() < 0.3:
            peer.apply(rng.choice(peers).since())
        at = rng.choice([0, len(peer.text()), rng.randint(0, len(peer.text()))])
        typed = "".join(next(letters) for _ in range(rng.randint(1, 2)))
        [[(first, length, origin, right, _)]] = decode_update(peer.splice(at, at, typed)).structs.values()
        assert ordering.could_be_neighbours(origin, right)
        ordering.add(first, length, origin, right)
        if rng.random() < 0.5:
            ordering.undo_add(first)
            assert not ordering.knows(first)
            ordering.add(first, length, origin, right)
        for unit, letter in enumerate(typed, first):
            ids[letter], origins[unit] = unit, (origin if unit == first else unit - 1, right)
    for peer in peers:
        peers[0].apply(peer.since())

    places = {ids[letter]: place for place, letter in enumerate(peers[0].text())}
    as_left, as_right = places | {EDGE: -1}, places | {EDGE: len(places)}
    for left, right in product(origins, repeat=2):
        expected = as_left[origins[right][0]] <= as_left[left] < as_right[right] <= as_right[origins[left][1]]
        assert ordering.could_be_neighbours(left, right) == expected
