"""The Yjs v1 update format, as far as root maps of strings use it. Ids are packed as in `updates`."""

from collections.abc import Collection
from typing import NamedTuple

from plait_sync.problems import Refusal
from plait_sync.updates import (
    CLOCK_BITS,
    CLOCK_MASK,
    EDGE,
    MAX_CLOCK,
    Update,
    decode_update,
    encode_update,
    malformed,
    read_id,
    read_varbytes,
    read_varint,
    too_many_entries,
    write_id,
    write_varbytes,
    write_varint,
)

MAX_KEY_BYTES = 200

_DELETED, _ANY, _SKIP = 1, 8, 10
_HAS_ORIGIN, _HAS_KEY = 0x80, 0x20
_IN_ROOT, _ANY_STRING = b"\1", b"\x77"

Key = tuple[bytes, bytes]
"""A root map's name, and a key in it."""


class Write(NamedTuple):
    """One value or, once they are deleted, a run of values that each replaced the one before."""

    first: int
    length: int
    origin: int
    """The value that it replaced, or EDGE."""
    key: Key | None
    """Stated only where there is no origin."""
    value: bytes | None


class MapUpdate(NamedTuple):
    writes: dict[int, list[Write]]
    deleted: dict[int, list[int]]


def _other_shape(roots: Collection[bytes]) -> Refusal:
    names = ", ".join(sorted(root.decode() for root in roots))
    return Refusal(
        "invalid",
        f"This document holds only strings, under keys of 1 to {MAX_KEY_BYTES} bytes, in the Y.Maps named {names}. "
        "The edit has something else, such as a number, an object or another shared type.",
    )


def decode(data: bytes, roots: Collection[bytes], max_entries: int = MAX_CLOCK) -> MapUpdate:
    writes: dict[int, list[Write]] = {}
    clients, at = read_varint(data, 0)
    for _ in range(clients):
        count, at = read_varint(data, at)
        client, at = read_varint(data, at)
        if client in writes:
            raise malformed("it lists a client twice")
        writes[client], at = _read_writes(data, at, client, count, roots, max_entries - 1)
        max_entries -= max(count, len(writes[client])) + 1
    return MapUpdate(writes, decode_update(b"\0" + data[at:], max_entries).deleted)


def _read_writes(
    data: bytes, at: int, client: int, count: int, roots: Collection[bytes], room: int
) -> tuple[list[Write], int]:
    if count > room:
        raise too_many_entries(count, data)
    writes: list[Write] = []
    clock, at = read_varint(data, at)
    for _ in range(count):
        info = data[at] if at < len(data) else _SKIP  # Reading the length then reports the end.
        at += 1
        if info == _SKIP:
            length, at = read_varint(data, at)
            clock += length
            continue
        # A right origin is refused with the other kinds: a map's value always goes last.
        kind = info & ~(_HAS_ORIGIN | _HAS_KEY)
        if kind not in (_ANY, _DELETED):
            raise _other_shape(roots)
        origin, key = EDGE, None
        if info & _HAS_ORIGIN:
            origin, at = read_id(data, at)
        elif info & _HAS_KEY and data.startswith(_IN_ROOT, at):
            root, at = read_varbytes(data, at + 1)
            name, at = _read_string(data, at)
            if root not in roots or not 0 < len(name) <= MAX_KEY_BYTES:
                raise _other_shape(roots)
            key = root, name
        else:
            raise _other_shape(roots)
        length, at = read_varint(data, at)
        if not length:
            raise malformed("it has an empty insertion")
        if clock + length > MAX_CLOCK:
            raise malformed("a clock is out of range")
        first = client << CLOCK_BITS | clock
        clock += length
        if kind == _DELETED:
            writes.append(Write(first, length, origin, key, None))
            continue
        if len(writes) + length > room:
            raise too_many_entries(length, data)
        for unit in range(first, first + length):
            if not data.startswith(_ANY_STRING, at):
                raise _other_shape(roots)
            value, at = _read_string(data, at + 1)
            writes.append(Write(unit, 1, origin, key, value))
            origin, key = unit, None
    return writes, at


def _read_string(data: bytes, at: int) -> tuple[bytes, int]:
    encoded, at = read_varbytes(data, at)
    try:
        encoded.decode()
    except UnicodeDecodeError:
        raise malformed("its text is not UTF-8") from None
    return encoded, at


def encode(update: MapUpdate) -> bytes:
    """Each client has at least one write, and no gap between its writes."""
    out = bytearray()
    write_varint(out, len(update.writes))
    # Yjs's mergeUpdates relies on falling client ids.
    for client in sorted(update.writes, reverse=True):
        writes = update.writes[client]
        write_varint(out, len(writes))
        write_varint(out, client)
        write_varint(out, writes[0].first & CLOCK_MASK)
        for _, length, origin, key, value in writes:
            out.append((_DELETED if value is None else _ANY) | _HAS_KEY | (0 if key else _HAS_ORIGIN))
            if key:
                out += _IN_ROOT
                write_varbytes(out, key[0])
                write_varbytes(out, key[1])
            else:
                write_id(out, origin)
            write_varint(out, length)
            if value is not None:
                out += _ANY_STRING
                write_varbytes(out, value)
    return bytes(out) + encode_update(Update({}, update.deleted))[1:]
