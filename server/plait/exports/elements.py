"""Parses Markdown once, into a plain tree that each format draws. Text in it is only ever text."""

import re
from collections.abc import Callable, Iterator
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from msgspec import Struct

from plait.exports import formulas
from plait.exports.formulas import Term

Kind = Literal[
    "heading", "paragraph", "quote", "list", "item", "listing", "table", "row", "cell", "rule",
    "text", "break", "strong", "emphasis", "strike", "raised", "code", "link", "image", "formula",
]  # fmt: skip

_CONTAINERS: dict[str, Kind] = {
    "paragraph": "paragraph",
    "blockquote": "quote",
    "alert": "quote",
    "footnote": "item",
    "tr": "row",
    "hr": "rule",
    "hardbreak": "break",
    "strong": "strong",
    "em": "emphasis",
    "s": "strike",
}
# `\[1\]` is also how Markdown escapes plain brackets, so a formula in them needs a sign of TeX.
_BRACKETED = re.compile(r"\\\(([^`]{1,2000}?)\\\)|\\\[(?=\s|[^\]]{0,2000}[\\^_=+][^\]])([^`]{1,2000}?)\\\]")
_OUTSIDE = re.compile(r"(https?://|mailto:)\S{1,2000}", re.IGNORECASE)
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]")


class Element(Struct):
    kind: Kind
    children: list["Element"] = []
    text: str = ""
    """Also an image's description and a formula's source."""
    target: str = ""
    """A link's address, an image's source, a heading's anchor or a listing's language."""
    number: int | None = None
    """A heading's level, or where a numbered list starts."""
    checked: bool | None = None
    align: str = "left"
    """A formula is centred when it stands on a line of its own."""
    term: Term | None = None


class Targets(Struct):
    """What the addresses of project files become. Where there is no answer, only the words stay."""

    image: Callable[[str], str | None]
    link: Callable[[str], str | None] = lambda address: None


def walk(elements: list[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        yield from walk(element.children)


def plain(elements: list[Element]) -> str:
    return "".join(element.text for element in walk(elements))


def title(elements: list[Element], path: str) -> str:
    if elements and elements[0].kind == "heading":
        return plain(elements[:1])
    return path.rpartition("/")[2].rpartition(".")[0]


def parse(text: str, targets: Targets) -> list[Element]:
    options = {"html": False, "strikethrough_single_tilde": False, "maxNesting": 100}
    parser = MarkdownIt("gfm-like2", options).use(footnote_plugin, inline=False)
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    parser.inline.ruler.before("escape", "bracketed", _bracketed)
    # Otherwise `notes.md` is a site in Moldova.
    assert parser.linkify
    parser.linkify.set({"fuzzy_link": False})
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    elements = _Reader(targets).inside(SyntaxTreeNode(parser.parse(_UNWRITABLE.sub("", text))))
    _anchor(elements)
    return elements


def _bracketed(state: StateInline, silent: bool) -> bool:
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    if match:
        if not silent:
            state.push("math_inline" if match[1] else "math_inline_double", "", 0).content = (
                match[1] or match[2]
            )
        state.pos = match.end()
    return bool(match)


def _anchor(elements: list[Element]) -> None:
    """Names headings as GitHub does, and empties links to a heading that is not there."""
    anchors: set[str] = set()
    counts: dict[str, int] = {}
    for element in walk(elements):
        if element.kind == "heading":
            name = re.sub(r"[^\w -]", "", plain([element]).lower()).replace(" ", "-") or "section"
            element.target = name
            while element.target in anchors:
                counts[name] = counts.get(name, 0) + 1
                element.target = f"{name}-{counts[name]}"
            anchors.add(element.target)
    for element in walk(elements):
        if element.kind == "link" and element.target.startswith("#"):
            name = unquote(element.target[1:]).lower()
            element.target = f"#{name}" if name in anchors else ""


class _Reader:
    def __init__(self, targets: Targets) -> None:
        self._targets = targets

    def inside(self, node: SyntaxTreeNode) -> list[Element]:
        return [element for child in node.children for element in self._read(child)]

    def _read(self, node: SyntaxTreeNode) -> list[Element]:
        children = self.inside(node)
        match node.type:
            case name if name in _CONTAINERS:
                return [Element(_CONTAINERS[name], children)]
            case "text" | "text_special":
                return [Element("text", text=_UNWRITABLE.sub("", node.content))]
            case "softbreak":
                return [Element("text", text=" ")]
            case "code_inline":
                return [Element("code", text=node.content)]
            case "heading":
                return [Element("heading", children, number=int(node.tag[1]))]
            case "alert_title":
                return [Element("paragraph", [Element("strong", children)])]
            case "bullet_list":
                return [Element("list", children)]
            case "ordered_list":
                return [Element("list", children, number=int(node.attrs.get("start", 1)))]
            case "list_item":
                return [Element("item", children, checked=node.meta.get("checked"))]
            case "table":
                return [Element("table", children)]
            case "th" | "td":
                align = str(node.attrs.get("style", "left")).rpartition(":")[2]
                return [Element("cell", children, align=align)]
            case "fence" if node.info.strip() == "math":
                return [Element("paragraph", [_formula(node.content, "center")])]
            case "fence" | "code_block":
                language = "".join(node.info.lower().split()[:1])
                return [Element("listing", text=node.content.removesuffix("\n"), target=language)]
            case "math_block":
                return [Element("paragraph", [_formula(node.content, "center")])]
            case "math_inline" | "math_inline_double":
                return [_formula(node.content, "left" if node.type == "math_inline" else "center")]
            case "footnote_ref":
                return [Element("raised", [Element("text", text=str(node.meta["id"] + 1))])]
            case "footnote_block":
                return [Element("rule"), Element("list", children, number=1)]
            case "link":
                address = str(node.attrs["href"])
                is_kept = address.startswith("#") or _OUTSIDE.fullmatch(address)
                return [
                    Element(
                        "link", children, target=address if is_kept else self._targets.link(address) or ""
                    )
                ]
            case "image":
                return [self._image(str(node.attrs["src"]), plain(children))]
        return children

    def _image(self, address: str, description: str) -> Element:
        """An image elsewhere is never fetched, so it becomes a link."""
        if _OUTSIDE.fullmatch(address):
            return Element("link", [Element("text", text=description or address)], target=address)
        if source := self._targets.image(address):
            return Element("image", text=description, target=source)
        return Element("emphasis", [Element("text", text=f"[{description or unquote(address)[:200]}]")])


def _formula(source: str, align: str) -> Element:
    source = source.strip()
    term = formulas.parse(source, display=align == "center")
    return Element("formula", text=source, align=align, term=term) if term else Element("code", text=source)
