"""The gate for a document of root maps whose values are strings. `gate` has the one for a text.

Yjs keeps every value that a key has had, as a tree in which a value's parent is the one that it replaced. The
present value is found by always taking the child of the highest client; all others count as deleted. So any known
origin is a safe one, and the outline needs only ids and sizes.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, repeat

from plait_sync import map_updates
from plait_sync.gate import (
    MAX_PIECES,
    Admitted,
    Missing,
    UnknownIdError,
    check_size,
    document_full,
    read_only,
)
from plait_sync.map_updates import Key, MapUpdate, Write
from plait_sync.problems import Refusal
from plait_sync.updates import CLOCK_BITS, CLOCK_MASK, EDGE, edge_ranges, encode_vector, range_edges

MAX_LIVING_BYTES = 24 * 2**20
MAX_KEYS = 500_000
MAX_WRITES = 2_000_000
# A value that was written unaware of another makes each later load walk that key's history.
MAX_EFFORT = 20_000_000


class _History:
    """One key's values."""

    __slots__ = ("forks", "path", "writes")

    def __init__(self) -> None:
        self.path = array("Q")
        """The clocks from the first value to the present one, each with its client's number above it."""
        self.writes = 0
        self.forks = 0


class _Client:
    """By clock: the value's key, its depth in that key's tree, its size plus one while it lives, and whether
    anything has replaced it."""

    __slots__ = ("depths", "id", "keys", "number", "replaced", "sizes")

    def __init__(self, id: int, number: int) -> None:
        self.id, self.number = id, number
        self.keys: list[_History] = []
        self.depths, self.sizes = array("I"), array("I")
        self.replaced = bytearray()


