"""The blank Word document that an export fills: its page, its named styles and its list numbering."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import parse_xml
from docx.shared import Mm, Pt, RGBColor

TEXT_WIDTH, TEXT_HEIGHT, INDENT = 459, 640, 22
"""In points."""
_SHADE = '<w:shd w:val="clear" w:color="auto" w:fill="F4F4F2"/>'


def xml(fragment: str) -> Any:
    """One element of WordprocessingML, written without its namespaces."""
    return parse_xml(f"<w:x {nsdecls('w', 'm', 'r')}>{fragment}</w:x>")[0]


def _border(side: str, size: int, space: int = 0, colour: str = "D2D1CD") -> str:
    return f'<w:{side} w:val="single" w:sz="{size}" w:space="{space}" w:color="{colour}"/>'


def _style(name: str, paragraph: str = "", run: str = "") -> str:
    kind = "paragraph" if paragraph else "character"
    inside = f'<w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>{paragraph}</w:pPr>' if paragraph else ""
    return (
        f'<w:style w:type="{kind}" w:styleId="{name.replace(" ", "")}"><w:name w:val="{name}"/>'
        f"{inside}<w:rPr>{run}</w:rPr></w:style>"
    )


_MONO = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/><w:noProof/><w:sz w:val="19"/>'
_BOX = "".join(_border(side, 4, 6, "F4F4F2") for side in ("top", "left", "bottom", "right"))
_STYLES = [
    _style("Quote", f"<w:pBdr>{_border('left', 18, 10)}</w:pBdr>", '<w:color w:val="585754"/>'),
    _style("List Paragraph", '<w:spacing w:after="70"/>'),
    _style(
        "Table Text",
        '<w:spacing w:before="60" w:after="60" w:line="240" w:lineRule="auto"/>',
        '<w:sz w:val="20"/>',
    ),
    _style("Rule", f"<w:pBdr>{_border('bottom', 4)}</w:pBdr>", '<w:sz w:val="8"/>'),
    _style(
        "Code Block",
        f'<w:pBdr>{_BOX}</w:pBdr>{_SHADE}<w:spacing w:before="200" w:after="240" w:line="250" w:lineRule="auto"/>'
        '<w:ind w:left="130" w:right="130"/>',
        _MONO,
    ),
    _style("Code", run=_MONO + _SHADE),
    _style("Hyperlink", run='<w:color w:val="4540B8"/><w:u w:val="single"/>'),
    f"""<w:style w:type="table" w:styleId="Table"><w:name w:val="Table"/><w:basedOn w:val="TableNormal"/>
    <w:tblPr><w:tblBorders>{_border("bottom", 4)}{_border("insideH", 4)}</w:tblBorders></w:tblPr>
    <w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr>{_SHADE}</w:tcPr></w:tblStylePr></w:style>""",
]


def blank(title: str) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    # The library's template would open in Word's compatibility mode.
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(24)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(xml('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))

    styles: Any = document.styles
    for name in ("Quote", "Quote Char", "List Paragraph"):
        styles[name].delete()
    styles.element.extend(map(xml, _STYLES))
    normal = styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(11)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(8), 1.12
    for level, size in enumerate((22, 16, 13, 11, 11, 11), 1):
        heading = styles[f"Heading {level}"]
        heading.font.size, heading.font.bold, heading.font.italic = Pt(size), True, False
        heading.font.color.rgb = RGBColor(0x1D, 0x1C, 0x1B)
        heading.paragraph_format.space_before, heading.paragraph_format.space_after = Pt(16), Pt(6)
    return document


class Numbering:
    """Each list is counted apart, so that it starts where its Markdown does."""

    def __init__(self, document: Document) -> None:
        self._part = document.part.numbering_part.element
        self._count = 100
        self._known: dict[tuple[str, int], int] = {}

    def numbered(self, start: int, depth: int) -> int:
        return self._define("decimal", f"%{depth + 1}.", start, depth)

    def bulleted(self, bullet: str, depth: int) -> int:
        if (bullet, depth) not in self._known:
            self._known[bullet, depth] = self._define("bullet", bullet, 1, depth)
        return self._known[bullet, depth]

    def _define(self, kind: str, label: str, start: int, depth: int) -> int:
        id = self._count = self._count + 1
        level = (
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
            f'<w:lvlText w:val="{label}"/><w:lvlJc w:val="left"/></w:lvl>'
        )
        self._part.insert(0, xml(f'<w:abstractNum w:abstractNumId="{id}">{level}</w:abstractNum>'))
        self._part.append(xml(f'<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>'))
        return id
