"""Works out from the words alone which version of a text a save was made from.

An editor may hold a version that the mirror has since replaced. Its save then shows nothing of the newer ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from plait_sync.differences import Change, changes

# Unrelated passages share short words, by chance.
_CHANCE_LENGTH = 24
# So many of an update's letters are in a save only if its author had the update.
_CERTAIN_LETTERS = 80
# Up to so many, such as a date or a status, are simply replaced by a later value.
_VALUE_LETTERS = 24
_SAMPLES = 8

Verdict = Literal["seen", "unseen", "overwritten"]
Range = tuple[int, int]


class Origin(NamedTuple):
    version: int
    is_doubtful: bool
    """The save rewrites the very passages that an update rewrote, so it may or may not follow that update."""


def origin(versions: Sequence[str], saved: str) -> Origin:
    """`versions` run from old to new. Where the save could be from either of two, the older keeps more words."""
    at, newest = _nearest(versions, saved), len(versions) - 1
    verdict = _verdict(versions[at], versions[newest], saved) if at < newest else "seen"
    is_doubtful = verdict == "overwritten"
    if verdict != "unseen":
        at = newest
    while at and (verdict := _verdict(versions[at - 1], versions[at], saved)) == "unseen":
        at -= 1
    return Origin(at, is_doubtful or verdict == "overwritten")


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


def _verdict(older: str, newer: str, saved: str) -> Verdict:
    update = _edits(older, newer)
    added = [line for c in update for line in _lines(newer, c.new_start, c.new_end)]
    weights = list(_weights(newer, added, _edits(newer, saved)))
    size = sum(whole for whole, _ in weights)
    if sum(left for _, left in weights) >= _CERTAIN_LETTERS:
        return "seen"
    if size and 4 * sum(left for whole, left in weights if 3 * left >= 2 * whole) >= size:
        return "seen"
    # Where the update deleted or replaced something, a save from before it would still have that.
    removed = _weights(older, [(c.start, c.end) for c in update], _edits(older, saved))
    if all(2 * left < whole for whole, left in removed):
        return "seen" if size <= _VALUE_LETTERS else "overwritten"
    return "unseen"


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


def _lines(text: str, start: int, end: int) -> Iterator[Range]:
    """Blank lines count only where there is nothing else."""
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
