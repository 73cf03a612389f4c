"""Draws a document as a PDF, by handing its tree to `document.typ` as data."""

from importlib.resources import files
from pathlib import Path

import msgspec
import typst

from plait.exports.elements import Element
from plait.exports.pictures import Picture

_ROOM = (459, 640)


def draw(elements: list[Element], title: str, pictures: dict[str, Picture], folder: Path) -> bytes:
    """`folder` holds the pictures, and is all that Typst can read besides fonts."""
    widths = {name: picture.fitted(*_ROOM)[0] for name, picture in pictures.items()}
    document = {"title": title, "elements": elements, "widths": widths}
    (folder / "document.json").write_bytes(msgspec.json.encode(document))
    template = folder / "document.typ"
    template.write_bytes((files("plait.exports") / template.name).read_bytes())
    pdf = typst.compile(template, root=folder, format="pdf")
    assert isinstance(pdf, bytes)
    return pdf
