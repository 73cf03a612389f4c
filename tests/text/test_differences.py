import random

import pytest

from plait_sync import differences
from plait_sync.differences import changes
from tests.gate.peers import random_splice


def replacements(old, new):
    """What is replaced by what, once it is checked that this gives `new`."""
    found, rebuilt, position = changes(old, new), [], 0
    for start, end, new_start, new_end in found:
        assert position <= start <= end
        rebuilt += [old[position:start], new[new_start:new_end]]
        position = end
    assert "".join(rebuilt) + old[position:] == new
    return [(old[start:end], new[new_start:new_end]) for start, end, new_start, new_end in found]


def prose(rng, words):
    return "".join(f"w{rng.randrange(5000)}" + rng.choice("        \n") for _ in range(words))


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(differences, "SEARCH_SECONDS", 100)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("same", "same", []),
        ("", "new", [("", "new")]),
        ("old", "", [("old", "")]),
        ("the cat sat, then left", "the cot sat, then leapt", [("cat", "cot"), ("left", "leapt")]),
        ("a big cat sat", "a small dog sat", [("big cat", "small dog")]),
        ("мой кот спит", "мой кит спит", [("кот", "кит")]),
        ("我喜欢猫。", "我喜欢狗。", [("猫", "狗")]),
        ("un cafe\u0301 noir", "un cafe\u0300 noir", [("cafe\u0301", "cafe\u0300")]),
        ("か\u3099き", "かき", [("か\u3099", "か")]),
        ("we 👩‍👩‍👧 go", "we 👩‍👩‍👦 go", [("👩‍👩‍👧", "👩‍👩‍👦")]),
        ("a\r\nb", "a\nb", [("\r\n", "\n")]),
        ("a\0b c", "a\0b d", [("c", "d")]),
    ],
)
def test_whole_words_change(old, new, expected):
    assert replacements(old, new) == expected


@pytest.mark.parametrize(
    "old", [prose(random.Random(0), 170_000), "word " * 200_000, "漢" * 300_000], ids=len
)
def test_small_changes_far_apart_in_a_large_text_stay_small(old, unhurried):
    new = old[:100] + "X" + old[100:-100] + "Y" + old[-100:]
    assert sum(len(before + after) for before, after in replacements(old, new)) < 100


def test_text_around_a_long_insertion_is_kept(unhurried):
    rng = random.Random(0)
    head, tail = prose(rng, 20_000), prose(rng, 20_000)
    found = replacements(f"a {head}{tail} a", f"b {head}{prose(rng, 10_000)}{tail} b")
    assert sum(len(before) for before, _ in found) < 100


@pytest.mark.parametrize("seed", range(60))
def test_cutting_into_blocks_loses_nothing(seed, monkeypatch):
    monkeypatch.setattr(differences, "_BLOCK_LENGTH", 20)
    rng = random.Random(seed)
    old = new = prose(rng, 200)
    for _ in range(rng.choice([2, 20, 200])):
        start, end, inserted = random_splice(rng, new)
        new = new[:start] + inserted + "!" + new[end:]
    assert replacements(old, new)


def test_search_that_runs_out_of_time_replaces_the_rest_whole(monkeypatch):
    monkeypatch.setattr(differences, "SEARCH_SECONDS", -1)
    assert replacements("so one and two", "so 1 and 2") == [(" one and two", " 1 and 2")]


def test_closest_changes_are_joined_past_the_limit(monkeypatch):
    monkeypatch.setattr(differences, "MAX_CHANGES", 2)
    assert replacements("a or b and then c", "x or y and then z") == [("a or b", "x or y"), ("c", "z")]
