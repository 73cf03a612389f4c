"""Takes some edits back out of a text by their characters' ids, which leaves everyone else's exactly in place.

What the edits inserted is deleted. What they deleted cannot come back to life, so a copy goes where it lay.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pycrdt import Text, get_state, get_update

from plait_sync.client_ids import new_doc
from plait_sync.updates import (
    TEXT_ROOT,
    Update,
    decode_update,
    decode_vector,
    edge_ranges,
    encode_update,
    range_edges,
)

Ids = dict[int, list[int]]
"""Characters by client, as the edges of their clocks' ranges."""
Places = list[tuple[int, int]]
"""Byte ranges in text order."""


class Edit:
    """What one writer did between two states of a text."""

    def __init__(self, before: bytes, after: bytes) -> None:
        self.states, old, new = (before, after), _known(before), _known(after)
        self.inserted = _minus(new, old)
        self.deleted = _minus(_deleted(after), _deleted(before))
        self.order = sum(end for _, end in old.values()), sum(end for _, end in new.values())

    def deletes_from(self, earlier: "Edit") -> bool:
        return _minus(self.deleted, earlier.inserted) != self.deleted


class Undone(NamedTuple):
    text: str
    update: bytes


def undo(edits: Sequence[Edit], state: bytes) -> Undone:
    """Takes edits out of a state that holds them all."""
    inserted = _union(*(edit.inserted for edit in edits))
    lost = _minus(_union(*(edit.deleted for edit in edits)), inserted)
    # Without the states' deletions, the lost characters stand in their places among the living.
    # The oldest go first, since later ones have forgotten what the dead characters were.
    states = [
        *(known for edit in sorted(edits, key=lambda edit: edit.order) for known in edit.states),
        state,
    ]
    doc = new_doc()
    for known in states:
        # Only what each adds is decoded, so that a long text is not read once for every edit.
        doc.apply_update(encode_update(Update(decode_update(get_update(known, doc.get_state())).structs, {})))
    doc.apply_update(_deletion(_minus(_deleted(state), _union(lost, inserted))))
    text, vector, whole = doc.get(TEXT_ROOT, type=Text), doc.get_state(), doc.get_update()
    data = str(text).encode()
    newer = _minus(_known(state), _union(lost, _known(states[0])))
    copies = _copies(data, *(_places(whole, ids) for ids in (lost, inserted, newer)))
    with doc.transaction():
        for start, copy in reversed(copies):
            # Inside the original, so that what others type at either end stays at that end.
            text.insert(start + len(data[start : start + 4].decode(errors="ignore")[0].encode()), copy)
    doc.apply_update(_deletion(_union(lost, inserted)))
    return Undone(str(text), doc.get_update(vector))


def _copies(data: bytes, lost: Places, inserted: Places, newer: Places) -> list[tuple[int, str]]:
    """A replacement lies after the first character of what it replaced. Words typed into it must not part them."""
    starts, ends, gaps = {start for start, _ in inserted}, {end for _, end in inserted}, set(newer)
    copies, first = [], ""
    for (start, end), (following, _) in pairwise([*lost, (-1, -1)]):
        copy, first = first + data[start:end].decode(), ""
        if len(copy) == 1 and end in starts and following in ends and (end, following) in gaps:
            first = copy
        else:
            copies.append((start, copy))
    return copies


def _places(state: bytes, ids: Ids) -> Places:
    """Found by deleting the characters on a fork."""
    fork = new_doc(state)
    text = fork.get(TEXT_ROOT, type=Text)
    delta: list[dict[str, int]] = []
    text.observe(lambda event: delta.extend(event.delta))
    fork.apply_update(_deletion(ids))
    places, offset = [], 0
    for step in delta:
        start, offset = offset, offset + sum(step.values())
        if "delete" in step:
            places.append((start, offset))
    return places


def _deletion(ids: Ids) -> bytes:
    return encode_update(Update({}, ids))


def _known(state: bytes) -> Ids:
    return {client: [0, clock] for client, clock in decode_vector(get_state(state)).items() if clock}


def _deleted(state: bytes) -> Ids:
    return decode_update(get_update(state, get_state(state))).deleted


def _union(*sets: Ids) -> Ids:
    return {
        client: range_edges(span for ids in sets for span in edge_ranges(ids.get(client, [])))
        for client in {client for ids in sets for client in ids}
    }


def _minus(ids: Ids, others: Ids) -> Ids:
    rest = {}
    for client, edges in ids.items():
        if (taken := others.get(client, [])) == edges:
            continue
        kept = range_edges(
            (low, high)
            for low, high in pairwise(sorted({*edges, *taken}))
            if bisect_right(edges, low) % 2 and not bisect_right(taken, low) % 2
        )
        if kept:
            rest[client] = kept
    return rest
