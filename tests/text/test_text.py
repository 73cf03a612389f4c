import random

import pytest

from plait_sync.client_ids import new_doc
from plait_sync.gate import Outline
from plait_sync.text import SharedText, merge
from plait_sync.updates import EMPTY_UPDATE, utf16_length
from tests.gate import forge
from tests.gate.peers import PycrdtPeer, Yjs, random_splice, random_text


def peer_with(text, client=1):
    peer = PycrdtPeer(client)
    peer.shared.append(text)
    return peer


def test_every_edit_matches_python_strings_and_reads_the_same_in_yjs():
    with Yjs() as yjs:
        for seed in range(40):
            rng, peer, expected, outline = random.Random(seed), PycrdtPeer(1), "", Outline()
            for _ in range(40):
                start, end, new = random_splice(rng, expected)
                edit = rng.choice(["splice", "rewrite", "append", "become"])
                if edit == "append":
                    expected += new
                    peer.shared.append(new)
                elif edit == "become":
                    expected = random_text(rng) + expected[:start] + new + expected[end:] + random_text(rng)
                    peer.shared.become(expected)
                else:
                    expected = expected[:start] + new + expected[end:]
                    getattr(peer.shared, edit)(start, end, new)
                assert peer.text() == expected
            assert (
                yjs.load([outline.admit(update, writable=True).update for update in peer.updates])[0]
                == expected
            )


@pytest.mark.parametrize(("start", "end"), [(-1, 1), (2, 1), (0, 4)])
def test_range_outside_the_text_is_an_error(start, end):
    text = peer_with("a😀b").shared
    with pytest.raises(IndexError, match="3 characters"):
        text.splice(start, end, "x")
    assert str(text) == "a😀b"


def test_text_that_cannot_be_encoded_changes_nothing():
    text = peer_with("one and two and three").shared
    with pytest.raises(UnicodeEncodeError):
        text.become("1 and 2 and \ud83d")
    assert str(text) == "one and two and three"


def test_rewrite_keeps_unchanged_words_and_stays_in_its_range():
    text = peer_with("кот спит 😀. кот спит 😀.").shared
    kept = text.spans(16, 20)
    text.rewrite(12, 23, "собака спит 🎉.")
    assert str(text) == "кот спит 😀. собака спит 🎉."
    assert text.locate(kept) == (19, 23)


def test_stale_replica_survives_an_insertion_inside_an_emoji_deleted_meanwhile():
    stale, current = peer_with("a😀b"), PycrdtPeer(2)
    current.apply(stale.since())
    current.splice(1, 2, "")
    current.splice(2, 2, "cd")
    current.splice(2, 3, "")
    current.apply(forge.update((3, 0, forge.item("X", (1, 1), (1, 2)))))
    stale.shared.catch_up(current.since(stale.vector()))
    assert stale.text() == current.text() == "aXbd"


@pytest.mark.parametrize("seed", range(30))
def test_replicas_that_catch_up_agree(seed):
    rng, peers = random.Random(seed), [PycrdtPeer(client) for client in range(3)]
    for _ in range(100):
        peer, other = rng.sample(peers, 2)
        peer.splice(*random_splice(rng, peer.text()))
        if rng.random() < 0.3:
            expected = str(SharedText(new_doc(peer.since(), other.since())))
            peer.shared.catch_up(other.since(peer.vector()))
            assert peer.text() == expected


def test_spans_count_utf16_units():
    text = peer_with("я😀漢b").shared
    assert text.spans(1, 3) == [(1, 1, 3)]
    assert text.spans(2, 2) == []
    assert str(text) == "я😀漢b"


@pytest.mark.parametrize("seed", range(30))
def test_spans_follow_their_characters_through_edits(seed):
    rng = random.Random(seed)
    letters = (chr(rng.choice([0x400, 0x4E00, 0x1F600]) + n) for n in range(1000))
    peer = peer_with("".join(next(letters) for _ in range(12)))
    marks = []
    for _ in range(15):
        start, end, _ = random_splice(rng, peer.text())
        state, peer = peer.since(), PycrdtPeer(len(marks) + 2)
        peer.apply(state)
        peer.splice(start, end, next(letters) + next(letters))
        start, end = sorted(rng.sample(range(len(peer.text()) + 1), 2))
        chosen, spans = peer.text()[start:end], peer.shared.spans(start, end)
        assert sum(length for *_, length in spans) == utf16_length(chosen)
        marks.append((chosen, spans))
    for chosen, spans in marks:
        living = [place for place, letter in enumerate(peer.text()) if letter in chosen]
        assert peer.shared.locate(spans) == ((living[0], living[-1] + 1) if living else None)


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([], None),
        ([(9, 0, 5), (-1, 0, 5), (2**70, 0, 5)], None),
        ([(1, 6, 5), (1, 2**70, 1), (1, 2, 0), (1, 3, -2)], None),
        ([(1, -5, 2**70)], (0, 4)),
        ([(1, 1, 1)], (1, 2)),
        ([(1, 2, 1)], (1, 2)),
        ([(1, 2, 2), (1, 2, 2), (9, 0, 1)], (1, 3)),
    ],
)
def test_any_spans_are_safe_to_locate(spans, expected):
    text = peer_with("a😀🎉b").shared
    assert text.locate(spans) == expected
    assert str(text) == "a😀🎉b"


def merged_with_typing(base, outside, splice):
    peer = peer_with(base)
    update = merge(peer.since(), outside).update
    peer.splice(*splice)
    peer.apply(update)
    return peer.text()


def test_merge_keeps_what_was_typed_meanwhile():
    merged = merged_with_typing("Привет 😀 world.\nBye.", "Здравствуй 😀 world.\nBye now.", (9, 9, "wide "))
    assert merged == "Здравствуй 😀 wide world.\nBye now."


def test_typing_at_either_end_of_a_replaced_word_stays_at_that_end():
    # Repeated, because the fork's id is random and ids break ties.
    for _ in range(20):
        assert merged_with_typing("a cat", "a dog", (5, 5, " barks")) == "a dog barks"
        assert merged_with_typing("a cat", "a dog", (2, 2, "big ")) == "a big dog"


def test_two_rewrites_of_one_word_do_not_mix_letters():
    base = peer_with("the cat sat").since()
    doc = new_doc(base, merge(base, "the cot sat").update, merge(base, "the cut sat").update)
    assert str(SharedText(doc)) in ("the cotcut sat", "the cutcot sat")


def test_merged_state_is_the_base_of_the_next_merge():
    peer = peer_with("one two")
    first = merge(peer.since(), "one two three")
    peer.splice(0, 0, "zero ")
    second = merge(first.state, "one 2 three four")
    for update in (first.update, second.update, second.update):
        peer.apply(update)
    assert peer.text() == "zero one 2 three four"


def test_merge_of_the_same_text_is_an_empty_update():
    peer = peer_with("one two")
    peer.splice(0, 4, "")
    assert merge(peer.since(), "two").update == EMPTY_UPDATE
