"""The Noto fonts that a PDF may need beyond the built-in ones and the system's. Each set is fetched at first need."""

import unicodedata
from pathlib import Path

from platformdirs import user_cache_path

from plait.embedded import conda

CJK, EMOJI, OTHERS = "font-ttf-noto-cjk", "font-ttf-noto-emoji", "font-ttf-noto"


def package_for(character: str) -> str | None:
    category = unicodedata.category(character)
    if category.startswith("C"):
        return None
    if category == "So":
        return EMOJI
    return CJK if unicodedata.east_asian_width(character) in ("W", "F", "H") else OTHERS


def place(package: str) -> Path:
    return user_cache_path("plait") / "fonts" / package


def installed() -> dict[str, str]:
    """Their folders, by package."""
    return {name: str(place(name)) for name in (CJK, EMOJI, OTHERS) if conda.is_installed(place(name))}
