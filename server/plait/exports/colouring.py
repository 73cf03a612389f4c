"""Splits code into pieces, each with the role that decides its colour."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

MAX_CHARACTERS = 200_000

COLOURS = {"keyword": "7c3aad", "string": "22784a", "number": "a5520a", "comment": "6f6e6a", "name": "2b5cc4"}
"""On paper. `document.css` has the same roles for both schemes."""

_ROLES = {
    Token.Keyword: "keyword",
    Token.String: "string",
    Token.Generic.Inserted: "string",
    Token.Number: "number",
    Token.Generic.Deleted: "number",
    Token.Comment: "comment",
    **dict.fromkeys([Token.Name.Function, Token.Name.Class, Token.Name.Tag, Token.Name.Builtin], "name"),
}


def language_of(path: str) -> str:
    try:
        return get_lexer_for_filename(path).aliases[0]
    except (ClassNotFound, IndexError):
        return ""


@cache
def _role(kind: Any) -> str:
    return next((role for parent, role in _ROLES.items() if kind in parent), "")


def pieces(code: str, language: str) -> Iterator[tuple[str, str]]:
    try:
        lexer = get_lexer_by_name(language if len(code) <= MAX_CHARACTERS else "", stripnl=False)
    except ClassNotFound:
        yield "", code
        return
    tokens = lexer.get_tokens(f"{code}\n")
    left = len(code)
    for role, group in groupby(tokens, lambda token: _role(token[0])):
        text = "".join(text for _, text in group)[:left]
        left -= len(text)
        yield role, text
