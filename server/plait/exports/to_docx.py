"""Draws a document as DOCX, with Word's own headings, lists, tables and equations."""

import io
from typing import Any, NamedTuple

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from plait.exports import colouring, word_math, word_styles
from plait.exports.elements import Element, plain, walk
from plait.exports.pictures import Picture
from plait.exports.word_styles import INDENT, TEXT_HEIGHT, TEXT_WIDTH, xml

_DEEPEST_LEVEL = 8
_CELL_PADDING, _LETTER_WIDTH = 12, 6
_MARKS = {"strong": "bold", "emphasis": "italic", "strike": "strike", "raised": "superscript"}


class _Place(NamedTuple):
    """Word's paragraphs do not nest, so each carries what it is inside."""

    style: str = "Normal"
    indent: int = 0
    depth: int = 0


def draw(elements: list[Element], title: str, pictures: dict[str, Picture]) -> bytes:
    writer = _Writer(elements, title, pictures)
    writer.blocks(elements, _Place())
    return writer.finish()


def _column_widths(rows: list[Element], room: float) -> list[float]:
    """Each column gets what its longest word needs, and a share of the rest by how much text it has."""
    columns = [
        [plain([cell]) for cell in column] for column in zip(*(row.children for row in rows), strict=True)
    ]
    longest = (max(map(len, " ".join(column).split()), default=1) for column in columns)
    least = [_CELL_PADDING + _LETTER_WIDTH * min(letters, 20) for letters in longest]
    shares = [min(60, max(map(len, column))) + 1 for column in columns]
    spare, scale = max(0, room - sum(least)), min(1, room / sum(least))
    return [width * scale + spare * share / sum(shares) for width, share in zip(least, shares, strict=True)]


