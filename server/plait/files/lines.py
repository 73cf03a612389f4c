"""Text as a model reads and writes it, with no byte order mark and every line end a line feed.

A file keeps its own.
"""

import re

BOM = "\ufeff"


def plain(text: str) -> str:
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def split(text: str) -> list[str]:
    """Plain text's lines, with their ends. `splitlines` also breaks at characters that editors do not."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def ended_like(file: str, new: str) -> str:
    """New text with the line ends that the file mostly has."""
    pairs = file.count("\r\n")
    counts = {"\n": file.count("\n") - pairs, "\r\n": pairs, "\r": file.count("\r") - pairs}
    return plain(new).replace("\n", max(counts, key=counts.__getitem__))


def saved_like(file: str, new: str) -> str:
    return (BOM if file.startswith(BOM) else "") + ended_like(file, new)


def find(file: str, passage: str) -> list[tuple[int, int]]:
    """Up to two places where a passage stands, whatever its line ends. An empty one stands at the end."""
    text, passage = plain(file), plain(passage)
    if not passage:
        return [(len(file), len(file))]
    if (first := text.find(passage)) < 0:
        return []
    starts = [start for start in (first, text.find(passage, first + 1)) if start >= 0]
    return [(_in_file(file, start), _in_file(file, start + len(passage))) for start in starts]


def _in_file(file: str, position: int) -> int:
    position += file.startswith(BOM)
    for pair in re.finditer("\r\n", file):
        if pair.start() >= position:
            break
        position += 1
    return position
