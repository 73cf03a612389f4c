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

# A longer stretch is compared by lines first.
_WORDWISE_LENGTH = 50_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Spaces, punctuation and CJK characters stand alone. All else runs together, which keeps accents,
# flags and joined emoji whole.
_ALONE = r"\s!-/:-@\[-^`{-~\u3000-\u3098\u309b-\u30ff\u3400-\u9fff\uff00-\uff65"
_MARKS = r"\u0300-\u036f\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef"
_WORD = re.compile(rf"[^{_ALONE}]+|\r\n|.[{_MARKS}]*", re.DOTALL)
# Each distinct token is compared as one character from this range, which has no surrogates.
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
    whole = _narrowed(old, new)
    long = whole.end - whole.start > _WORDWISE_LENGTH
    blocks = _refine(old, new, whole, _LINE, deadline) if long else [whole]
    found = [change for block in blocks for change in _refine(old, new, block, _WORD, deadline)]
    return _joined(old, found)


def _narrowed(old: str, new: str) -> Change:
    """All but the words that the texts start and end with alike."""
    head = _shared_length(old, new)
    head = max(old.rfind(" ", 0, head), old.rfind("\n", 0, head), 0)
    old_backwards = old[head:][::-1]
    tail = _shared_length(old_backwards, new[head:][::-1])
    tail = max(old_backwards.rfind(" ", 0, tail), old_backwards.rfind("\n", 0, tail), 0)
    return Change(head, len(old) - tail, head, len(new) - tail)


def _shared_length(one: str, other: str) -> int:
    """The length of the common prefix, by halving, which leaves the comparing to C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one.startswith(other[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _refine(old: str, new: str, block: Change, token: re.Pattern[str], deadline: float) -> Iterator[Change]:
    """The tokens that differ within a block."""
    if block.start == block.end or block.new_start == block.new_end or time.process_time() > deadline:
        yield block
        return
    before = token.findall(old, block.start, block.end)
    after = token.findall(new, block.new_start, block.new_end)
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