class _Writer:
    def __init__(self, elements: list[Element], title: str, pictures: dict[str, Picture]) -> None:
        self._document = word_styles.blank(title)
        self._numbering = word_styles.Numbering(self._document)
        self._pictures = pictures
        self._bookmarks = {e.target: n for n, e in enumerate(walk(elements)) if e.kind == "heading"}
        self._links: dict[str, str] = {}
        # Adding before a last paragraph takes constant time; the library's own appending searches the body.
        self._end = self._document.add_paragraph()

    def finish(self) -> bytes:
        self._document.element.body.remove(self._end._p)
        output = io.BytesIO()
        self._document.save(output)
        return output.getvalue()

    def _paragraph(self, style: str, place: _Place) -> Paragraph:
        paragraph = self._end.insert_paragraph_before()
        paragraph._p.style = style
        if place.indent:
            paragraph.paragraph_format.left_indent = Pt(place.indent)
        return paragraph

    def blocks(self, elements: list[Element], place: _Place) -> None:
        for element in elements:
            match element.kind:
                case "heading":
                    paragraph, id = (
                        self._paragraph(f"Heading{element.number}", place),
                        self._bookmarks[element.target],
                    )
                    paragraph._p.append(xml(f'<w:bookmarkStart w:id="{id}" w:name="_Heading{id}"/>'))
                    self._inlines(element.children, paragraph, TEXT_WIDTH)
                    paragraph._p.append(xml(f'<w:bookmarkEnd w:id="{id}"/>'))
                case "quote":
                    self.blocks(element.children, place._replace(style="Quote", indent=place.indent + 12))
                case "list":
                    self._list(element, place)
                case "listing":
                    paragraph = self._paragraph("CodeBlock", place)
                    for role, text in colouring.pieces(element.text, element.target):
                        run = paragraph.add_run(text.expandtabs(4))
                        if role:
                            run.font.color.rgb = RGBColor.from_string(colouring.COLOURS[role])
                case "table":
                    self._table(element.children, place)
                case "rule":
                    self._paragraph("Rule", place)
                case _:
                    self._inlines(
                        element.children, self._paragraph(place.style, place), TEXT_WIDTH - place.indent
                    )

    def _list(self, element: Element, place: _Place) -> None:
        level = min(place.depth, _DEEPEST_LEVEL)
        style = "Quote" if place.style == "Quote" else "ListParagraph"
        inside = _Place(style, min(place.indent + INDENT, TEXT_WIDTH // 2), place.depth + 1)
        counter = None if element.number is None else self._numbering.numbered(element.number, level)
        for item in element.children:
            paragraph, rest = self._paragraph(style, inside), item.children
            paragraph.paragraph_format.first_line_indent = Pt(4 - INDENT)
            box = "" if item.checked is None else "☐☑"[item.checked]
            if counter and box:
                paragraph.add_run(f"{box} ")
            numbering: Any = paragraph._p.get_or_add_pPr()
            marker = numbering.get_or_add_numPr()
            marker.get_or_add_ilvl().val = level
            marker.get_or_add_numId().val = counter or self._numbering.bulleted(
                box or "•◦▪"[level % 3], level
            )
            if rest and rest[0].kind == "paragraph":
                self._inlines(rest[0].children, paragraph, TEXT_WIDTH - inside.indent)
                rest = rest[1:]
            self.blocks(rest, inside)
        if place.depth == 0 and (last := self._end._p.getprevious()) is not None:
            Paragraph(last, self._document).paragraph_format.space_after = Pt(9)

    def _table(self, rows: list[Element], place: _Place) -> None:
        widths = _column_widths(rows, max(TEXT_WIDTH - place.indent, TEXT_WIDTH // 2))
        table = self._document.add_table(len(rows), len(widths))
        self._end._p.addprevious(table._tbl)
        table._tbl.tblStyle_val = "Table"
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        table._tbl.tr_lst[0].get_or_add_trPr().append(xml("<w:tblHeader/>"))
        for row, drawn in zip(rows, table._tbl.tr_lst, strict=True):
            for cell, box, width in zip(row.children, drawn.tc_lst, widths, strict=True):
                box.width = Pt(width)
                paragraph = _Cell(box, table).paragraphs[0]
                paragraph._p.style = "TableText"
                paragraph.alignment = WD_ALIGN_PARAGRAPH.from_xml(cell.align)
                self._inlines(cell.children, paragraph, max(width - _CELL_PADDING, _LETTER_WIDTH))
        # A table has no margin of its own, and two in a row would join.
        gap = self._paragraph("Normal", place).paragraph_format
        gap.space_after, gap.line_spacing = Pt(0), Pt(10)

    def _inlines(
        self, elements: list[Element], paragraph: Paragraph, width: float, *marks: str, link: Any = None
    ) -> None:
        for element in elements:
            if element.kind in _MARKS:
                self._inlines(element.children, paragraph, width, *marks, _MARKS[element.kind], link=link)
            elif element.kind == "link":
                inner = self._link(element.target, paragraph) if element.target and link is None else link
                self._inlines(element.children, paragraph, width, *marks, link=inner)
            elif element.term:
                formula = f"<m:oMath>{word_math.draw(element.term)}</m:oMath>"
                formula = f"<m:oMathPara>{formula}</m:oMathPara>" if element.align == "center" else formula
                (paragraph._p if link is None else link).append(xml(formula))
            else:
                run = paragraph.add_run({"image": "", "break": "\n"}.get(element.kind, element.text))
                for mark in marks:
                    setattr(run.font, mark, True)
                if element.kind == "image":
                    picture = self._pictures[element.target]
                    shape = run.add_picture(str(picture.file), *map(Pt, picture.fitted(width, TEXT_HEIGHT)))
                    shape._inline.docPr.set("descr", element.text)
                    shape._inline.attrib.update({"distL": "0", "distR": "0"})
                if element.kind == "code" or link is not None:
                    run._r.style = "Code" if element.kind == "code" else "Hyperlink"
                if link is not None:
                    link.append(run._r)

    def _link(self, target: str, paragraph: Paragraph) -> Any:
        if target.startswith("#"):
            link = xml(f'<w:hyperlink w:anchor="_Heading{self._bookmarks[target[1:]]}"/>')
        else:
            if target not in self._links:
                id = self._links[target] = f"link{len(self._links)}"
                self._document.part.rels.add_relationship(
                    RELATIONSHIP_TYPE.HYPERLINK, target, id, is_external=True
                )
            link = xml(f'<w:hyperlink r:id="{self._links[target]}"/>')
        paragraph._p.append(link)
        return link
