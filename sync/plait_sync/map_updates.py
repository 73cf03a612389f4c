"""The Yjs v1 update format, as far as root maps of strings use it. Ids are packed as in `updates`."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from plait_sync.problems import Refusal
from plait_sync.updates import (
    EDGE,
    MAX_CLOCK,
    first_id,
    read_clients,
    read_id,
    read_kind,
    read_text,
    read_varbytes,
    read_varint,
    too_many_entries,
    varint,
    write_clients,
    write_id,
    write_varbytes,
)

MAX_KEY_BYTES = 200

_DELETED, _ANY = 1, 8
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
    return MapUpdate(*read_clients(data, max_entries, partial(_read_writes, data, roots)))


def _read_writes(
    data: bytes, roots: Collection[bytes], at: int, client: int, count: int, room: int
) -> tuple[list[Write], int]:
    writes: list[Write] = []
    clock, at = read_varint(data, at)
    for _ in range(count):
        info, at, clock = read_kind(data, at, clock)
        if info is None:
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
        first = first_id(client, clock, length)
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
    text, at = read_text(data, at)
    return text.encode(), at


def encode(update: MapUpdate) -> bytes:
    return write_clients(*update, _write)


def _write(out: bytearray, write: Write) -> None:
    _, length, origin, key, value = write
    out.append((_DELETED if value is None else _ANY) | _HAS_KEY | (0 if key else _HAS_ORIGIN))
    if key:
        out += _IN_ROOT
        write_varbytes(out, key[0])
        write_varbytes(out, key[1])
    else:
        write_id(out, origin)
    out += varint(length)
    if value is not None:
        out += _ANY_STRING
        write_varbytes(out, value)
