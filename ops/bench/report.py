"""Writes each group's rows into docs/performance.md, and draws the chart from that page's tables."""

import re
from html import escape
from typing import NamedTuple

from tests.support.workspace import ROOT

PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/performance.svg"
HEADER = "| measure | result | target | outcome |\n|---|---|---|---|"
_COMPARED = re.compile(r"^\| ([^|]+) \|[^|]+\| ([\d.]+)× [^|]+\| [^|]*?([\d.]+)× \|$", re.MULTILINE)
_LABELS, _BARS, _ROW = 400, 360, 26


class Row(NamedTuple):
    measure: str
    result: str
    target: str = ""
    met: bool = True
    ratio: float | None = None

    def __str__(self):
        outcome = ("met" if self.met else "**missed**") if self.target else ""
        if self.ratio:
            outcome += f": {self.ratio:.1f}×"
        return f"| {self.measure} | {self.result} | {self.target} | {outcome} |"


def compared(measure, result, ratio, wanted, how):
    """A row whose target is a ratio to a peer. These make the chart."""
    return Row(measure, result, f"{wanted:g}× {how}", ratio >= wanted, ratio)


def write(group, rows):
    table = "\n".join([f"<!-- {group} -->\n", HEADER, *map(str, rows), "\n<!-- end -->"])
    page, found = re.subn(
        f"<!-- {group} -->.*?<!-- end -->", lambda _: table, PAGE.read_text(), flags=re.DOTALL
    )
    assert found == 1, f"{PAGE} needs one place marked for {group}."
    PAGE.write_text(page)
    CHART.write_text(_chart([(name, float(a), float(b)) for name, a, b in _COMPARED.findall(page)]))


def _chart(bars):
    scale = _BARS / max((max(wanted, ratio) for _, wanted, ratio in bars), default=1)
    width, height = _LABELS + _BARS + 60, _ROW * (len(bars) + 2)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">',
        "<title>Plait beside its peers</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="{_LABELS}" y="20" font-weight="bold">Times better than the peer; the tick is the target</text>',
    ]
    for number, (name, wanted, ratio) in enumerate(bars):
        y, colour = _ROW * number + 36, "#5b7fe0" if ratio >= wanted else "#e0a040"
        lines += [
            f'<text x="{_LABELS - 10}" y="{y + 13}" text-anchor="end">{escape(name.replace("`", ""))}</text>',
            f'<rect x="{_LABELS}" y="{y}" width="{ratio * scale:.0f}" height="17" fill="{colour}"/>',
            f'<rect x="{_LABELS + wanted * scale - 1:.0f}" y="{y - 2}" width="2" height="21"/>',
            f'<text x="{_LABELS + max(ratio, wanted) * scale + 8:.0f}" y="{y + 13}">{ratio:.1f}×</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
