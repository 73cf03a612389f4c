"""Where each character of a text stands, worked out from ids alone.

An insertion names the characters to its left (origin) and right. Yjs converges only if its author
could have seen those two side by side. With any other pair the text depends on the order in which
updates arrive, so a device that followed the log and one that loaded a snapshot would differ.

The text is the pre-order walk of the tree in which a character's parent is its origin. That tree
answers "could these have been side by side?" without holding or ever splitting the text.
"""

from bisect import bisect_right
from operator import attrgetter

from plait_sync.updates import CLOCK_BITS, CLOCK_MASK, EDGE

_FIRST = attrgetter("first")


class _Run:
    """The ids from `first` up to `end`, each the child of the one before, with one right origin."""

    __slots__ = ("depth", "end", "first", "jump", "level", "origin", "parent", "right")

    def __init__(self, first: int, end: int, origin: int, right: int, parent: "_Run | None") -> None:
        self.first = first
        self.end = end
        self.origin = origin
        self.right = right
        self.parent: _Run = parent or self
        # Characters and runs between this run and the root.
        self.depth: int = parent.depth_of(origin) + 1 if parent else 0
        self.level: int = parent.level + 1 if parent else 0
        # Skew-binary jumps reach any ancestor in logarithmic time.
        self.jump: _Run = self.parent
        if parent and parent.level - parent.jump.level == parent.jump.level - parent.jump.jump.level:
            self.jump = parent.jump.jump

    def depth_of(self, unit: int) -> int:
        return self.depth + unit - self.first

    def origin_of(self, unit: int) -> int:
        return self.origin if unit == self.first else unit - 1

    def continuation(self, unit: int) -> list[tuple[int, int]]:
        """The child that `unit` has within this run, as a list of siblings."""
        return [(unit + 1, self.right)] if unit + 1 < self.end else []


class Ordering:
    __slots__ = ("_children", "_root", "_runs", "clocks", "effort", "run_count")

    def __init__(self) -> None:
        self.clocks: dict[int, int] = {}
        self.run_count = 0
        # Steps spent among concurrent siblings. Every later load repeats them, so the gate limits them.
        self.effort = 0
        self._root = _Run(EDGE, EDGE + 1, EDGE, EDGE, None)
        self._runs: dict[int, list[_Run]] = {}
        # (id, right origin) of the children of each id at which a run starts. The rightmost comes
        # first, because a lone author's new child is always the leftmost.
        self._children: dict[int, list[tuple[int, int]]] = {}

    def knows(self, unit: int) -> bool:
        return unit == EDGE or unit & CLOCK_MASK < self.clocks.get(unit >> CLOCK_BITS, 0)

    def could_be_neighbours(self, left: int, right: int) -> bool:
        """Whether, in text order, right's origin <= left < right <= left's right origin."""
        left_run = self._run_of(left)
        bound = left_run.right
        if bound == right:
            return True
        if right == EDGE:
            return False
        right_run = self._run_of(right)
        parent = right_run.origin_of(right)
        if parent == left:
            return True

        # The two were typed concurrently, so `left` must descend from an earlier sibling of `right`.
        depth = right_run.depth_of(right)
        if left_run.depth_of(left) < depth:
            return False
        run = left_run
        while run.depth > depth:
            run = run.jump if run.jump.depth > depth else run.parent
        sibling = run.first + depth - run.depth
        if sibling == right or run.origin_of(sibling) != parent:
            return False
        if bound != EDGE and self._run_of(bound).depth_of(bound) > depth:
            return False
        passed_sibling = False
        for child, _ in reversed(self._children[parent]):
            self.effort += 1
            if child in (right, bound):
                return passed_sibling and child == right
            passed_sibling |= child == sibling
        return False

    def extend(self, first: int, length: int, right: int) -> bool:
        """Lengthen a known client's last run, if it ends at `first` and nothing else was placed there."""
        client = first >> CLOCK_BITS
        run = self._runs[client][-1]
        if run.end != first or run.right != right or first - 1 in self._children:
            return False
        run.end += length
        self.clocks[client] += length
        return True

    def add(self, first: int, length: int, origin: int, right: int) -> None:
        """Place a client's next ids between two known ones."""
        if origin == first - 1 != EDGE and self.extend(first, length, right):
            return
        client = first >> CLOCK_BITS
        self.clocks[client] = (first & CLOCK_MASK) + length
        parent = self._run_of(origin)
        siblings = self._children.get(origin)
        if siblings is None:
            siblings = self._children[origin] = parent.continuation(origin)

        # Yjs's rule for concurrent insertions at one place.
        place = index = len(siblings)
        for other, other_right in reversed(siblings):
            if other == right:
                break
            self.effort += 1
            index -= 1
            if other >> CLOCK_BITS < client:
                place = index
            elif other_right == right:
                break
        siblings.insert(place, (first, right))
        self._runs.setdefault(client, []).append(_Run(first, first + length, origin, right, parent))
        self.run_count += 1

    def undo_add(self, first: int) -> None:
        """Take back the latest `add`."""
        client = first >> CLOCK_BITS
        self.clocks[client] = first & CLOCK_MASK
        run = self._runs[client][-1]
        if run.first != first:
            run.end = first
            return
        self._runs[client].pop()
        self.run_count -= 1
        if not self._runs[client]:
            del self._runs[client], self.clocks[client]
        siblings = self._children[run.origin]
        del siblings[next(i for i in reversed(range(len(siblings))) if siblings[i][0] == first)]
        if siblings == run.parent.continuation(run.origin):
            del self._children[run.origin]

    def _run_of(self, unit: int) -> _Run:
        if unit == EDGE:
            return self._root
        runs = self._runs[unit >> CLOCK_BITS]
        latest = runs[-1]
        return latest if latest.first <= unit else runs[bisect_right(runs, unit, key=_FIRST) - 1]
