import random

import pytest

from plait.agent.overlap import Overlap


def joined(old, new, rng):
    overlap, text, at = Overlap(old), old, 0
    while at < len(new):
        size = rng.choice([1, 2, 5, 40])
        text += overlap.feed(new[at : at + size])
        at += size
    return text + overlap.end()


@pytest.mark.parametrize("seed", range(5))
def test_a_text_comes_out_whole_wherever_it_broke_and_wherever_the_model_resumes(seed):
    rng = random.Random(seed)
    for _ in range(300):
        words = [
            f"{rng.choice(['word', 'слово', '😀', '**'])}{number}" for number in range(rng.randint(8, 60))
        ]
        whole = "".join(word + rng.choice([" ", " ", ", ", "\n\n"]) for word in words)
        cut = rng.randint(20, len(whole))
        for resumed in (0, rng.randint(0, cut - 12), cut):
            assert joined(whole[:cut], whole[resumed:], rng) == whole, (whole, cut, resumed)


@pytest.mark.parametrize("seed", range(5))
def test_how_the_new_text_is_split_makes_no_difference(seed):
    rng = random.Random(seed)
    for _ in range(1000):
        old = "".join(rng.choices("aab \n", k=rng.randint(1, 40)))
        new = rng.choice(["", " "]) + old[rng.randint(0, len(old)) :] + "".join(rng.choices("ab ", k=5))
        whole = Overlap(old)
        assert joined(old, new, rng) == old + whole.feed(new) + whole.end(), (old, new)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Say hel", "lo", "Say hello"),
        ("if (a) { if (b) {}", "}", "if (a) { if (b) {}}"),
        ("It was the", " the end", "It was the end"),
        ("So I", " It", "So I It"),
        ("The first paragraph.", "\n\nThe second.", "The first paragraph.\n\nThe second."),
        ("It was a dark and stor", "\n\na dark and stormy night", "It was a dark and stormy night"),
    ],
)
def test_chance_matches_stay_and_repeats_go(old, new, expected):
    assert joined(old, new, random.Random(0)) == expected


def test_new_text_is_not_held_back():
    overlap = Overlap("One two three")
    assert [overlap.feed(text) for text in ("two ", "three", " four", " two")] == ["", "", " four", " two"]
