"""The versions that a text or a table has had in the folder since it was last saved there. An editor may hold any."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace
from pycrdt import Doc

from plait.mirror import origins
from plait.mirror.state import Base, Record, Step, unpacked
from plait_sync.client_ids import new_doc
from plait_sync.text import SharedText
from plait_sync.updates import EMPTY_UPDATE

# The server keeps 200 of a table's versions to merge from.
_MAX_STEPS = {"text": 1000, "table": 100}
_SPARE_BYTES = 2**18
_MAX_UNPACKED_BYTES = 2**26


class Source(NamedTuple):
    """What a save is merged from."""

    state: bytes
    etag: str
    is_stale: bool = False
    displaces: bool = False
    """The save may overwrite words that its author has never seen."""


def extend(record: Record, incoming: Base) -> None:
    """Call it before `incoming` becomes the record's base."""
    base = record.base
    if not base or base.kind != incoming.kind or base.kind not in _MAX_STEPS:
        record.trail = []
    elif record.trail or base.digest != incoming.digest:
        is_text = base.kind == "text"
        record.trail = record.trail or [Step(base.state if is_text else base.csv, base.etag)]
        data = _gain(new_doc(base.state), incoming.state) if is_text else incoming.csv
        record.trail.append(Step(data, incoming.etag))
        most = min(_MAX_STEPS[base.kind], _MAX_UNPACKED_BYTES // (incoming.size + 1))
        room = _SPARE_BYTES + 4 * len(incoming.state or incoming.csv)
        while (count := len(record.trail)) > 2 and (count > most or _size(record.trail) > room):
            record.trail = _thinned(record.trail, is_text=is_text)


def source(record: Record, saved: str, digest: bytes) -> Source:
    assert record.base
    is_text, present = record.base.kind == "text", Source(record.base.state, record.base.etag)
    versions = _versions(steps := record.trail, is_text=is_text)
    if len(versions) < 2:
        return present
    # Whoever has seen words come back, and deletes just those again, means it. Or their editor saved twice.
    if digest == record.stale_save and len(versions) == 2:
        return present._replace(displaces=True)
    origin = origins.origin(list(versions.values()), saved)
    if origin.version == len(versions) - 1:
        return present._replace(displaces=origin.is_doubtful)
    at = list(versions)[origin.version]
    state = next(islice(_replayed(steps), at, None)).get_update() if is_text else b""
    return Source(state, steps[at].etag, True, origin.is_doubtful)


def _versions(steps: list[Step], *, is_text: bool) -> dict[int, str]:
    """By their step. Of a run that reads the same, the last."""
    texts = (str(SharedText(d)) for d in _replayed(steps)) if is_text else (unpacked(s.data) for s in steps)
    return {
        at: text
        for at, (text, following) in enumerate(pairwise([*texts, None]))
        if text is not None and text != following
    }


def _replayed(steps: Sequence[Step]) -> Iterator[Doc[Any]]:
    """One document, as it is after each step."""
    doc = new_doc()
    for step in steps:
        doc.apply_update(step.data)
        yield doc


def _gain(doc: Doc[Any], *updates: bytes) -> bytes:
    """What updates add to a document. A difference from its vector would repeat every earlier deletion."""
    gains = [EMPTY_UPDATE]
    subscription = doc.observe(lambda event: gains.append(event.update))
    with doc.transaction():
        for update in updates:
            doc.apply_update(update)
    doc.unobserve(subscription)
    return gains[-1]


def _size(steps: list[Step]) -> int:
    return sum(len(step.data) for step in steps)


def _thinned(steps: list[Step], *, is_text: bool) -> list[Step]:
    """Joins the older steps in pairs. The first stays, as the version that an editor is likeliest to hold."""
    end = 1 + 2 * max(len(steps) // 4, 1)
    doc, joined = new_doc(steps[0].data if is_text else b""), []
    for one, other in zip(steps[1:end:2], steps[2:end:2], strict=True):
        joined.append(replace(other, data=_gain(doc, one.data, other.data)) if is_text else other)
    return [steps[0], *joined, *steps[end:]]
