"""Opens the files that a script made, and prints what each holds as a line of JSON."""

import json
import re
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,60}\}\}")


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def _some(items: Iterable[object]) -> str:
    distinct = list(dict.fromkeys(str(item)[:60] for item in items))
    return ", ".join(distinct[:8]) + (", …" if len(distinct) > 8 else "")


def _note(label: str, items: Iterable[object]) -> list[str]:
    return [f"{label}: {listed}"] if (listed := _some(items)) else []


def _unfilled(texts: Iterable[str]) -> list[str]:
    return _note("placeholders left unfilled", _PLACEHOLDER.findall("\n".join(texts)))


def document(path: str) -> tuple[list[str], str]:
    file = import_module("docx").Document(path)
    texts = ["".join(p.xpath(".//w:t/text()")) for p in file.element.xpath("//w:p")]
    found = [_count(len(file.paragraphs), "paragraph"), _count(len(file.tables), "table")]
    found += [_count(len(file.inline_shapes), "picture"), _count(len(" ".join(texts).split()), "word")]
    headings = (p.text for p in file.paragraphs if p.style.name.startswith(("Heading", "Title")))
    return [*found, *_note("headings", headings), *_unfilled(texts)], "how it looks, and its page breaks"


def workbook(path: str) -> tuple[list[str], str]:
    found, formulas, errors, texts = [], 0, [], []
    for sheet in import_module("openpyxl").load_workbook(path, read_only=True).worksheets:
        rows = 0
        for row in sheet.iter_rows():
            rows += any(cell.value is not None for cell in row)
            for cell in row:
                formulas += cell.data_type == "f"
                if cell.data_type == "e" or (cell.data_type == "f" and "#REF!" in str(cell.value)):
                    errors.append(f"{sheet.title}!{cell.coordinate}")
                elif cell.data_type == "s" and "{{" in str(cell.value):
                    texts.append(cell.value)
        found.append(f"sheet {sheet.title} has {_count(rows, 'row')}")
    found = [_some(found), _count(formulas, "formula"), *_note("error cells", errors), *_unfilled(texts)]
    values = ", and the values of its formulas, which are worked out only when a spreadsheet program opens it"
    return found, "how it looks" + (values if formulas else "")


def presentation(path: str) -> tuple[list[str], str]:
    deck = import_module("pptx").Presentation(path)
    titles, empty, outside, texts = [], [], [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.shapes.title is not None:
            titles.append(slide.shapes.title.text)
        for shape in slide.shapes:
            if shape.has_text_frame:
                texts.append(shape.text_frame.text)
                if shape.is_placeholder and not texts[-1].strip():
                    empty.append(number)
            left, top = shape.left or 0, shape.top or 0
            right, bottom = left + (shape.width or 0), top + (shape.height or 0)
            if min(left, top) < 0 or right > deck.slide_width or bottom > deck.slide_height:
                outside.append(number)
    found = [_count(len(deck.slides), "slide"), *_note("titles", titles), *_unfilled(texts)]
    found += _note("slides with an empty placeholder", empty) + _note(
        "slides with a shape over the edge", outside
    )
    return found, "how it looks, and whether the text fits its boxes"


def pdf(path: str) -> tuple[list[str], str]:
    reader = import_module("pypdf").PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(""):
        return ["it is encrypted"], "its pages"
    first = " ".join(reader.pages[0].extract_text().split())[:80] if reader.pages else ""
    return [
        _count(len(reader.pages), "page"),
        f"it begins “{first}”" if first else "page 1 has no text",
    ], "how it looks"


def image(path: str) -> tuple[list[str], str]:
    with import_module("PIL.Image").open(path) as picture:
        found = [f"{picture.format}, {picture.width} × {picture.height} pixels"]
        if picture.convert("RGBA").getcolors(1):
            found.append("it is blank: every pixel has the same colour")
    return found, "how it looks"


def drawing(path: str) -> tuple[list[str], str]:
    top = import_module("xml.etree.ElementTree").parse(path).getroot()
    if not top.tag.endswith("svg"):
        raise ValueError(f"its top element is {top.tag}")
    return [f"SVG, {_count(len(list(top.iter())), 'element')}"], "how it looks"


OPENERS: dict[str, Callable[[str], tuple[list[str], str]]] = {
    ".docx": document,
    ".xlsx": workbook,
    ".xlsm": workbook,
    ".pptx": presentation,
    ".pdf": pdf,
    ".svg": drawing,
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"), image),
}


def main(paths: list[str]) -> None:
    warnings.simplefilter("ignore")
    for path in paths:
        try:
            found, unchecked = OPENERS[Path(path).suffix.lower()](path)
            report = f"Reopened: {'; '.join(found)}. Not checked: {unchecked}."
        except MemoryError:
            report = "Not checked: it is too large to reopen."
        except Exception as error:
            report = f"IT DOES NOT OPEN ({type(error).__name__}: {str(error)[:200]})."
        print(json.dumps([path, report]))
