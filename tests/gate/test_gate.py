import random

import pytest
from pycrdt import Array, Doc, Map, Text

from plait_sync import gate
from plait_sync.gate import Admitted, Missing, Outline
from plait_sync.problems import Refusal
from plait_sync.updates import decode_vector
from tests.gate.forge import collected, item, nested_arrays, numbers, skip, update
from tests.gate.peers import YjsPeer
from tests.gate.sessions import Server, honest_session, load_every_way

# Clocks: a 0, the emoji 1 and 2, b 3, c 4.
FIRST = update((1, 0, item("a😀bc")))


@pytest.fixture
def outline():
    outline = Outline()
    outline.absorb(FIRST)
    return outline


def admit(outline, data):
    return outline.admit(data, writable=True)


def refusal_of(outline, data, writable=True):
    vector = outline.vector()
    with pytest.raises(Refusal) as refusal:
        outline.admit(data, writable=writable)
    assert outline.vector() == vector
    return f"{refusal.value.code}: {refusal.value.message}"


@pytest.mark.parametrize("seed", range(12))
def test_yjs_pycrdt_and_y_py_agree_on_any_script_and_are_never_refused(seed, yjs):
    rng = random.Random(seed)
    server, text = honest_session(rng, yjs, 300)
    assert load_every_way(rng, yjs, server) == text


def test_an_update_may_hold_several_clients(outline):
    both = update((2, 0, item("x", (1, 5))), (1, 5, item("d", (1, 4))))
    assert admit(outline, both) == Admitted(both)
    assert decode_vector(outline.vector()) == {1: 6, 2: 1}


def test_half_known_struct_is_trimmed(outline):
    assert admit(outline, update((1, 0, item("a😀bc🎉e")))).update == update((1, 5, item("🎉e", (1, 4))))


def test_known_deletions_are_trimmed(outline):
    admit(outline, update(deleted=[(1, (1, 2))]))
    everything = update(deleted=[(1, (3, 2), (0, 4), (2, 0))])
    assert admit(outline, everything).update == update(deleted=[(1, (0, 1), (3, 2))])
    assert admit(outline, everything) == Admitted(b"")


def test_new_struct_without_text_counts_as_deleted(outline):
    assert admit(outline, update((1, 4, item(3, (1, 3))))).update == update(
        (1, 5, item(2, (1, 4))), deleted=[(1, (5, 2))]
    )


def test_known_text_cannot_be_rewritten(outline):
    assert admit(outline, update((1, 0, item("other")))) == Admitted(b"")


def test_skip_over_known_clocks_is_admitted(outline):
    merged = update((1, 0, item("a"), skip(4), item("d", (1, 4))))
    assert admit(outline, merged).update == update((1, 5, item("d", (1, 4))))


def test_absorbing_twice_changes_nothing(outline):
    state = update((1, 0, item("a"), item(2, (1, 0)), item("bcd", (1, 2))), deleted=[(1, (1, 2))])
    for known in (state, state, FIRST):
        outline.absorb(known)
    assert decode_vector(outline.vector()) == {1: 6}
    assert outline.admit(state, writable=False) == Admitted(b"")


@pytest.mark.parametrize("data", [b"\0\0", FIRST])
def test_viewer_may_send_what_changes_nothing(outline, data):
    assert outline.admit(data, writable=False) == Admitted(b"")


@pytest.mark.parametrize(
    "data", [update((2, 0, item("x"))), update((2, 9, item("x"))), update(deleted=[(1, (0, 1))])]
)
def test_viewer_may_change_nothing(outline, data):
    assert refusal_of(outline, data, writable=False).startswith("forbidden")
    assert admit(outline, data) != Admitted(b"")


GAPS = {
    "clock": update((1, 6, item("x", (1, 4)))),
    "skip": update((1, 5, item("x", (1, 4)), skip(1), item("y", (1, 4)))),
    "origin": update((2, 0, item("x", (3, 0)))),
    "right origin": update((2, 0, item("x", None, (1, 5)))),
    "deleted clock": update((2, 0, item("😀")), deleted=[(1, (4, 2))]),
    "deleted client": update(deleted=[(1, (0, 1)), (3, (0, 1))]),
}


@pytest.mark.parametrize("name", GAPS)
def test_gap_means_resync_and_leaves_no_trace(outline, name):
    assert admit(outline, GAPS[name]) == Missing()
    assert decode_vector(outline.vector()) == {1: 5}
    later = update((2, 0, item("xy")), deleted=[(2, (1, 1)), (1, (0, 1))])
    assert admit(outline, later) == Admitted(later)


