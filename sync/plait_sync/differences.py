"""The difference between two texts in whole words, so that edits merged with it stay readable."""

import re
import time
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from fast_diff_match_patch import diff  # type: ignore[import-not-found]

# Past either limit the difference is still right, but coarser.
SEARCH_SECONDS = 1.0
MAX_CHANGES = 4_000

# A longer stretch is cut up first: on repetitive text, the library is quadratic and ignores its deadline.
_BLOCK_LENGTH = 10_000
_PROBES = 9
_PROBE_LENGTH = 32
# Spaces, punctuation and CJK characters stand alone. All else runs together, which keeps accents,
# flags and joined emoji whole.
_ALONE = r"\s!-/:-@\[-^`{-~\u3000-\u3098\u309b-\u30ff\u3400-\u9fff\uff00-\uff65"
_MARKS = r"\u0300-\u036f\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef"
_WORD = re.compile(rf"[^{_ALONE}]+|\r\n|.[{_MARKS}]*", re.DOTALL)
# Each distinct word is compared as one character from this range, which has no surrogates.
_SYMBOLS = range(0xE000, 0x110000)


class Change(NamedTuple):
    """`old[start:end]` becomes `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def changes(old: str, new: str) -> list[Change]:
    """What turns `old` into `new`, in text order."""
    if old == new:
        return []
    deadline = time.process_time() + SEARCH_SECONDS
    return _joined(old, list(_search(old, new, Change(0, len(old), 0, len(new)), deadline)))


def _search(old: str, new: str, block: Change, deadline: float) -> Iterator[Change]:
    if old[block.start : block.end] == new[block.new_start : block.new_end]:
        return
    start, end, new_start, new_end = block = _narrowed(old, new, block)
    shorter = min(end - start, new_end - new_start)
    if not shorter or time.process_time() > deadline:
        yield block
    elif shorter > _BLOCK_LENGTH and (cuts := _matching_cuts(old, new, block))[0] < end:
        yield from _search(old, new, Change(start, cuts[0], new_start, cuts[1]), deadline)
        yield from _search(old, new, Change(cuts[0], end, cuts[1], new_end), deadline)
    else:
        yield from _differing_words(old, new, block, deadline)


def _narrowed(old: str, new: str, block: Change) -> Change:
    """A block without the words that both sides start and end with."""
    before, after = old[block.start : block.end], new[block.new_start : block.new_end]
    head = _shared_words(before, after)
    tail = _shared_words(before[head:][::-1], after[head:][::-1])
    return Change(block.start + head, block.end - tail, block.new_start + head, block.new_end - tail)


def _shared_words(one: str, other: str) -> int:
    """The length of the common prefix, up to its last space. Halving leaves the comparing to C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one.startswith(other[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return max(one.rfind(" ", 0, low), one.rfind("\n", 0, low), 0)


def _matching_cuts(old: str, new: str, block: Change) -> tuple[int, int]:
    """A place in the middle of a block's old text, and the same place in its new text."""
    start, end, new_start, new_end = block
    found = []
    for probe in range(_PROBES):
        share = (_PROBES + probe) / (3 * _PROBES)
        cut = _word_end(old, start + int(share * (end - start)), end)
        expected = new_start + int(share * (new_end - new_start))
        sample = old[cut : cut + _PROBE_LENGTH]
        places = {new.find(sample, expected, new_end), new.rfind(sample, new_start, expected + _PROBE_LENGTH)}
        if places := {place for place in places if 0 <= place <= new_end}:
            found.append((cut, min((abs(place - expected), place) for place in places)[1]))
    if not found:
        return _word_end(old, (start + end) // 2, end), _word_end(new, (new_start + new_end) // 2, new_end)
    # The median shift passes over a sample from a paragraph that has moved.
    return sorted(found, key=lambda cuts: cuts[1] - cuts[0])[len(found) // 2]


def _word_end(text: str, position: int, end: int) -> int:
    return next(_WORD.finditer(text, position, end)).end()


def _differing_words(old: str, new: str, block: Change, deadline: float) -> Iterator[Change]:
    before = _WORD.findall(old, block.start, block.end)
    after = _WORD.findall(new, block.new_start, block.new_end)
    distinct = dict.fromkeys(chain(before, after))
    if len(distinct) > len(_SYMBOLS):
        yield block
        return
    symbol = dict(zip(distinct, map(chr, _SYMBOLS), strict=False)).__getitem__
    steps = diff(
        "".join(map(symbol, before)),
        "".join(map(symbol, after)),
        timelimit=max(deadline - time.process_time(), 0.01),
        checklines=False,
        cleanup="No",
    )
    start, new_start = block.start, block.new_start
    index = new_index = 0
    for operation, count in steps:
        end, new_end = start, new_start
        if operation != "+":
            end += sum(map(len, before[index : index + count]))
            index += count
        if operation != "-":
            new_end += sum(map(len, after[new_index : new_index + count]))
            new_index += count
        if operation != "=":
            yield Change(start, end, new_start, new_end)
        start, new_start = end, new_end


def _joined(old: str, found: list[Change]) -> list[Change]:
    """Join changes that only a space parts, so that a phrase is replaced as one; then the closest."""
    gaps = {
        index: right.start - left.end
        for index, (left, right) in enumerate(pairwise(found), 1)
        if old[left.end : right.start] not in ("", " ")
    }
    kept = sorted(sorted(gaps, key=gaps.__getitem__, reverse=True)[: MAX_CHANGES - 1])
    return [
        Change(found[low].start, found[high - 1].end, found[low].new_start, found[high - 1].new_end)
        for low, high in pairwise([0, *kept, len(found)])
    ]
