import random

import pytest

from plait_sync import gate
from plait_sync.gate import Admitted, Outline
from plait_sync.problems import Refusal
from plait_sync.updates import decode_vector
from tests.gate.forge import item, update

CLIENTS = [0, 1, ord("%"), 300, 2**32 - 1, 2**53 - 1]
TEXTS = ["a", "a", "word", "é", "😀", "x" * 127, "x" * 128, "", b"\xff", b"\xed\xa0\xbd", 1]


class Thorough(Outline):
    def _goes_on_typing(self, update):
        return False


class Counting(Outline):
    shortcuts = 0

    def _goes_on_typing(self, update):
        taken = super()._goes_on_typing(update)
        self.shortcuts += taken
        return taken


def verdict(outline, data, writable):
    try:
        return outline.admit(data, writable=writable)
    except Refusal as refusal:
        return refusal.message


@pytest.mark.parametrize("seed", range(20))
def test_the_shortcut_for_typing_judges_as_the_whole_gate_does(seed, monkeypatch):
    monkeypatch.setattr(gate, "MAX_TEXT_LENGTH", 12_000)
    rng, quick, thorough, rights = random.Random(seed), Counting(), Thorough(), {}
    for _ in range(1500):
        clocks, client = decode_vector(thorough.vector()), rng.choice(CLIENTS)
        clock, ends = clocks.get(client, 0), [None, *((who, end - 1) for who, end in clocks.items())]
        origin, right = (client, clock - 1) if clock else None, rights.get(client)
        if rng.random() < 0.1:
            origin, right = rng.choice(ends), rng.choice(ends)
        data = update((client, clock, item(rng.choice(TEXTS), origin, right)))
        if rng.random() < 0.1:
            at = rng.randrange(len(data))
            data = data[:at] + rng.randbytes(rng.randrange(3)) + data[at + 1 :]
        writable = rng.random() < 0.95
        expected = verdict(thorough, data, writable)
        if isinstance(expected, Admitted) and expected.update:
            rights[client] = right
            if rng.random() < 0.1:
                quick.absorb(expected.update)
                continue
        assert verdict(quick, data, writable) == expected
        assert quick.vector() == thorough.vector()
    assert quick.shortcuts > 30
