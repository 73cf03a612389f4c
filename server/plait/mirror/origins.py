"""Works out from the words alone which version of a text a save was made from.

An editor may hold a version that the mirror has since replaced. Its save then shows nothing of the newer ones.
That is a guess, so the words that it puts at risk are worked out apart from it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from plait_sync.differences import Change, changes

# Unrelated passages share short words, by chance.
_CHANCE_LENGTH = 24
# So many of an update's letters are in a save only if its author had the update.
_CERTAIN_LETTERS = 80
# Two people can paste the same paragraph, so it takes more than that to lose a line without a copy.
_SURE_LETTERS = 400
_SAMPLES = 8

Range = tuple[int, int]


class Origin(NamedTuple):
    version: int
    is_doubtful: bool
    """Merging from it undoes part of an update that the save's author may never have had."""


def origin(versions: Sequence[str], saved: str) -> Origin:
    """`versions` run from old to new. Where the save could be from either of two, the older keeps more words."""
    nearest, newest = _nearest(versions, saved), len(versions) - 1
    at = nearest if nearest < newest and _is_before(versions[nearest], versions[newest], saved) else newest
    while at and _is_before(versions[at - 1], versions[at], saved):
        at -= 1
    others = {0, nearest, *(at - 2**power for power in range(at.bit_length()))}
    return Origin(at, any(_may_undo(versions[other], versions[at], saved) for other in others if other < at))


def _nearest(versions: Sequence[str], saved: str) -> int:
    """Versions differ more the further apart they are, so a few samples narrow the search."""

    def distance(at: int) -> int:
        return sum(c.end - c.start + c.new_end - c.new_start for c in _edits(versions[at], saved))

    low, high = 0, len(versions) - 1
    while True:
        step = max((high - low) // _SAMPLES, 1)
        best = min([*range(high, low, -step), low], key=distance)
        if step == 1:
            return best
        low, high = max(low, best - step), min(high, best + step)


def _is_before(older: str, newer: str, saved: str) -> bool:
    """Whether the save seems not to know of the update from `older` to `newer`."""
    update = _edits(older, newer)
    weights = list(_weights(newer, _added(newer, update), _edits(newer, saved)))
    size = sum(whole for whole, _ in weights)
    if sum(left for _, left in weights) >= _CERTAIN_LETTERS:
        return False
    if size and 4 * sum(left for whole, left in weights if 3 * left >= 2 * whole) >= size:
        return False
    # Where the update deleted or replaced something, a save from before it would still have that.
    removed = _weights(older, [(c.start, c.end) for c in update], _edits(older, saved))
    return any(2 * left >= whole for whole, left in removed)


def _may_undo(older: str, newer: str, saved: str) -> bool:
    """A save from before an update takes back each part of it, but for what its author happens to have typed too."""
    update, edits = _edits(older, newer), _edits(newer, saved)
    removed = _weights(older, [(c.start, c.end) for c in update], _edits(older, saved))
    if any(4 * left > 3 * whole for whole, left in removed):
        return True
    parts = list(_weights(newer, [(c.new_start, c.new_end) for c in update], edits))
    kept = sum(left for _, left in parts)
    if any(2 * left < whole or (left < whole and kept < _CERTAIN_LETTERS) for whole, left in parts):
        return True
    lines = _weights(newer, _added(newer, update), edits)
    return kept < _SURE_LETTERS and any(2 * left < whole for whole, left in lines)


def _edits(old: str, new: str) -> list[Change]:
    """The changes, joined across what two different passages have in common by chance."""
    joined: list[Change] = []
    for change in changes(old, new):
        while joined and _is_chance(old[joined[-1].end : change.start], joined[-1], change):
            last = joined.pop()
            change = change._replace(start=last.start, new_start=last.new_start)
        joined.append(change)
    return joined


def _is_chance(shared: str, *around: Change) -> bool:
    sizes = (max(c.end - c.start, c.new_end - c.new_start) for c in around)
    return len(shared) <= min(_CHANCE_LENGTH, *sizes) and "\n" not in shared


def _added(text: str, update: list[Change]) -> Iterator[Range]:
    """Line by line. Blank lines count only where a change has nothing else."""
    for _, _, start, end in update:
        is_blank = text[start:end].isspace()
        for line in text[start:end].splitlines(keepends=True):
            if is_blank or not line.isspace():
                yield start, start + len(line)
            start += len(line)


def _weights(text: str, ranges: Iterable[Range], edits: list[Change]) -> Iterator[tuple[int, int]]:
    """For each range in order, its letters and how many of them the edits leave. Without letters, marks count."""
    cuts = [(c.start, c.end) for c in reversed(edits)]
    for start, end in ranges:
        weigh, gone = _letters if _letters(text[start:end]) else len, 0
        while cuts and cuts[-1][0] < end:
            gone += weigh(text[max(cuts[-1][0], start) : min(cuts[-1][1], end)])
            if cuts[-1][1] > end:
                break
            cuts.pop()
        whole = weigh(text[start:end])
        yield whole, whole - gone


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