class MapOutline:
    """What is known of one document of maps, without its values."""

    def __init__(self, roots: Iterable[str]) -> None:
        self._roots = {root.encode() for root in roots}
        self._clients: dict[int, _Client] = {}
        self._numbered: list[_Client] = []
        self._histories: dict[Key, _History] = {}
        self._bytes = self._writes = self._effort = 0

    def vector(self) -> bytes:
        return encode_vector({id: len(client.keys) for id, client in self._clients.items()})

    def absorb(self, update: bytes) -> None:
        """Take in a committed update or a whole state, which may repeat what is known."""
        news = self._news(map_updates.decode(update, self._roots))
        self._take(self._in_order(news), news)

    def admit(self, update: bytes, *, writable: bool) -> Admitted | Missing:
        """Take in a device's update, or raise Refusal. The outline changes only on `Admitted`."""
        check_size(update)
        news = self._news(map_updates.decode(update, self._roots, MAX_PIECES))
        if not news.writes and not news.deleted:
            return Admitted(b"")
        if not writable:
            raise read_only()
        try:
            ordered = self._in_order(news)
        except UnknownIdError:
            return Missing()
        self._check_limits(ordered, news)
        self._take(ordered, news)
        return Admitted(map_updates.encode(news))

    def _clock(self, id: int) -> int:
        return len(self._clients[id].keys) if id in self._clients else 0

    def _news(self, update: MapUpdate) -> MapUpdate:
        """The part of an update that is not yet known."""
        new_writes, new_deleted = {}, {}
        for id, writes in update.writes.items():
            unknown = id << CLOCK_BITS | self._clock(id)
            if writes := [_tail(write, unknown) for write in writes if write.first + write.length > unknown]:
                new_writes[id] = writes
        for id in update.deleted.keys() | new_writes.keys():
            sizes = self._clients[id].sizes if id in self._clients else array("I")
            ranges = [
                (start, end)
                for start, end in edge_ranges(update.deleted.get(id, ()))
                if end > len(sizes) or any(sizes[start:end])
            ]
            # A write without a value is deleted whether or not the delete set says so.
            ranges += (
                (first & CLOCK_MASK, (first & CLOCK_MASK) + length)
                for first, length, _, _, value in new_writes.get(id, ())
                if value is None
            )
            if ranges:
                new_deleted[id] = range_edges(ranges)
        return MapUpdate(new_writes, new_deleted)

    def _in_order(self, news: MapUpdate) -> list[Write]:
        """Each write after the one that it replaces."""
        clocks = {id: self._clock(id) for id in news.writes}
        progress = dict.fromkeys(news.writes, 0)
        ordered: list[Write] = []

        def knows(unit: int) -> bool:
            id = unit >> CLOCK_BITS
            return unit == EDGE or unit & CLOCK_MASK < (clocks[id] if id in clocks else self._clock(id))

        for start, own in news.writes.items():
            # Each client here waits for the next, and goes on until it has placed the id that is its value.
            goals = {start: own[-1].first}
            while goals:
                id = next(reversed(goals))
                if knows(goals[id]):
                    goals.popitem()
                    continue
                if progress.get(id, 0) == len(news.writes.get(id, ())):
                    raise UnknownIdError
                write = news.writes[id][progress[id]]
                if write.first & CLOCK_MASK != clocks[id]:
                    raise UnknownIdError
                if knows(write.origin):
                    ordered.append(write)
                    clocks[id] += write.length
                    progress[id] += 1
                elif write.origin >> CLOCK_BITS in goals:
                    raise Refusal("invalid", "The edit replaces a value that was written after it.")
                else:
                    goals[write.origin >> CLOCK_BITS] = write.origin
        if any(edges[-1] > clocks.get(id, self._clock(id)) for id, edges in news.deleted.items()):
            raise UnknownIdError
        return ordered

    def _check_limits(self, ordered: list[Write], news: MapUpdate) -> None:
        """A document at a limit can still shrink."""
        if ordered and self._writes + sum(write.length for write in ordered) > MAX_WRITES:
            raise document_full(f"a history of more than {MAX_WRITES:,} changes")
        new_keys = {write.key for write in ordered if write.key and write.key not in self._histories}
        if new_keys and len(self._histories) + len(new_keys) > MAX_KEYS:
            raise document_full(f"more than {MAX_KEYS:,} separately changed values")
        growth = sum(len(write.value) + 1 for write in ordered if write.value is not None)
        growth -= sum(sum(client.sizes[start:end]) for client, start, end in self._ranges(news))
        if growth > 0 and self._bytes + growth > MAX_LIVING_BYTES:
            raise document_full(f"more than {MAX_LIVING_BYTES >> 20} MB")
        if (more := self._more_effort(ordered)) and self._effort + more > MAX_EFFORT:
            raise document_full("too many simultaneous changes of one value")

    def _more_effort(self, ordered: list[Write]) -> int:
        new_histories: dict[Key, _History] = {}
        # The keys of the new values, by client and then from its first new clock on.
        new_keys: dict[int, list[_History]] = {}
        replaced: set[int] = set()
        run_ends: set[int] = set()
        writes, forks = Counter[_History](), Counter[_History]()
        for first, length, origin, key, _ in ordered:
            if key:
                history = self._histories.get(key) or new_histories.setdefault(key, _History())
                is_fork = bool(history.writes or history in writes)
            elif (clock := origin & CLOCK_MASK) < (known := self._clock(id := origin >> CLOCK_BITS)):
                history = self._clients[id].keys[clock]
                is_fork = origin in replaced or bool(self._clients[id].replaced[clock])
            else:
                history = new_keys[id][clock - known]
                is_fork = origin in replaced or origin not in run_ends
            replaced.add(origin)
            run_ends.add(first + length - 1)
            new_keys.setdefault(first >> CLOCK_BITS, []).extend(repeat(history, length))
            writes[history] += length
            forks[history] += is_fork
        return sum(
            (history.forks + forks[history]) * (history.writes + count) - history.forks * history.writes
            for history, count in writes.items()
        )

    def _ranges(self, news: MapUpdate) -> Iterator[tuple[_Client, int, int]]:
        for id in news.deleted.keys() & self._clients.keys():
            for start, end in edge_ranges(news.deleted[id]):
                yield self._clients[id], start, end

    def _take(self, ordered: list[Write], news: MapUpdate) -> None:
        for write in ordered:
            self._place(write)
        for client, start, end in self._ranges(news):
            for clock in compress(range(start, end), client.sizes[start:end]):
                self._delete(client, clock)

    def _place(self, write: Write) -> None:
        first, length, origin, key, value = write
        id, clock = first >> CLOCK_BITS, first & CLOCK_MASK
        if id not in self._clients:
            self._clients[id] = _Client(id, len(self._numbered))
            self._numbered.append(self._clients[id])
        client = self._clients[id]
        if key:
            history = self._histories.get(key) or self._histories.setdefault(key, _History())
            depth, is_fork, is_on_path = 0, history.writes > 0, True
        else:
            parent, at = self._clients[origin >> CLOCK_BITS], origin & CLOCK_MASK
            history, depth, is_fork = parent.keys[at], parent.depths[at] + 1, bool(parent.replaced[at])
            is_on_path = depth <= len(history.path) and history.path[depth - 1] == _step(parent, at)
            parent.replaced[at] = 1
        path = history.path
        wins = is_on_path and (depth == len(path) or self._numbered[path[depth] >> CLOCK_BITS].id < id)
        if wins:
            if path:
                self._delete(self._numbered[path[-1] >> CLOCK_BITS], path[-1] & CLOCK_MASK)
            path[depth:] = array("Q", range(_step(client, clock), _step(client, clock) + length))
        size = len(value) + 1 if wins and value is not None else 0
        client.keys.extend(repeat(history, length))
        client.depths.extend(range(depth, depth + length))
        client.sizes.extend(repeat(size, length))
        client.replaced += b"\1" * (length - 1) + b"\0"
        self._effort -= history.forks * history.writes
        history.writes += length
        history.forks += is_fork
        self._effort += history.forks * history.writes
        self._writes += length
        self._bytes += size

    def _delete(self, client: _Client, clock: int) -> None:
        self._bytes -= client.sizes[clock]
        client.sizes[clock] = 0


def _step(client: _Client, clock: int) -> int:
    """An id that fits in 64 bits, which one with a client id of 53 does not."""
    return client.number << CLOCK_BITS | clock


def _tail(write: Write, start: int) -> Write:
    """The part of a write from the id `start` on."""
    known = start - write.first
    return write if known <= 0 else Write(start, write.length - known, start - 1, None, None)
