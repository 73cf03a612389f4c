import pytest
from pycrdt import Array, Doc, Map, Text

from plait_sync import map_gate
from plait_sync.gate import Admitted, Missing
from plait_sync.problems import Refusal
from tests.gate.forge import entry, nested_arrays, update
from tests.gate.map_sessions import new_outline

FIRST = update((5, 0, entry(["one"])))


@pytest.fixture
def outline():
    outline = new_outline()
    outline.absorb(FIRST)
    return outline


def refusal_of(outline, data, writable=True):
    vector = outline.vector()
    with pytest.raises(Refusal) as caught:
        outline.admit(data, writable=writable)
    assert outline.vector() == vector
    return caught.value.message


@pytest.mark.parametrize(
    "value", [1.5, True, None, b"x", {"a": "b"}, ["a"], Map(), Array(), Text("x")], ids=range(9)
)
def test_only_strings_are_values(outline, value):
    doc = Doc()
    doc.get("cells", type=Map)["key"] = value
    assert "only strings" in refusal_of(outline, doc.get_update())


def test_other_roots_odd_keys_and_texts_are_refused(outline):
    text = Doc()
    text.get("content", type=Text).insert(0, "words")
    odd = [entry(["x"], root="other"), entry(["x"], key=""), entry(["x"], key="k" * 201)]
    for data in [text.get_update(), nested_arrays(40_000), *(update((1, 0, struct)) for struct in odd)]:
        assert "only strings" in refusal_of(outline, data)


def test_what_builds_on_the_unknown_asks_for_a_resync(outline):
    gaps = [update((1, 1, entry(["x"]))), update((1, 0, entry(["x"], (5, 1)))), update(deleted=[(5, (0, 2))])]
    assert [outline.admit(data, writable=True) for data in gaps] == [Missing()] * 3


def test_a_viewer_may_report_the_loser_of_a_conflict_as_deleted_but_not_the_winner(outline):
    outline.absorb(update((9, 0, entry(["two"]))))
    assert outline.admit(update(deleted=[(5, (0, 1))]), writable=False) == Admitted(b"")
    assert "not edit" in refusal_of(outline, update(deleted=[(9, (0, 1))]), writable=False)


def test_a_full_document_can_be_changed_and_shrunk_but_not_grown(outline, monkeypatch):
    monkeypatch.setattr(map_gate, "MAX_LIVING_BYTES", 4)
    assert "would have more than" in refusal_of(outline, update((1, 0, entry(["x"], key="b"))))
    assert outline.admit(update((1, 0, entry(["two"], (5, 0))), deleted=[(5, (0, 1))]), writable=True).update
    assert outline.admit(update(deleted=[(1, (0, 1))]), writable=True).update
    assert outline.admit(update((1, 1, entry(["x"], key="b"))), writable=True).update


def test_a_history_that_would_slow_every_load_is_refused(outline):
    assert "history" in refusal_of(outline, update((1, 0, entry(2**31 - 1, (5, 0)))))
    assert "simultaneous" in refusal_of(outline, update(*((10 + n, 0, entry(["x"])) for n in range(5000))))
    assert outline.admit(
        update((1, 0, *(entry(["x"], (1, n - 1) if n else (5, 0)) for n in range(5000)))), writable=True
    ).update
