"""A query's result as a Mermaid chart, so that the figures come from the table and not from the model."""

import re
from decimal import Decimal, InvalidOperation
from typing import Literal

from plait.tables.querying import Result
from plait_sync.problems import Refusal

Kind = Literal["bar", "line", "pie"]

MAX_POINTS = 60
BLOCK = re.compile(r"```mermaid\n[^`]*```$")
"""Ends the result of the call that drew it. The chat shows it from there."""
_LABEL_CHARACTERS = 40
_UPRIGHT_LABELS = 8


def _label(text: str | None) -> str:
    """Leaves nothing that Mermaid reads as its own syntax."""
    plain = " ".join(re.sub(r"[\"`#;<>{}\\]|%(?=%)", " ", text or "").split()) or "(empty)"
    return plain if len(plain) <= _LABEL_CHARACTERS else f"{plain[: _LABEL_CHARACTERS - 1]}…"


def _number(text: str) -> Decimal:
    try:
        if (number := Decimal(text)).is_finite():
            return number
    except InvalidOperation:
        pass
    raise Refusal("invalid", f"{text[:40]!r} is not a number. The query's second column holds the values.")


def draw(kind: Kind, title: str, result: Result) -> tuple[str, list[str]]:
    """The chart, and the labels that it leaves out: an empty value is not a zero."""
    if len(result.columns) != 2:
        raise Refusal("invalid", "A chart's query gives two columns: the labels, and then the values.")
    if result.total > MAX_POINTS:
        raise Refusal("too_large", f"A chart has up to {MAX_POINTS} points, not {result.total}. Group them.")
    points: dict[str, Decimal] = {}
    for text, value in result.rows:
        label = _label(text)
        # Mermaid draws equal labels as one.
        while label in points:
            label += "\u200b"
        if value is not None:
            points[label] = _number(value)
    if not points:
        raise Refusal("invalid", "The query gives no values to draw.")
    low, high = min(Decimal(0), *points.values()), max(Decimal(0), *points.values())
    if kind == "pie":
        if low < 0:
            raise Refusal("invalid", "A pie cannot show negative values. Draw bars.")
        lines = [
            "pie showData",
            f"title {_label(title)}",
            *(f'"{label}": {value:f}' for label, value in points.items()),
        ]
    else:
        lines = [
            "xychart horizontal" if kind == "bar" and len(points) > _UPRIGHT_LABELS else "xychart",
            f'title "{_label(title)}"',
            "x-axis [{}]".format(", ".join(f'"{label}"' for label in points)),
            f'y-axis "{_label(result.columns[1])}" {low:f} --> {high if high > low else Decimal(1):f}',
            f"{kind} [{', '.join(f'{value:f}' for value in points.values())}]",
        ]
    return "\n    ".join(lines) + "\n", [_label(text) for text, value in result.rows if value is None]
