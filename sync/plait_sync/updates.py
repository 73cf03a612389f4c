"""The Yjs v1 update format: its frame, and the structs that plain text uses.

Each UTF-16 unit of a text has an id: its author's client id and that author's clock. Here the two
are packed into one integer, so that the units of a struct have consecutive ids.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import pycrdt

from plait_sync.problems import Refusal

TEXT_ROOT = "content"
EMPTY_UPDATE = b"\x00\x00"

CLOCK_BITS = 32
CLOCK_MASK = (1 << CLOCK_BITS) - 1
# pycrdt does signed 32-bit arithmetic on clocks.
MAX_CLOCK = 2**31 - 1
MAX_VECTOR_CLIENTS = 100_000
# As an origin, the start of the text; as a right origin, its end.
EDGE = -1

_DELETED, _STRING, _SKIP = 1, 4, 10
_HAS_ORIGIN, _HAS_RIGHT, _KIND_AND_KEY = 0x80, 0x40, 0x3F
_IN_TEXT_ROOT = bytes([1, len(TEXT_ROOT)]) + TEXT_ROOT.encode()
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

T = TypeVar("T")

# Characters typed in one go: first id, UTF-16 length, the ids that were to their left and right at
# the time, and the text (None once deleted). A plain tuple, as one is made for every keystroke.
Struct = tuple[int, int, int, int, str | None]


class Update(NamedTuple):
    """By client: structs in clock order, and deleted clocks as sorted edges (start, end, start, ...)."""

    structs: dict[int, list[Struct]]
    deleted: dict[int, list[int]]


def malformed(reason: str) -> Refusal:
    return Refusal("invalid", f"The data is not in the Yjs format: {reason}.")


def _not_plain_text() -> Refusal:
    return Refusal(
        "invalid",
        f"This document holds only plain text, in a Y.Text named '{TEXT_ROOT}'. "
        "The edit has something else, such as formatting, an embed or another shared type.",
    )


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at `at`, and the offset after it."""
    try:
        value = data[at]
        if value < 0x80:
            return value, at + 1
        value -= 0x80
        for shift in (7, 14, 21, 28, 35, 42, 49):
            at += 1
            byte = data[at]
            if byte < 0x80:
                if shift == 49 and byte > 0x0F:
                    break
                return value + (byte << shift), at + 1
            value += (byte - 0x80) << shift
    except IndexError:
        raise malformed("it ends too soon") from None
    raise malformed("a number has more than 53 bits")


def read_varbytes(data: bytes, at: int) -> tuple[bytes, int]:
    """The length-prefixed bytes at `at`, and the offset after them."""
    length, at = read_varint(data, at)
    end = at + length
    if end > len(data):
        raise malformed("it ends too soon")
    return data[at:end], end


def varint(value: int) -> bytes:
    if value < 0x80:
        return b"%c" % value
    if value < 0x4000:
        return b"%c%c" % (value & 0x7F | 0x80, value >> 7)
    return b"%c%c%b" % (value & 0x7F | 0x80, value >> 7 & 0x7F | 0x80, varint(value >> 14))


def write_varbytes(out: bytearray, data: bytes) -> None:
    out += varint(len(data))
    out += data


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def pair_middles(struct: Struct) -> list[int]:
    """The clocks of the second halves of surrogate pairs: a text must never be cut before one."""
    first, length, _, _, text = struct
    if text is None or len(text) == length:
        return []
    return [match.start() + n for n, match in enumerate(_ASTRAL.finditer(text), (first & CLOCK_MASK) + 1)]


def range_edges(ranges: Iterable[tuple[int, int]]) -> list[int]:
    """The union of (start, end) ranges, as strictly rising edges."""
    edges: list[int] = []
    for start, end in sorted(ranges):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        elif start < end:
            edges += (start, end)
    return edges


def edge_ranges(edges: Sequence[int]) -> Iterable[tuple[int, int]]:
    return zip(edges[::2], edges[1::2], strict=True)


