"""Turns a `Drawing` into HTML, in a process of its own."""

import csv
import io
import re
from functools import partial
from itertools import islice

import msgspec
import nh3

from plait.boards.job import Drawing
from plait.documents import confinement
from plait.exports import colouring, elements, references, to_html
from plait.exports.elements import Element

MAX_CELLS = 50_000

_MORE_TAGS = """
    style main section address tfoot button label progress meter input svg g defs path rect circle ellipse
    line polyline polygon text tspan marker clipPath mask pattern linearGradient radialGradient stop
"""
_ATTRIBUTES = """
    id class style title lang dir hidden role alt src width height align valign colspan rowspan span start
    open border cellpadding cellspacing bgcolor type value max checked for name placeholder viewBox
    preserveAspectRatio d x y x1 x2 y1 y2 cx cy r rx ry dx dy points transform fill fill-opacity fill-rule
    opacity stroke stroke-width stroke-opacity stroke-linecap stroke-linejoin stroke-dasharray
    stroke-dashoffset text-anchor dominant-baseline font-size font-family font-weight offset stop-color
    stop-opacity gradientUnits gradientTransform clip-path mask marker-start marker-end markerWidth
    markerHeight refX refY orient
"""


def draw(job: Drawing) -> str:
    suffix = job.path.rpartition(".")[2].lower()
    if references.is_markdown(job.path):
        targets = elements.Targets(
            image=partial(references.resolve, origin=job.path, files=job.images),
            link=partial(references.resolve, origin=job.path, files=job.pages),
        )
        return to_html.draw(elements.parse(job.text, targets))
    if suffix in ("html", "htm"):
        return _inert(job)
    if suffix in ("csv", "tsv") and job.text.strip():
        return _table(job.text, "\t" if suffix == "tsv" else max(",;", key=job.text.partition("\n")[0].count))
    code = job.text.replace("\r\n", "\n")
    return to_html.draw([Element("listing", text=code, target=colouring.language_of(job.path))])


def _inert(job: Drawing) -> str:
    """The policy stops scripts and requests, but not every hint to connect early, so the markup goes too."""

    def kept(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "src" or value.startswith("data:image/"):
            return value
        return references.resolve(value, job.path, job.images)

    return nh3.clean(
        job.text,
        tags=nh3.ALLOWED_TAGS | set(_MORE_TAGS.split()),
        clean_content_tags={"script", "title", "iframe", "noscript"},
        attributes={"*": set(_ATTRIBUTES.split())},
        attribute_filter=kept,
        url_schemes={"data", "file"},
        link_rel=None,
    )


def _table(text: str, delimiter: str) -> str:
    """A last row of ellipses says that the table goes on in the file."""
    csv.field_size_limit(len(text))
    rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if row]
    width = min(max(map(len, rows)), 200)
    shown = [(row + [""] * width)[:width] for row in islice(rows, MAX_CELLS // width)]
    sides = [
        "right" if all(re.fullmatch(r"[-+\d\s.,%$€₽]*", cell) for cell in column[1:]) else "left"
        for column in zip(*shown, strict=True)
    ]
    shown += [["…"] * width] * (len(shown) < len(rows))
    table = [
        Element(
            "row",
            [
                Element("cell", [Element("text", text=cell)], align=side)
                for cell, side in zip(row, sides, strict=True)
            ],
        )
        for row in shown
    ]
    return to_html.draw([Element("table", table)])


if __name__ == "__main__":
    confinement.serve(lambda request: draw(msgspec.msgpack.decode(request, type=Drawing)).encode())
