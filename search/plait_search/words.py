"""What counts as a word, and which spellings are the same one."""

import re
import unicodedata
import zlib
from functools import lru_cache
from itertools import pairwise

import Stemmer  # type: ignore[import-not-found]

LETTER = r"[^\W_]"
WORD = re.compile(f"{LETTER}+")

_RUSSIAN_WORD = re.compile("[а-я]+")
_SHORTEST_STEM = 3
_russian = Stemmer.Stemmer("russian", 0)


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        lower = chr(code).lower()[0].replace("ς", "σ")
        base, *marks = list(unicodedata.normalize("NFD", lower))
        # Russian endings depend on й, and a Hangul syllable also decomposes.
        self[code] = base if lower != "й" and all(map(unicodedata.combining, marks)) else lower
        return self[code]


_FOLDING = _Folding()


def clean(text: str) -> str:
    """As it is stored and compared. PostgreSQL cannot store NUL."""
    return unicodedata.normalize("NFC", text).replace("\0", " ")


def fold(text: str) -> str:
    """Without letter case or accents, and so with е for ё. Every character keeps its position."""
    return text.translate(_FOLDING)


def stem(word: str) -> str:
    """A folded Russian word without its ending. Any other word is its own stem."""
    return word if word.isascii() else _stem(word)


@lru_cache(20_000)
def _stem(word: str) -> str:
    found: str = _russian.stemWord(word) if _RUSSIAN_WORD.fullmatch(word) else word
    return found if len(found) >= _SHORTEST_STEM else word


def terms(text: str) -> list[str]:
    """A text's words and their stems, each once."""
    words = dict.fromkeys(WORD.findall(fold(text)))
    return list(words if text.isascii() else words | dict.fromkeys(map(stem, words)))


def pairs(text: str) -> list[int]:
    """A checksum of each two words that stand side by side, as a 32-bit signed integer."""
    return list(
        {zlib.crc32(f"{one} {other}".encode()) >> 1 for one, other in pairwise(WORD.findall(fold(text)))}
    )