def decode_vector(data: bytes) -> dict[int, int]:
    count, at = read_varint(data, 0)
    if count > MAX_VECTOR_CLIENTS:
        raise malformed(f"a state vector names more than {MAX_VECTOR_CLIENTS:,} clients")
    clocks = {}
    for _ in range(count):
        client, at = read_varint(data, at)
        clocks[client], at = read_varint(data, at)
        if clocks[client] > MAX_CLOCK:
            raise malformed("a clock is out of range")
    if at != len(data):
        raise malformed("bytes follow its end")
    return clocks


def encode_vector(clocks: Mapping[int, int]) -> bytes:
    out = bytearray()
    out += varint(len(clocks))
    for client in sorted(clocks, reverse=True):
        out += varint(client)
        out += varint(clocks[client])
    return bytes(out)


def read_clients(
    data: bytes, max_entries: int, read: Callable[[int, int, int, int], tuple[list[T], int]]
) -> tuple[dict[int, list[T]], dict[int, list[int]]]:
    """Read an update that lists at most `max_entries` clients, structs and ranges.

    `read` takes an offset, a client, the number of its structs and how many entries may still come. It returns
    the structs and the offset after them.
    """
    structs: dict[int, list[T]] = {}
    clients, at = read_varint(data, 0)
    for _ in range(clients):
        count, at = read_varint(data, at)
        if count >= max_entries:
            raise too_many_entries(count, data)
        client, at = read_varint(data, at)
        if client in structs:
            raise malformed("it lists a client twice")
        structs[client], at = read(at, client, count, max_entries - 1)
        max_entries -= max(count, len(structs[client])) + 1

    deleted: dict[int, list[int]] = {}
    clients, at = read_varint(data, at)
    for _ in range(clients):
        client, at = read_varint(data, at)
        count, at = read_varint(data, at)
        max_entries -= count + 1
        if max_entries < 0:
            raise too_many_entries(count, data)
        if client in deleted:
            raise malformed("it lists a client twice")
        ranges = []
        for _ in range(count):
            clock, at = read_varint(data, at)
            length, at = read_varint(data, at)
            ranges.append((clock, clock + length))
        deleted[client] = range_edges(ranges)
    if at != len(data):
        raise malformed("bytes follow its end")
    return structs, deleted


def decode_update(data: bytes, max_entries: int = MAX_CLOCK) -> Update:
    return Update(
        *read_clients(data, max_entries, lambda at, client, count, _: _read_structs(data, at, client, count))
    )


def read_kind(data: bytes, at: int, clock: int) -> tuple[int | None, int, int]:
    """A struct's first byte, or None for a gap in clocks; then the offset and the clock that follow."""
    if at < len(data) and data[at] != _SKIP:
        return data[at], at + 1, clock
    length, at = read_varint(data, at + 1)
    return None, at, clock + length


def first_id(client: int, clock: int, length: int) -> int:
    if not length:
        raise malformed("it has an empty insertion")
    if clock + length > MAX_CLOCK:
        raise malformed("a clock is out of range")
    return client << CLOCK_BITS | clock


def read_text(data: bytes, at: int) -> tuple[str, int]:
    encoded, at = read_varbytes(data, at)
    try:
        return encoded.decode(), at
    except UnicodeDecodeError:
        raise malformed("its text is not UTF-8") from None


def too_many_entries(count: int, data: bytes) -> Refusal:
    if count > len(data):
        return malformed("it ends too soon")
    return Refusal("too_large", "The edit has too many separate changes. Send it in smaller parts.")


