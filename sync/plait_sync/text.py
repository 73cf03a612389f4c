"""The one wrapper over pycrdt's Text, which counts UTF-8 bytes and corrupts on an index inside a character.

Positions here count code points, as Python's strings do. Spans count UTF-16 units, as Yjs ids do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pycrdt import Doc, Text

from plait_sync.client_ids import new_doc
from plait_sync.differences import changes
from plait_sync.updates import (
    CLOCK_MASK,
    EMPTY_UPDATE,
    TEXT_ROOT,
    Update,
    decode_update,
    edge_ranges,
    encode_update,
    pair_middles,
    range_edges,
)

# The ids of consecutive characters: client, clock, length.
Span = tuple[int, int, int]


class _Edit(NamedTuple):
    offset: int
    removed: str
    inserted: str


class Merged(NamedTuple):
    """`update` goes to the live document. `state` is the fork after it: the base for a further merge."""

    update: bytes
    state: bytes


class SharedText:
    def __init__(self, doc: Doc[Any]) -> None:
        self._doc = doc
        self._text = doc.get(TEXT_ROOT, type=Text)

    def __str__(self) -> str:
        return str(self._text)

    def append(self, new: str) -> None:
        self._apply([_Edit(len(self._text), "", new)])

    def splice(self, start: int, end: int, new: str) -> None:
        offset, old = self._range(start, end)
        self._apply([_Edit(offset, old, new)])

    def become(self, new: str) -> None:
        """Change only the words that differ, so that concurrent edits to the rest survive."""
        self._apply(_word_edits(0, str(self), new))

    def rewrite(self, start: int, end: int, new: str) -> None:
        """Like `become`, for one range."""
        self._apply(_word_edits(*self._range(start, end), new))

    def catch_up(self, update: bytes) -> None:
        """Apply the server's answer to a state vector. Call it outside any transaction.

        Once a deleted emoji is compacted away, the gate cannot refuse an insertion between its halves.
        pycrdt loses a character if it meets one while the emoji still lives, so deletions go first.
        """
        self._doc.apply_update(encode_update(Update({}, decode_update(update).deleted)))
        self._doc.apply_update(update)

    def spans(self, start: int, end: int) -> list[Span]:
        """The ids of a range's characters, which name them whatever is typed meanwhile."""
        fork = SharedText(new_doc(self._doc.get_update()))
        deleted = decode_update(fork._update_from(lambda: fork.splice(start, end, ""))).deleted
        return [(client, low, high - low) for client in deleted for low, high in edge_ranges(deleted[client])]

    def locate(self, spans: Iterable[Sequence[int]]) -> tuple[int, int] | None:
        """The range from the first to the last living character of these untrusted spans, if any lives."""
        # StickyIndex is wrong on non-ASCII text, so delete them on a fork and see where that lands.
        state = self._doc.get_update()
        fork = SharedText(new_doc(state))
        delta: list[dict[str, int]] = []
        fork._text.observe(lambda event: delta.extend(event.delta))
        fork._doc.apply_update(_deletion(decode_update(state), spans))
        if not delta:
            return None
        start = delta[0].get("retain", 0)
        end = sum(sum(step.values()) for step in delta)
        encoded = str(self).encode()
        return len(encoded[:start].decode()), len(encoded[:end].decode())

    def _range(self, start: int, end: int) -> tuple[int, str]:
        """A range's byte offset and text."""
        text = str(self)
        if not 0 <= start <= end <= len(text):
            raise IndexError(f"The range {start} to {end} is not within a text of {len(text)} characters.")
        return _size(text[:start]), text[start:end]

    def _apply(self, edits: list[_Edit]) -> None:
        # A transaction cannot roll back, so a lone surrogate must fail before the first edit.
        for edit in edits:
            edit.inserted.encode()
        with self._doc.transaction():
            self._apply_from_middle(edits, 0)

    def _apply_from_middle(self, edits: list[_Edit], shift: int) -> None:
        """pycrdt copies a block to split it, so edits in text order would cost quadratic time."""
        if not edits:
            return
        middle = len(edits) // 2
        offset, removed, inserted = edits[middle]
        offset += shift
        # The new text goes inside the old, so what others type at either end stays at that end.
        head, size = _size(removed[:1]), _size(inserted)
        if inserted:
            self._text.insert(offset + head, inserted)
        del self._text[offset + head + size : offset + size + _size(removed)]
        del self._text[offset : offset + head]
        self._apply_from_middle(edits[middle + 1 :], shift + size - _size(removed))
        self._apply_from_middle(edits[:middle], shift)

    def _update_from(self, edit: Callable[[], None]) -> bytes:
        """The update of one transaction. `get_update` would add every earlier deletion."""
        updates = [EMPTY_UPDATE]
        subscription = self._doc.observe(lambda event: updates.append(event.update))
        edit()
        self._doc.unobserve(subscription)
        return updates[-1]


def merge(base_state: bytes, new: str) -> Merged:
    """Bring in text from outside: fork the version that was read, and apply the difference there."""
    doc = new_doc(base_state)
    fork = SharedText(doc)
    return Merged(fork._update_from(lambda: fork.become(new)), doc.get_update())


def _size(text: str) -> int:
    return len(text.encode())


def _word_edits(offset: int, old: str, new: str) -> list[_Edit]:
    edits = []
    position = 0
    for start, end, new_start, new_end in changes(old, new):
        offset += _size(old[position:start])
        position = start
        edits.append(_Edit(offset, old[start:end], new[new_start:new_end]))
    return edits


def _deletion(state: Update, spans: Iterable[Sequence[int]]) -> bytes:
    """An update that deletes the whole characters that the spans touch, and names no unknown id."""
    wanted = defaultdict(list)
    for client, clock, length in spans:
        if state.structs.get(client):
            wanted[client].append((clock, clock + length))
    deleted = {}
    for client, ranges in wanted.items():
        structs = state.structs[client]
        known = (structs[-1][0] & CLOCK_MASK) + structs[-1][1]
        middles = {middle for struct in structs for middle in pair_middles(struct)}
        edges = range_edges((max(low, 0), min(high, known)) for low, high in ranges)
        whole = ((low - (low in middles), high + (high in middles)) for low, high in edge_ranges(edges))
        if edges:
            deleted[client] = range_edges(whole)
    return encode_update(Update({}, deleted))
