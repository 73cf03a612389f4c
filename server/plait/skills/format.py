"""Reads SKILL.md and command files: Markdown below an optional YAML header."""

import json
import re
from typing import Any, Literal, NamedTuple

from plait.files import lines

Kind = Literal["skill", "command"]

MAX_CHARACTERS = 100_000
MAX_DESCRIPTION = 1024
_MAX_HEADER = 8000
_MAX_BRACKETS = 200
_MAX_HINT = 100

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_PLAIN_VALUE = re.compile(r"^([\w-]+):[ \t]+([^\s\"'|>].*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
# YAML would read the hint `[optional: a topic]` as a list that holds a map.
_BRACKETED = re.compile(r"^([\w-]+):[ \t]+(\[.*\])[ \t]*$", re.MULTILINE)


class Unusable(Exception):
    """Says what is wrong with a file, and how to put it right."""


class Header(NamedTuple):
    name: str = ""
    description: str = ""
    hint: str = ""
    """What to type after its name."""
    for_model: bool = True
    for_people: bool = True


def parse(text: str, kind: Kind) -> tuple[Header, str]:
    """The header, and the instructions below it."""
    if len(text) > MAX_CHARACTERS:
        raise Unusable(f"It is over {MAX_CHARACTERS:,} characters. Move the details to other files.")
    fields, body = _split(lines.plain(text))
    description = _line(fields.get("description"))
    if kind == "skill" and not description:
        raise Unusable(
            "It has no description. Begin the file with a line of ---, then `description:` and what the skill is "
            "for, then --- again."
        )
    if not body:
        raise Unusable("It has no instructions. Write them below the header.")
    header = Header(
        _line(fields.get("name")),
        (description or _line(body.partition("\n")[0].lstrip("# ")))[:MAX_DESCRIPTION],
        _line(fields.get("argument-hint"))[:_MAX_HINT],
        _line(fields.get("disable-model-invocation")).lower() not in ("true", "yes"),
        _line(fields.get("user-invocable")).lower() not in ("false", "no"),
    )
    return header, body


def _split(text: str) -> tuple[dict[str, Any], str]:
    opening = _OPENING.match(text)
    if opening is None:
        return {}, text.strip()
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        raise Unusable("Its header begins with a line of --- and has none to end it.")
    if closing.start() - opening.end() > _MAX_HEADER:
        raise Unusable(f"Its header is over {_MAX_HEADER:,} characters.")
    # Text that is copied from a web page has no-break spaces, which YAML does not take for spaces.
    header = text[opening.end() : closing.start()].replace("\N{NO-BREAK SPACE}", " ")
    fields = _fields(header, first_line=opening[0].count("\n") + 1)
    return fields, text[closing.end() :].strip()


def _quoted(field: re.Match[str]) -> str:
    return f"{field[1]}: {json.dumps(field[2], ensure_ascii=False)}"


def _fields(header: str, first_line: int) -> dict[str, Any]:
    import yaml

    # The parser's time grows with the square of the nesting.
    if header.count("[") + header.count("{") > _MAX_BRACKETS:
        raise Unusable(f"Its header has over {_MAX_BRACKETS} brackets.")
    # This loader makes only strings, lists and maps, so `name: 2024` and `description: no` stay as written.
    try:
        try:
            fields = yaml.load(_BRACKETED.sub(_quoted, header), yaml.BaseLoader)
        except yaml.YAMLError:
            # Many published skills have a colon or brackets in a value that is not quoted.
            fields = yaml.load(_PLAIN_VALUE.sub(_quoted, header), yaml.BaseLoader)
    except yaml.reader.ReaderError:
        raise Unusable("Its header has an invisible control character. Type it again.") from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        near = f" near line {first_line + mark.line}" if mark else ""
        raise Unusable(f"Its header is not valid YAML{near}. Write each line as `key: value`.") from None
    if not isinstance(fields or {}, dict):
        raise Unusable("Its header must be lines of `key: value`.")
    return {key.strip().lower(): value for key, value in (fields or {}).items()}


def _line(value: object) -> str:
    """YAML reads `[topic]` as a list."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = f"[{', '.join(item[:_MAX_HINT] for item in value)}]"
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""
