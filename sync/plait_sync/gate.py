"""The check that a device's update passes before it is stored, relayed or given to pycrdt.

What the gate admits never crashes a later load, and reads the same in Yjs and pycrdt. It works on
an outline of the document, so the server relays edits without loading a Doc.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from msgspec import Struct as Record

from plait_sync.caret import KEY_BYTES, Caret
from plait_sync.ordering import Ordering
from plait_sync.problems import Refusal
from plait_sync.updates import (
    CLOCK_BITS,
    CLOCK_MASK,
    EDGE,
    Struct,
    Update,
    decode_update,
    edge_ranges,
    encode_update,
    encode_vector,
    pair_middles,
    range_edges,
)

MAX_UPDATE_BYTES = 8 * 1024 * 1024
# Living text, in UTF-16 units.
MAX_TEXT_LENGTH = 16_000_000
# Separately placed insertions plus separate deleted ranges. Typing a long article leaves about 20,000.
MAX_PIECES = 500_000
# See Ordering.effort. It takes some 3,000 people typing at the very same place, unaware of each other.
MAX_EFFORT = 5_000_000
_MAX_CARETS = 64


class Admitted(Record, frozen=True, gc=False):
    """`update` holds only what is new, and is empty if nothing is."""

    update: bytes


class Missing(Record, frozen=True):
    """The update builds on something that the server lacks: store nothing, and resync."""


class UnknownIdError(LookupError):
    def __init__(self) -> None:
        super().__init__("The update builds on one that the outline has not taken in.")


def _split_character() -> Refusal:
    return Refusal("invalid", "The edit cuts a character, such as an emoji, in half.")


def document_full(limit: str) -> Refusal:
    return Refusal("too_large", f"The document would have {limit}. Continue in a new one.")


def read_only() -> Refusal:
    return Refusal("forbidden", "You may read this document but not edit it.")


def check_size(update: bytes) -> None:
    if len(update) > MAX_UPDATE_BYTES:
        raise Refusal("too_large", f"The edit is over {MAX_UPDATE_BYTES >> 20} MB. Make it in smaller parts.")


class Outline:
    """What is known of one text document, without its text."""

    __slots__ = ("_carets", "_deleted", "_deleted_ranges", "_length", "_ordering", "_pair_middles")

    def __init__(self) -> None:
        self._ordering = Ordering()
        # By client. Pairs outlive their deletion, as a merged update inserts before it deletes.
        self._pair_middles: dict[int, array[int]] = {}
        self._deleted: dict[int, list[int]] = {}
        self._deleted_ranges = 0
        self._length = 0
        self._carets: dict[bytes, Caret] = {}

    def vector(self) -> bytes:
        return encode_vector(self._ordering.clocks)

    def absorb(self, update: bytes) -> None:
        """Take in a committed update or a whole state, which may repeat what is known."""
        self._take(self._news(decode_update(update)), trusted=True)

    def admit(self, update: bytes, *, writable: bool) -> Admitted | Missing:
        """Take in a device's update, or raise Refusal. The outline changes only on `Admitted`."""
        if writable and self._goes_on_typing(update):
            return Admitted(update)
        check_size(update)
        news = self._news(decode_update(update, MAX_PIECES))
        if not news.structs and not news.deleted:
            return Admitted(b"")
        if not writable:
            raise read_only()
        try:
            self._take(news, trusted=False)
        except UnknownIdError:
            return Missing()
        if len(self._carets) > _MAX_CARETS:
            self._carets.clear()
        if len(news.structs) == 1:
            (structs,) = news.structs.values()
            caret = Caret(structs[-1])
            self._carets[caret.key] = caret
        return Admitted(encode_update(news))

    def _goes_on_typing(self, update: bytes) -> bool:
        """Take in text that lengthens an admitted insertion. Its neighbours were checked with that one."""
        caret = self._carets.pop(update[:KEY_BYTES], None)
        if caret is None:
            return False
        length = caret.typed(update)
        if not 0 < length <= MAX_TEXT_LENGTH - self._length:
            return False
        if not self._ordering.extend(caret.first, length, caret.right):
            return False
        self._length += length
        caret.advance(length)
        self._carets[caret.key] = caret
        return True

    def _news(self, update: Update) -> Update:
        """The part of an update that is not yet known."""
        new_structs = {}
        for client, structs in update.structs.items():
            unknown = client << CLOCK_BITS | self._ordering.clocks.get(client, 0)
            if structs and structs[0][0] < unknown:
                structs = [_tail(struct, unknown) for struct in structs if struct[0] + struct[1] > unknown]
            if structs:
                new_structs[client] = structs
                # A struct without text is deleted whether or not the delete set says so.
                for struct in structs:
                    if struct[4] is None:
                        update.deleted[client] = _with_textless(update.deleted.get(client, ()), structs)
                        break
        new_deleted = {}
        for client, edges in update.deleted.items():
            if new_edges := _without(edges, self._deleted.get(client, ())):
                new_deleted[client] = new_edges
        return Update(new_structs, new_deleted)

    def _take(self, news: Update, *, trusted: bool) -> None:
        ordering = self._ordering
        effort, run_count = ordering.effort, ordering.run_count
        placed: list[Struct] = []
        try:
            growth = self._place_all(news.structs, placed, trusted)
            more_ranges = 0
            for client, edges in news.deleted.items():
                if edges[-1] > ordering.clocks.get(client, 0):
                    raise UnknownIdError
                if not trusted and any(self._splits_pair(client << CLOCK_BITS | edge) for edge in edges):
                    raise _split_character()
                growth -= sum(edges[1::2]) - sum(edges[::2])
                known = self._deleted.get(client, ())
                more_ranges += len(edges) // 2 - sum(_holds(known, edge) for edge in edges)
            if not trusted:
                # A document at a limit can still shrink.
                if growth > 0 and self._length + growth > MAX_TEXT_LENGTH:
                    raise document_full(f"more than {MAX_TEXT_LENGTH:,} characters")
                pieces = ordering.run_count + self._deleted_ranges + more_ranges
                if pieces > MAX_PIECES and pieces > run_count + self._deleted_ranges:
                    raise document_full(f"a history of more than {MAX_PIECES:,} separate changes")
        except (Refusal, UnknownIdError):
            self._unplace(placed)
            ordering.effort = effort
            raise
        self._length += growth
        self._deleted_ranges += more_ranges
        for client, edges in news.deleted.items():
            _include(self._deleted.setdefault(client, []), edges)

    def _place_all(self, structs: dict[int, list[Struct]], placed: list[Struct], trusted: bool) -> int:
        """Place each struct after those that it names, and return their total length."""
        ordering = self._ordering
        allowed_effort = max(MAX_EFFORT, ordering.effort)
        total = 0
        progress = dict.fromkeys(structs, 0)
        # Each client here waits for the next, until that one has placed the id that is its value.
        waiting: dict[int, int] = {}
        for start, own in structs.items():
            client, goal = start, own[-1][0]
            while True:
                if ordering.knows(goal):
                    if not waiting:
                        break
                    client, goal = waiting.popitem()
                    continue
                if progress.get(client, 0) == len(structs.get(client, ())):
                    raise UnknownIdError
                struct = structs[client][progress[client]]
                first, length, origin, right, _ = struct
                if first & CLOCK_MASK != ordering.clocks.get(client, 0):
                    raise UnknownIdError
                needed = right if ordering.knows(origin) else origin
                if not ordering.knows(needed):
                    waiting[client] = goal
                    client, goal = needed >> CLOCK_BITS, needed
                    if client in waiting:
                        raise Refusal("invalid", "The edit places text next to text that was typed after it.")
                    continue
                if not trusted:
                    self._check_place(origin, right)
                ordering.add(first, length, origin, right)
                placed.append(struct)
                if middles := pair_middles(struct):
                    self._pair_middles.setdefault(client, array("I")).extend(middles)
                if ordering.effort > allowed_effort and not trusted:
                    raise document_full("too many simultaneous insertions at one place")
                progress[client] += 1
                total += length
        return total

    def _check_place(self, origin: int, right: int) -> None:
        if self._pair_middles and (
            (origin != EDGE and self._splits_pair(origin + 1)) or (right != EDGE and self._splits_pair(right))
        ):
            raise _split_character()
        if not self._ordering.could_be_neighbours(origin, right):
            raise Refusal("invalid", "The edit places text between characters that were never side by side.")

    def _splits_pair(self, unit: int) -> bool:
        return _holds(self._pair_middles.get(unit >> CLOCK_BITS, ()), unit & CLOCK_MASK)

    def _unplace(self, placed: list[Struct]) -> None:
        for first, *_ in reversed(placed):
            self._ordering.undo_add(first)
            if middles := self._pair_middles.get(first >> CLOCK_BITS):
                del middles[bisect_left(middles, first & CLOCK_MASK) :]
                if not middles:
                    del self._pair_middles[first >> CLOCK_BITS]