INVALID = {
    "origin in a pair": (update((2, 0, item("x", (1, 1)))), "in half"),
    "right origin in a pair": (update((2, 0, item("x", (1, 0), (1, 2)))), "in half"),
    "deletion ends in a pair": (update(deleted=[(1, (0, 2))]), "in half"),
    "deletion starts in a pair": (update(deleted=[(1, (2, 2))]), "in half"),
    "pair of the same update": (update((2, 0, item("😀")), deleted=[(2, (0, 1))]), "in half"),
    "known up to mid-pair": (update((1, 0, item("abcd😀"))), "in half"),
    "origins reversed": (update((2, 0, item("x", (1, 4), (1, 3)))), "side by side"),
    "origins equal": (update((2, 0, item("x", (1, 3), (1, 3)))), "side by side"),
    "origins apart": (update((2, 0, item("x", (1, 0), (1, 4)))), "side by side"),
    "own origin": (update((2, 0, item("x", (2, 0)))), "typed after"),
    "cycle": (update((3, 0, item("x", (2, 0))), (2, 0, item("y", (3, 0)))), "typed after"),
    "other root": (update((2, 0, item("x", root="contents"))), "plain text"),
    "collected struct": (update((2, 0, collected(3))), "plain text"),
    "80 KB of nested arrays": (nested_arrays(40_000), "plain text"),
    "not UTF-8": (update((2, 0, item(b"\xff"))), "UTF-8"),
    "encoded surrogate": (update((2, 0, item(b"\xed\xa0\xbd"))), "UTF-8"),
    "empty text": (update((2, 0, item(""))), "empty"),
    "huge clock": (update((2, 0, item(2**31))), "out of range"),
    "huge client": (update((2**53, 0, item("x"))), "53 bits"),
    "client twice": (update((2, 0, item("x")), (2, 1, item("y"))), "twice"),
    "huge count": (numbers(1, 2**40, 2, 0), "too soon"),
    "no bytes": (b"", "too soon"),
    "cut short": (FIRST[:-3], "too soon"),
    "trailing bytes": (FIRST + b"\0", "follow its end"),
}


@pytest.mark.parametrize("name", INVALID)
def test_invalid_update_is_refused_with_its_reason(outline, name):
    data, reason = INVALID[name]
    refusal = refusal_of(outline, data)
    assert refusal.startswith("invalid")
    assert reason in refusal


@pytest.mark.parametrize(
    "edit",
    [
        lambda doc: doc.get("content", type=Text).insert(0, "bold", {"bold": True}),
        lambda doc: doc.get("content", type=Text).insert_embed(0, {"image": "x"}),
        lambda doc: doc.get("content", type=Map).update({"key": "value"}),
        lambda doc: doc.get("content", type=Array).append(Text("nested")),
    ],
    ids=["format", "embed", "map", "nested"],
)
def test_other_shapes_are_refused(outline, edit):
    doc = Doc()
    edit(doc)
    assert "plain text" in refusal_of(outline, doc.get_update())


def test_yjs_deleting_half_an_emoji_is_refused(outline, yjs):
    peer = YjsPeer(yjs, 2)
    peer.apply(FIRST)
    assert "in half" in refusal_of(outline, peer.ask("spliceUnits", 1, 2, ""))


def test_byte_order_mark_is_ordinary_text(yjs):
    server = Server()
    assert server.offer(update((1, 0, item("\ufeffa"), item("\ufeff", (1, 1))), deleted=[(1, (1, 1))]))
    assert load_every_way(random.Random(0), yjs, server) == "\ufeff\ufeff"


def test_long_chain_of_authors_in_one_update_is_admitted(yjs):
    server = Server()
    chain = [(client, 0, item("x", (client - 1, 0))) for client in range(5000, 1, -1)]
    assert server.offer(update(*chain, (1, 0, item("x"))))
    assert yjs.load(server.log)[0] == "x" * 5000


def test_update_over_the_size_limit_is_refused(outline):
    assert admit(outline, update((2, 0, item("x" * (gate.MAX_UPDATE_BYTES - 100))))).update
    assert refusal_of(outline, update((3, 0, item("x" * gate.MAX_UPDATE_BYTES)))).startswith("too_large")


def test_update_of_too_many_structs_is_refused(outline):
    data = numbers(1, gate.MAX_PIECES + 1, 2, 0) + item("x") * (gate.MAX_PIECES + 1) + b"\0"
    assert refusal_of(outline, data).startswith("too_large")


def test_full_document_takes_more_text_after_a_deletion(outline):
    for client in (2, 3):
        admit(outline, update((client, 0, item("x" * (gate.MAX_TEXT_LENGTH // 2 - 5)))))
    more = update((4, 0, item("one more")))
    assert refusal_of(outline, more).startswith("too_large")
    admit(outline, update(deleted=[(2, (0, 3))]))
    assert admit(outline, more).update == more


def test_history_is_limited_but_joining_deletions_is_not(outline, monkeypatch):
    monkeypatch.setattr(gate, "MAX_PIECES", 3)
    admit(outline, update(deleted=[(1, (0, 1), (4, 1))]))
    assert refusal_of(outline, update((2, 0, item("x")))).startswith("too_large")
    admit(outline, update(deleted=[(1, (1, 3))]))
    assert admit(outline, update((2, 0, item("x")))).update


def test_crowd_at_one_place_is_refused_as_it_would_slow_every_load(outline):
    crowd = update(*((client, 0, item("x")) for client in range(2, 20_000)))
    assert refusal_of(outline, crowd).startswith("too_large")
    assert admit(outline, update((2, 0, item("x")))).update
