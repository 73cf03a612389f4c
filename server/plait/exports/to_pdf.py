"""Draws a document as a PDF, by handing its tree to `document.typ` as data."""

import re
from functools import partial
from importlib.resources import files
from pathlib import Path

import msgspec
import typst

from plait.exports import fonts
from plait.exports.elements import Element
from plait.exports.job import Exported
from plait.exports.pictures import Picture

_ROOM = (459, 640)
_UNDRAWN = re.compile(r'the text `"(.+?)"` could not be displayed')
_ESCAPE = re.compile(r"\\u\{(\w+)}")


def draw(
    elements: list[Element], title: str, pictures: dict[str, Picture], folder: Path, installed: dict[str, str]
) -> Exported:
    """`folder` holds the pictures, and is all that Typst can read besides fonts."""
    widths = {name: picture.fitted(*_ROOM)[0] for name, picture in pictures.items()}
    data, template = folder / "document.json", folder / "document.typ"
    document = msgspec.json.encode({"title": title, "elements": elements, "widths": widths}).decode()
    data.write_text(document, encoding="utf-8")
    template.write_bytes((files("plait.exports") / template.name).read_bytes())
    compiled = partial(
        typst.compile, template, root=folder, format="pdf", font_paths=list(installed.values())
    )
    try:
        # Only under this standard does Typst report a character that no font has, instead of drawing a box.
        pdf = compiled(pdf_standards="a-2b")
    except typst.TypstError as error:
        named = _ESCAPE.sub(lambda it: chr(int(it[1], 16)), "".join(_UNDRAWN.findall(error.diagnostic)))
        undrawn = {character for character in named if not character.isascii()}
        if lacking := {name for name in map(fonts.package_for, undrawn) if name and name not in installed}:
            return Exported(lacking=sorted(lacking))
        codes = {ord(character): f"(U+{ord(character):04X})" for character in undrawn}
        data.write_text(document.translate(codes), encoding="utf-8")
        pdf = compiled()
    assert isinstance(pdf, bytes)
    return Exported(pdf)
