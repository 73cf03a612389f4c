"""What can be read, and what reading gives."""

from typing import Literal

from msgspec import Struct

Format = Literal["pdf", "docx", "xlsx", "pptx", "epub", "html", "zip", "image", "text"]

SECONDS = 60
MEMORY_BYTES = 2**30
MAX_CHARACTERS = 8_000_000

_BY_SUFFIX: dict[str, Format] = {
    "pdf": "pdf",
    "docx": "docx",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "pptx": "pptx",
    "epub": "epub",
    "html": "html",
    "htm": "html",
    "zip": "zip",
    **dict.fromkeys(("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "avif"), "image"),
}


class Reading(Struct):
    pages: list[str] = []
    """Markdown: a PDF's pages, a deck's slides, a workbook's sheets, an archive's files, or else the whole."""
    image: bytes = b""
    media_type: str = ""
    problem: str = ""

    @property
    def markdown(self) -> str:
        return "\n\n".join(self.pages)


class Unreadable(Exception):
    """Says, in whole sentences about "it", why a file cannot be read."""


def format_of(path: str) -> Format | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None
