"""Markdown and TeX as one reads them, for a line of plain text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_MARK = re.compile(r"[*_`~$\\\[|<&]|^\s*[#>+-]", re.MULTILINE)
_FENCE = re.compile(r"^\s*(?:```|~~~)", re.MULTILINE)
# A single dollar hugs its formula and has no digit after it, which tells it from a price.
_FORMULA = re.compile(r"\$\$(.+?)\$\$|\$(?!\s)([^$]+)(?<!\s)\$(?!\w)|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_ARGUMENT = re.compile(r"(\^|_|\\sqrt)\{([^{}]*)\}")
_STYLED = re.compile(r"\\(?:text\w*|math\w+|operatorname|boxed)\{([^{}]*)\}")
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{[\w*]+\}|\\(?:left|right|q?quad|displaystyle)(?![a-z])|\\[\\,;:! ]|(?<!\\)&"
)
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
# Parsing costs up to the length times the depth.
_REACH, _DEEPEST = 700, 12


def blocks_around(markdown: str, start: int, end: int) -> str:
    """The paragraphs that a range touches, or the near part of long ones, without their marks. Code stays as it is."""
    start = max(markdown.rfind("\n\n", 0, start) + 1, start - _REACH)
    blocks = markdown[start:end] + markdown[end : end + _REACH].partition("\n\n")[0]
    if len(fences := _FENCE.findall(markdown, 0, start)) % 2:
        blocks = f"{fences[-1].strip()}\n{blocks}"
    return "".join(_texts(_parser().parse(blocks))).strip() if _MARK.search(blocks) else blocks.strip()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # What is indented may belong to a list that began earlier.
    parser = MarkdownIt("js-default", {"maxNesting": _DEEPEST}).disable("code")
    parser.inline.ruler.before("escape", "formula", _formula)
    return parser


def _formula(state: "StateInline", silent: bool) -> bool:
    if found := _FORMULA.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("text", "", 0).content = _tex(found[found.lastindex or 0])
        state.pos = found.end()
    return bool(found)


def _texts(tokens: Sequence["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield from _texts(token.children)
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info}. "
        else:
            yield f" {token.content}" if token.block or token.type.endswith("break") else token.content


def _tex(source: str) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    def grouped(text: str) -> str:
        return text if re.fullmatch(r"\\?\w+", text) else f"({text.strip()})"

    def symbol(command: re.Match[str]) -> str:
        code = convert_symbol(command[0])
        return chr(int(code, 16)) if code else command[1]

    source = _LAYOUT.sub(" ", source)
    for _ in range(_DEEPEST):
        source = _STYLED.sub(r"\1", source)
        source = _ARGUMENT.sub(lambda it: it[1].replace(r"\sqrt", "√") + grouped(it[2]), source)
        source = _FRACTION.sub(lambda it: f"{grouped(it[1])}/{grouped(it[2])}", source)
    return unicodedata.normalize(
        "NFKC", _COMMAND.sub(symbol, source.replace("{", "(").replace("}", ")"))
    ).strip()
