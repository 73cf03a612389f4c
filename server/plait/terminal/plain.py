"""Makes other people's and models' text harmless to a terminal."""

import sys

# Control characters show as their pictures. Those without one, and the marks that reorder a line, show as U+FFFD.
_SHOWN: dict[int, str | None] = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
    ord("\r"): None,
}


def plain(text: str) -> str:
    """It works character by character, so a sequence cannot slip through by arriving in pieces."""
    return text.translate(_SHOWN)


def one_line(text: str) -> str:
    return plain(text).replace("\n", " ")


def tell(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)