def _read_structs(data: bytes, at: int, client: int, count: int) -> tuple[list[Struct], int]:
    structs: list[Struct] = []
    clock, at = read_varint(data, at)
    for _ in range(count):
        info, at, clock = read_kind(data, at, clock)
        if info is None:
            continue
        kind = info & _KIND_AND_KEY
        # This also refuses GC structs, which only the children of a deleted nested type become.
        if kind != _STRING and kind != _DELETED:
            raise _not_plain_text()
        origin = right = EDGE
        if info & _HAS_ORIGIN:
            origin, at = read_id(data, at)
        if info & _HAS_RIGHT:
            right, at = read_id(data, at)
        if info == kind:
            if not data.startswith(_IN_TEXT_ROOT, at):
                raise _not_plain_text()
            at += len(_IN_TEXT_ROOT)
        text = None
        if kind == _STRING:
            text, at = read_text(data, at)
            length = utf16_length(text)
        else:
            length, at = read_varint(data, at)
        structs.append((first_id(client, clock, length), length, origin, right, text))
        clock += length
    return structs, at


def read_id(data: bytes, at: int) -> tuple[int, int]:
    client, at = read_varint(data, at)
    clock, at = read_varint(data, at)
    if clock > MAX_CLOCK:
        raise malformed("a clock is out of range")
    return client << CLOCK_BITS | clock, at


def write_clients(
    structs: Mapping[int, Sequence[Any]],
    deleted: Mapping[int, list[int]],
    write: Callable[[bytearray, Any], None],
) -> bytes:
    """Each struct is a tuple that starts with its id. Each client has at least one, and no gap between them."""
    out = bytearray()
    out += varint(len(structs))
    # Yjs's mergeUpdates relies on falling client ids.
    for client in sorted(structs, reverse=True):
        out += varint(len(structs[client]))
        write_id(out, structs[client][0][0])
        for struct in structs[client]:
            write(out, struct)
    out += varint(len(deleted))
    for client in sorted(deleted, reverse=True):
        out += varint(client)
        out += varint(len(deleted[client]) // 2)
        for start, end in edge_ranges(deleted[client]):
            out += varint(start)
            out += varint(end - start)
    return bytes(out)


def encode_update(update: Update, root: str = TEXT_ROOT) -> bytes:
    def write(out: bytearray, struct: Struct) -> None:
        _, length, origin, right, text = struct
        kind = _DELETED if text is None else _STRING
        out.append(kind | (origin != EDGE and _HAS_ORIGIN) | (right != EDGE and _HAS_RIGHT))
        if origin != EDGE:
            write_id(out, origin)
        if right != EDGE:
            write_id(out, right)
        elif origin == EDGE:
            out.append(1)
            write_varbytes(out, root.encode())
        if text is None:
            out += varint(length)
        else:
            write_varbytes(out, text.encode())

    return write_clients(*update, write)


def write_id(out: bytearray, packed: int) -> None:
    out += varint(packed >> CLOCK_BITS)
    out += varint(packed & CLOCK_MASK)


@lru_cache(4096)
def continuation(client: int, right: int) -> bytes:
    """The start of an update that only adds text after its client's last character, as far as the text's length.

    It is a format for `%`, which takes the text's clock and the clock before it, as varints.
    """
    author = varint(client).replace(b"%", b"%%")
    head = b"\1\1%b%%b%c%b%%b" % (author, _STRING | _HAS_ORIGIN | (right != EDGE and _HAS_RIGHT), author)
    if right == EDGE:
        return head
    return head + (varint(right >> CLOCK_BITS) + varint(right & CLOCK_MASK)).replace(b"%", b"%%")


def append_update(root: str, client: int, clock: int, text: str) -> bytes:
    """Append to a root text that only `client` writes, and whose UTF-16 length so far is `clock`."""
    if not text:
        return EMPTY_UPDATE
    first = client << CLOCK_BITS | clock
    if not clock:
        return encode_update(Update({client: [(first, utf16_length(text), EDGE, EDGE, text)]}, {}), root)
    data = text.encode()
    return (continuation(client, EDGE) + b"%b%b\0") % (
        varint(clock),
        varint(clock - 1),
        varint(len(data)),
        data,
    )


def merge(updates: Sequence[bytes]) -> bytes:
    """One update for a few hundred trusted ones. The cost is quadratic: compact a log through a Doc."""
    return updates[0] if len(updates) == 1 else pycrdt.merge_updates(*updates)
