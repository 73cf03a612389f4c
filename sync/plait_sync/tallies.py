"""Counts for metrics, as plain numbers: adding to one takes no lock and imports no library."""

from bisect import bisect_left
from collections import defaultdict

BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Timings:
    """How many durations were up to each bound and above the one before, and lastly above them all."""

    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS) + 1)
        self.seconds = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.seconds += seconds


timings: defaultdict[tuple[str, ...], Timings] = defaultdict(Timings)
"""By name, then the values of its labels."""
counts: defaultdict[tuple[str, ...], int] = defaultdict(int)
