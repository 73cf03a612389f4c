"""The agent's search: passages of one project, by words and by meaning, each with its place."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from plait.files.tree import File
from plait.models.conversation import ModelError
from plait.node import Node
from plait.search import finding, meaning, sources
from plait.search.finding import Kind, Readable
from plait.spending.reservations import OverLimit, Payer
from plait_search import passages
from plait_search.matching import MAX_WORDS, Query, excerpt
from plait_search.passages import Filter
from plait_search.words import WORD, clean
from plait_sync.problems import Refusal

SHOWN = 8
_BY_MEANING = 5
_CANDIDATES = 40
_PROPOSED, _PROPOSED_FOR_FOLDER = 100, 1000
_BEFORE, _AFTER = 200, 700
_SAME_PLACE_LINES = 3
# Reciprocal rank fusion: the usual constant, which lets neither list's first place decide alone.
_FUSION = 60

Mask = Callable[[str], str]


class Citation(NamedTuple):
    source: Readable
    line: int
    text: str
    by_meaning: bool = False
    is_weak: bool = False
    """Whether it lacks most of what was asked for."""


class Cited(NamedTuple):
    citations: list[Citation]
    gaps: list[str]
    """What could not be searched."""


def _query(text: str) -> Query:
    """Of a long question, the longest words."""
    words = list(dict.fromkeys(WORD.findall(clean(text))))
    longest = sorted(words, key=len, reverse=True)[:MAX_WORDS]
    return Query(" ".join(word for word in words if word in longest))


async def _by_words(
    node: Node, query: Query, payer: Payer, kind: Kind, limit: int, is_wanted: Callable[[Readable], bool]
) -> Cited:
    """A model asks in sentences, so a passage may lack some words, and the rare ones count most."""
    if not query.words:
        return Cited([], [])
    asked, within = [query.words, *([word] for word in query.words)], Filter([payer.project], [kind])
    proposed, behind = await finding.propose(node, asked, within, limit)
    rarities = [1 / math.log(2 + one.total) for one in proposed[1:]]
    weights = {word: rarity / sum(rarities) for word, rarity in zip(query.words, rarities, strict=True)}
    promise: defaultdict[int, float] = defaultdict(float)
    for one, weight in zip(proposed, [1, *weights.values()], strict=True):
        for id in one.passages:
            promise[id] += weight
    for id in (
        await passages.with_phrase(node.engine.pool, query.phrase, within, limit) if query.phrase else ()
    ):
        promise[id] += 3
    ids, rows = sorted(promise, key=lambda id: -promise[id]), list[Readable]()
    while ids and len(rows) < _CANDIDATES:
        rows += filter(
            is_wanted, await finding.readable(node.engine.pool, ids[:100], payer.person, [payer.project])
        )
        del ids[:100]

    def ranked() -> list[Citation]:
        matches = [
            (sum(weights[word] for word in sorted(match.words)), match.cost, row)
            for row in rows[:_CANDIDATES]
            if (match := query.match(row.text, every_word=False))
        ]
        matches.sort(key=lambda found: (-found[0], found[1]))
        return [Citation(row, row.line, row.text, is_weak=share <= 0.5) for share, _, row in matches]

    return Cited(await asyncio.to_thread(ranked), ["Some things are still being indexed."] if behind else [])


async def in_chats(node: Node, text: str, payer: Payer, but: UUID, mask: Mask) -> Cited:
    """The chat that asks is left out: its own question would be the best match."""
    query = _query(text)
    found, gaps = await _by_words(node, query, payer, "message", _PROPOSED, lambda row: row.chat != but)
    shown = (_around_words(query, one, mask(one.text), 1) for one in found)
    return Cited(list(islice(filter(None, shown), SHOWN)), gaps)


async def in_files(
    node: Node, text: str, payer: Payer, files: Mapping[UUID, File], mask: Mask, *, is_folder: bool
) -> Cited:
    """Refuses if neither way of searching is available."""
    query, close = _query(text), list[Citation]()
    gaps: list[str] = []
    try:
        ids = await meaning.nearest(node, mask(text), files, payer, _BY_MEANING)
        rows = await finding.readable(node.engine.pool, ids, payer.person, [payer.project])
        close = [Citation(row, row.line, row.text, by_meaning=True) for row in rows]
    except (ModelError, OverLimit):
        gaps.append("Search by meaning is unavailable, so these match by words only.")
    try:
        worded, more = await _by_words(
            node,
            query,
            payer,
            "file",
            _PROPOSED_FOR_FOLDER if is_folder else _PROPOSED,
            lambda row: row.id in files,
        )
    except Refusal:
        if not close:
            raise
        worded, more = [], ["Search by words is unavailable, so these match by meaning only."]
    strong, weak = ([one for one in worded if one.is_weak == is_weak] for is_weak in (False, True))
    shown: list[Citation] = []
    texts: dict[UUID, str] = {}
    for one in [*_fused(strong[: 2 * SHOWN], close), *weak]:
        id = one.source.id
        with suppress(Refusal):
            if id not in texts:
                whole = "\n\n".join(await sources.pages_of(node, files[id]))
                texts[id] = await asyncio.to_thread(mask, clean(whole))
            present = await asyncio.to_thread(_as_it_is_now, query, one, texts[id])
            if present and not any(_repeats(present, other) for other in shown):
                shown.append(present)
        if len(shown) == SHOWN:
            break
    return Cited(shown, gaps + more)


def _fused(*rankings: list[Citation]) -> list[Citation]:
    """A file that both ways find comes first."""
    scores: Counter[UUID] = Counter()
    for ranking in rankings:
        for rank, id in enumerate(dict.fromkeys(one.source.id for one in ranking)):
            scores[id] += 10**6 // (_FUSION + rank)
    placed = [(rank, one) for ranking in rankings for rank, one in enumerate(ranking)]
    return [one for _, one in sorted(placed, key=lambda it: (-scores[it[1].source.id], it[0]))]


def _as_it_is_now(query: Query, one: Citation, text: str) -> Citation | None:
    """Quotes the file's present text, which is masked whole, since no mask knows a piece of a secret."""
    if not one.line:
        return one._replace(line=1, text=excerpt(text, 0, 0, _BEFORE))
    start = len(text) - len(text.split("\n", one.line - 1)[-1])
    opening = one.text.lstrip()[:40]
    start = next((at for at in (text.find(opening, start), text.find(opening)) if at >= 0), start)
    line, passage = 1 + text.count("\n", 0, start), text[start : start + len(one.text)]
    if one.by_meaning:
        return one._replace(line=line, text=excerpt(passage, 0, 0, len(passage))) if passage.strip() else None
    return _around_words(query, one, passage, line)


def _around_words(query: Query, one: Citation, text: str, line: int) -> Citation | None:
    if match := query.match(text, every_word=False):
        return one._replace(
            line=line + text.count("\n", 0, match.start), text=excerpt(text, match.start, _BEFORE, _AFTER)
        )
    return None


def _repeats(one: Citation, other: Citation) -> bool:
    return one.source.id == other.source.id and (
        one.text.strip("…") in other.text
        or (abs(one.line - other.line) <= _SAME_PLACE_LINES and other.text.strip("…")[-100:] in one.text)
    )
