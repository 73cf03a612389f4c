"""Where a query's words are in a text, and how well they fit. The index only proposes texts; this decides."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from plait_search.words import LETTER, WORD, clean, fold, stem

MAX_WORDS = 10
"""Meilisearch reads no more."""

_WHOLE, _INFLECTED, _BEGUN, _INSIDE, _TYPO = 0, 1, 2, 3, 4
_NEAR_CHARACTERS = 120
_SPANS_PER_WORD = 200

Span = tuple[int, int]


class Match(NamedTuple):
    cost: int
    """0 where every word is there as typed, side by side."""
    words: frozenset[str]
    """Those of the query that were found."""
    spans: list[Span]
    start: int
    """Where the most words are close together."""


class _Word:
    def __init__(self, word: str, *, is_last: bool) -> None:
        self.word, self._stem, self._is_last = word, stem(word), is_last
        # A pattern that starts with its letters is searched for many times faster.
        self._same_start = re.compile(f"{self._stem}(?<!{LETTER}{self._stem}){LETTER}*")
        # A number that is one digit off is another number.
        self._typos = (len(word) >= 5) + (len(word) >= 9) if word.isalpha() else 0
        self._letters = set(self._stem)
        self._distances: dict[str, int] = {}

    def find(self, folded: str) -> tuple[int, list[Span]]:
        """Its places, and the cost of the best."""
        fits = [(self._fit(found[0]), found.span()) for found in self._same_start.finditer(folded)]
        fits = [fit for fit in fits if fit[0] < _INSIDE]
        # Words may be typed apart and written together, and some scripts have no spaces.
        if not fits and (len(self.word) > 2 or not self.word.isascii()):
            fits = [(_INSIDE, found.span()) for found in re.finditer(re.escape(self.word), folded)]
        if not fits and self._typos:
            for other in set(WORD.findall(folded)):
                if (distance := self._distance(other)) <= self._typos:
                    places = re.finditer(f"{other}(?<!{LETTER}{other})(?!{LETTER})", folded)
                    fits += [(_TYPO * distance, found.span()) for found in places]
        return min(fits)[0] if fits else 0, [span for _, span in fits[:_SPANS_PER_WORD]]

    def _fit(self, other: str) -> int:
        if other == self.word:
            return _WHOLE
        if stem(other) == self._stem:
            return _INFLECTED
        return _BEGUN if self._is_last and other.startswith(self.word) else _INSIDE

    def _distance(self, other: str) -> int:
        size, most = len(self.word), self._typos
        if len(other) < len(self._stem) - most or len(self._letters.difference(other)) > most:
            return most + 1
        if other not in self._distances:
            begun = range(size - most, size + most + 1) if self._is_last else ()
            pairs = [
                (self.word, other),
                (self._stem, stem(other)),
                *((self.word, other[:end]) for end in begun),
            ]
            self._distances[other] = min(OSA.distance(*pair, score_cutoff=most) for pair in pairs)
        return self._distances[other]


class Query:
    """Only its letters and digits count, so quotes, operators and filter syntax are never more than text."""

    def __init__(self, text: str) -> None:
        typed = WORD.findall(fold(clean(text)))
        self.words = list(dict.fromkeys(typed))[:MAX_WORDS]
        self.phrase = " ".join(typed) if len(typed) > 1 else ""
        self._words = [_Word(word, is_last=word == self.words[-1]) for word in self.words]
        self._together = re.compile(rf"(?<!{LETTER})" + r"[\W_]+".join(map(re.escape, typed)))

    def match(self, text: str, *, every_word: bool = True) -> Match | None:
        folded, cost = fold(text), 0
        places: list[tuple[Span, str]] = []
        for word in self._words:
            fit, spans = word.find(folded)
            if every_word and not spans:
                return None
            cost += fit
            places += [(span, word.word) for span in spans]
        if not places:
            return None
        places.sort()
        words, spans = frozenset(word for _, word in places), [span for span, _ in places]
        if self.phrase and (phrase := self._together.search(folded)):
            return Match(cost, words, spans, phrase.start())
        start, together = _densest(places)
        return Match(cost + (len(words) > 1) + (together < len(words)), words, spans, start)

    def marks(self, text: str) -> list[Span]:
        """What to highlight, in order and with no overlaps."""
        marks: list[Span] = []
        for start, end in match.spans if (match := self.match(text, every_word=False)) else ():
            if marks and start <= marks[-1][1]:
                start, end = marks[-1][0], max(end, marks.pop()[1])
            marks.append((start, end))
        return marks


def _densest(places: list[tuple[Span, str]]) -> tuple[int, int]:
    """The start of the shortest stretch that has the most different words, and how many it has."""
    latest: dict[str, int] = {}
    stretches = []
    for (start, _), word in places:
        latest[word] = start
        near = [at for at in latest.values() if start - at <= _NEAR_CHARACTERS]
        stretches.append((-len(near), start - min(near), min(near)))
    count, _, start = min(stretches)
    return start, -count


def excerpt(text: str, at: int, before: int, after: int) -> str:
    """The text around a position, on one line, cut between words where there are any."""
    start, end = max(0, at - before), min(len(text), at + after)
    if start and (space := re.search(r"\s", text[start:at])):
        start += space.end()
    if end < len(text) and (space_at := text.rfind(" ", at + after // 2, end)) > 0:
        end = space_at
    shown = " ".join(text[start:end].split())
    return f"{'…' if start else ''}{shown}{'…' if text[end : end + 20].strip() else ''}"
