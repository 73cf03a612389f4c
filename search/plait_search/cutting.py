"""Cuts a long text where its content says to, so that an edit changes the pieces around it and no others."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

_BREAKS = [re.compile(r"\n+"), re.compile(r"[.!?] +"), re.compile(r"\s+")]
_WORD_END = re.compile(r"\W|$")
_CONTEXT = 24
_LONGEST_WORD = 100


class Piece(NamedTuple):
    line: int
    """Where it starts, counting from 1."""
    text: str


def cut(text: str, most: int, overlap: int = 0) -> Iterator[Piece]:
    """Each piece runs on for about `overlap` characters into the next, so a phrase across a cut is in one."""
    start, line = 0, 1
    while start < len(text):
        end = len(text) if len(text) - start <= most else _break(text, start + most // 4, start + most)
        beyond = min(len(text), end + overlap)
        if overlap and (word_end := _WORD_END.search(text, beyond, beyond + _LONGEST_WORD)):
            beyond = word_end.start()
        if (piece := text[start:beyond]).strip():
            yield Piece(line, piece)
        start, line = end, line + text.count("\n", start, end)


def _break(text: str, first: int, last: int) -> int:
    """The break whose surroundings have the least checksum: a window that has shifted mostly finds the same."""
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, first, last)]:
            return min(
                ends, key=lambda end: (zlib.crc32(text[end - _CONTEXT : end + _CONTEXT].encode()), -end)
            )
    return last
