"""The frame of a page that stands alone: an HTML export, or a board."""

from functools import cache
from html import escape
from importlib.resources import files

DOCUMENT_STYLE = ("plait.exports", "document.css")


@cache
def _style(package: str, name: str) -> str:
    return (files(package) / name).read_text(encoding="utf-8")


def framed(title: str, body: str, *styles: tuple[str, str], head: str = "") -> str:
    css = "".join(_style(*style) for style in (DOCUMENT_STYLE, *styles))
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{head}<title>{escape(title)}</title><style>{css}</style></head><body>{body}</body></html>\n"
    )