def _tail(struct: Struct, start: int) -> Struct:
    """The part of a struct from the id `start` on."""
    first, length, _, right, text = struct
    known = start - first
    if known <= 0:
        return struct
    if text is not None:
        try:
            text = text.encode("utf-16-le")[2 * known :].decode("utf-16-le")
        except UnicodeDecodeError:
            raise _split_character() from None
    return start, length - known, start - 1, right, text


def _holds(rising: Sequence[int], value: int) -> bool:
    index = bisect_left(rising, value)
    return index < len(rising) and rising[index] == value


def _with_textless(edges: Sequence[int], structs: list[Struct]) -> list[int]:
    textless = ((first & CLOCK_MASK, length) for first, length, _, _, text in structs if text is None)
    return range_edges([*edge_ranges(edges), *((clock, clock + length) for clock, length in textless)])


def _without(edges: Sequence[int], known: Sequence[int]) -> list[int]:
    """The ranges of `edges` less those of `known`. An even index into edges falls outside every range."""
    rest = []
    for start, end in edge_ranges(edges):
        low, high = bisect_right(known, start), bisect_left(known, end)
        if low % 2 == 0:
            rest.append(start)
        rest += known[low:high]
        if high % 2 == 0:
            rest.append(end)
    return rest


def _include(known: list[int], edges: list[int]) -> None:
    """Add ranges that overlap none of `known`: where two touch, the shared edge cancels out."""
    # A few ranges are cheapest one by one; many would each shift the whole list.
    for batch in [edges] if len(edges) > 64 else edge_ranges(edges):
        low, high = bisect_left(known, batch[0]), bisect_right(known, batch[-1])
        known[low:high] = sorted(set(known[low:high]).symmetric_difference(batch))
