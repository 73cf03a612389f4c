"""Reads TeX into the few shapes that MathML, Word and Typst all have."""

import html
import re
from typing import Literal
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from msgspec import Struct

MAX_DEPTH = 24

Kind = Literal[
    "variable", "word", "number", "operator", "text", "space",
    "row", "fraction", "stack", "root", "scripts", "limits", "accent", "fenced", "table",
]  # fmt: skip

_TOKENS: dict[str, Kind] = {"mi": "variable", "mn": "number", "mo": "operator", "mtext": "text"}
_ACCENTS = dict(
    zip(
        "^ˇ~˜¯―→˙¨´`˘",
        "\u0302\u030c\u0303\u0303\u0304\u0305\u20d7\u0307\u0308\u0301\u0300\u0306",
        strict=True,
    )
)
_WITH_LIMITS = {"lim", "max", "min", "sup", "inf"}
_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "∣": "∣"}


class Term(Struct):
    """Children, by kind.

    fraction, stack: above, below. root: radicand, degree. scripts, limits: base, lower, upper.
    accent: base, with the combining mark as `text`. fenced: opening, content, closing.
    table: rows of cells, with each column's alignment in `text`, as l, c or r.
    A part that is absent is an empty row.
    """

    kind: Kind
    children: list["Term"] = []
    text: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.children or self.text)


def parse(source: str, *, display: bool) -> Term | None:
    """None if it is not TeX that can be drawn, so that the source is shown instead."""
    # The converter knows these only by one name, and numbers the lines of `align`.
    source = re.sub(r"\\(begin|end)\{(?:aligned|align|split)\}", r"\\\1{align*}", source)
    source = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", source)
    try:
        return _term(convert_to_element(source, display="block" if display else "inline"), display, 0)
    except Exception:  # Its errors share no base class.
        return None


def _term(element: Element, display: bool, depth: int) -> Term:
    text = html.unescape(element.text or "")
    if depth > MAX_DEPTH or re.match(r"\\\w", text) or not text.replace("\xa0", "").isprintable():
        raise ValueError("not a formula that can be drawn")
    parts, nothing = [_term(child, display, depth + 1) for child in element], Term("row")
    match element.tag, parts:
        case "mi" | "mo", [] if text.isalpha() and (len(text) > 1 or element.get("mathvariant") == "normal"):
            return Term("word", text=text)
        case "mi", [] if text and not text.isalpha():
            return Term("operator", text=text)
        case tag, [] if tag in _TOKENS and text:
            return Term(_TOKENS[tag], text=text)
        case "mspace", _:
            width = element.get("width", "")
            return (
                nothing
                if width.startswith(("-", "neg"))
                else Term("space", text="\u2009" if width < "0.5" else "\u2003")
            )
        case "mfrac", [_, _]:
            return Term("stack" if element.get("linethickness") == "0" else "fraction", parts)
        case "msqrt", _:
            return Term("root", [_row(parts), nothing])
        case "mroot", [_, _]:
            return Term("root", parts)
        case "mover", [base, mark] if mark.kind == "operator" and mark.text in _ACCENTS:
            return Term("accent", [base], _ACCENTS[mark.text])
        case "msub", [base, lower] if display and base.kind == "word" and base.text in _WITH_LIMITS:
            return Term("limits", [base, lower, nothing])
        case "msub" | "munder" | "msubsup" | "munderover", [base, lower, *upper]:
            return Term("scripts" if "sub" in element.tag else "limits", [base, lower, _row(upper)])
        case "msup" | "mover", [base, upper]:
            return Term("scripts" if element.tag == "msup" else "limits", [base, nothing, upper])
        case "mtable", [_, *_]:
            widest = max(element, key=len)
            for row in parts:
                row.children += [nothing] * (len(widest) - len(row.children))
            return Term("table", parts, "".join(cell.get("columnalign", "center")[0] for cell in widest))
        case "mtr", _:
            return Term("row", parts)
        case "mphantom", _:
            return nothing
        case "mrow", [first, *rest] if element[0].get("form") == "prefix" and element[0].get("fence"):
            closing = rest.pop() if rest and element[-1].get("form") == "postfix" else nothing
            return Term("fenced", [first, _row(rest), closing])
    return _row(parts)


def _row(parts: list[Term]) -> Term:
    """Brackets around a matrix or a binomial arrive as its neighbours."""
    joined: list[Term] = []
    for part in parts:
        if (
            len(joined) > 1
            and joined[-1].kind in ("table", "stack")
            and _BRACKETS.get(joined[-2].text) == part.text
        ):
            joined[-2:] = [Term("fenced", [*joined[-2:], part])]
        else:
            joined.append(part)
    return joined[0] if len(joined) == 1 else Term("row", joined)
