"""Cuts a JSON file into its conversations without parsing them, so one that is broken or huge fails alone."""

import re
from collections.abc import Iterator
from typing import IO

from plait_sync.problems import Refusal

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 64
MAX_CONTAINERS = 1_000_000
_READ_BYTES = 2**20

# Before Python 3.11.5, a possessive group that fails half-way keeps its place unless its last choice is `(?!)`.
_IN_STRING = rb'(?:[^"\\]++|\\.|(?!))*+'
_UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"' + _IN_STRING + rb'"|(?!))*+', re.DOTALL)
_UP_TO_QUOTE = re.compile(_IN_STRING, re.DOTALL)
_BETWEEN = re.compile(rb"(?:[\s,]++|null|\xef\xbb\xbf|(?!))*+")


class Broken(Refusal):
    """Says why something cannot be imported."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid", message)


def objects(file: IO[bytes]) -> Iterator[bytes | Broken]:
    """The objects of a top-level array, or objects that stand alone. Raises `Broken` where it cannot go on."""
    data, at, brackets = b"", 0, b"[]"
    while True:
        if len(data) - at < 4:
            data, at = data[at:] + file.read(_READ_BYTES), 0
        if at == len(data):
            break
        if (end := _end(_BETWEEN, data, at)) > at:
            at = end
        elif data[at] == ord("{"):
            found, data, at = _rest_of_object(file, data, at)
            yield found
        elif data[at] in brackets[:1]:
            brackets, at = brackets[1:], at + 1
        else:
            raise Broken("It is not a list of conversations in JSON, saved as UTF-8, or it is damaged here.")
    if brackets == b"]":
        raise _cut_short()


def _end(pattern: re.Pattern[bytes], data: bytes, at: int) -> int:
    match = pattern.match(data, at)
    return match.end() if match else at


def _cut_short() -> Broken:
    return Broken("It ends too early. Download it again.")


def _rest_of_object(file: IO[bytes], data: bytes, start: int) -> tuple[bytes | Broken, bytes, int]:
    """The object at `start`, then the buffer and the place after it."""
    pieces: list[bytes] = []
    at, size, depth, deepest, containers, is_in_string = start, 0, 0, 0, 0, False
    while True:
        at = _end(_UP_TO_QUOTE if is_in_string else _UP_TO_BRACKET, data, at)
        if at == len(data) or data[at] == ord("\\"):
            if (size := size + at - start) <= MAX_BYTES:
                pieces.append(data[start:at])
            if not (more := file.read(_READ_BYTES)):
                raise _cut_short()
            data, at, start = data[at:] + more, 0, 0
            continue
        byte, at = data[at], at + 1
        if byte == ord('"'):
            is_in_string = not is_in_string
        elif byte in b"[{":
            depth, containers = depth + 1, containers + 1
            deepest = max(deepest, depth)
            # Going through its brackets one by one would take minutes.
            if containers > MAX_CONTAINERS:
                raise Broken(f"A conversation in it has over {MAX_CONTAINERS:,} lists and objects.")
        elif (depth := depth - 1) == 0:
            break
    if size + at - start > MAX_BYTES:
        return Broken(f"It is over {MAX_BYTES // 2**20} MB."), data, at
    if deepest > MAX_DEPTH:
        return Broken(f"It is nested over {MAX_DEPTH} levels deep."), data, at
    return b"".join([*pieces, data[start:at]]), data, at
