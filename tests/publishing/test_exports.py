import base64
import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pypdfium2
import pytest
from PIL import Image

from plait.exports import elements, fonts, formulas, routes, to_html
from plait.exports.child import export
from plait.exports.job import Export
from plait.exports.job import Image as Attached
from plait_sync.problems import Refusal
from tests.publishing.boards import SVG, png
from tests.support.account import Refused

SAMPLE = (Path(__file__).parent / "sample.md").read_text(encoding="utf-8")


@pytest.fixture
async def report(owner):
    await owner.upload_file("reports/charts/sales.png", png())
    await owner.new_file("drawing.svg", SVG)
    return await owner.new_file("reports/Отчёт.md", SAMPLE)


@pytest.fixture
def made(tmp_path):
    """Exports in this process, which is quicker for what does not involve the server."""
    return lambda format, text, *images: (
        export(Export(format, "a.md", text, list(images), str(tmp_path))).document
    )


async def exported(account, file, format):
    url = f"{account.workspace.url}/api/files/{file}/export?format={format}"
    async with account.workspace.http.get(
        url, headers={"authorization": f"Bearer {account.token}"}
    ) as response:
        assert response.status == 200, await response.text()
        return response, await response.read()


def pdf_text(data):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)).split()
    )


def pdf_images(data):
    kinds = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]
    return [image for page in pypdfium2.PdfDocument(data) for image in page.get_objects(kinds)]


def word_xml(data):
    return zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()


async def test_docx_has_words_own_headings_lists_tables_links_and_equations(owner, report):
    response, data = await exported(owner, report, "docx")
    assert response.content_disposition.filename == "Отчёт.docx"
    document = docx.Document(io.BytesIO(data))
    paragraphs = {paragraph.text: paragraph for paragraph in document.paragraphs}
    assert paragraphs["Steps"].style.name == "Heading 2"
    levels = [
        paragraphs[text]._p.pPr.numPr.ilvl.val for text in ("Collect the data", "from the site", "by day")
    ]
    assert levels == [0, 1, 2]
    opening = document.paragraphs[1]
    assert [run.text for run in opening.runs if run.bold] == ["grew by 12%", "французских"]
    assert [link.address for link in opening.hyperlinks] == ["https://example.com/a?b=1&c=2", ""]
    assert "It costs $5 or $10" in opening.text and "你好，世界 🎉" in opening.text
    assert [cell.text for cell in document.tables[0].rows[2].cells] == ["Юг", "87", "new"]
    assert len(document.inline_shapes) == 2
    assert word_xml(data).count("<m:oMath>") == 5


async def test_pdf_has_the_text_images_and_outline(owner, report):
    # These would have the server fetch fonts.
    await owner.request(
        "PUT", f"/api/files/{report}/content", data=SAMPLE.replace("你好，世界 🎉", "").encode()
    )
    response, data = await exported(owner, report, "pdf")
    assert response.content_type == "application/pdf"
    text = pdf_text(data)
    for passage in ("Отчёт за квартал", "grew by 12%", "North 1,200", "def total(rows):", "[Missing]", "∑"):
        assert passage in text
    assert len(pdf_images(data)) == 2
    assert [mark.get_title() for mark in pypdfium2.PdfDocument(data).get_toc()][1:] == [
        "Steps",
        "Figures",
        "Formulas",
    ]


async def test_a_pdf_never_shows_a_box_for_a_character(made, tmp_path, monkeypatch):
    assert pdf_text(made("pdf", "a\U0010fff0b")) == "a(U+10FFF0)b"
    monkeypatch.setattr(fonts, "place", tmp_path.joinpath)
    monkeypatch.setenv("PLAIT_CONDA_CHANNEL", (tmp_path / "no channel").as_uri())
    with pytest.raises(Refusal, match="no font for some of this text"):
        # An ideograph too rare for a system's own fonts.
        await routes.made("pdf", "a.md", "\U0002a6d5", [])


@pytest.mark.soak
async def test_fonts_are_fetched_for_a_pdf():
    words = ["你好", "한국어", "สวัสดี", "🎉"]
    text = pdf_text(await routes.made("pdf", "a.md", " ".join(words), []))
    assert [word for word in words if word not in text] == []


async def test_html_is_one_file_with_its_images(owner, report):
    response, data = await exported(owner, report, "html")
    html = data.decode()
    assert response.content_disposition.type == "attachment"
    assert re.findall(r'src="([^;"]+)', html) == ["data:image/png", "data:image/svg+xml"]
    for part in (
        '<h2 id="figures">',
        '<a href="#figures"',
        "disabled checked>",
        "<mfrac>",
        '<td class="right">87',
    ):
        assert part in html


async def test_only_members_export_and_only_the_projects_own_images_appear(workspace, owner):
    viewer, stranger = await workspace.account("viewer"), await workspace.account("stranger")
    project = await owner.new_project(viewer=viewer)
    private, shared = (
        await owner.upload_file("a.png", png()),
        await owner.upload_file("b.png", png(), project),
    )
    file = await owner.new_file("a.md", f"![private](file:{private}) ![shared](file:{shared})", project)
    html = (await exported(viewer, file, "html"))[1].decode()
    assert re.findall(r'alt="(\w+)"', html) == ["shared"] and "[private]" in html
    with pytest.raises(Refused, match="404"):
        await stranger.call("GET", f"/api/files/{file}/export?format=html")


@pytest.mark.parametrize(
    ("path", "size", "format", "cause"),
    [
        ("a.py", 1, "pdf", "Only Markdown"),
        ("a.md", 1, "odt", "format"),
        ("a.md", 2**20 + 1, "pdf", "up to 1 MB"),
    ],
)
async def test_what_cannot_be_exported_is_refused_with_the_cause(owner, path, size, format, cause):
    file = await owner.upload_file(path, b"x" * size)
    with pytest.raises(Refused, match=cause):
        await owner.call("GET", f"/api/files/{file}/export?format={format}")


def test_text_that_looks_like_an_engines_markup_stays_text(made, tmp_path):
    (tmp_path / "kept.txt").write_text("not for the document")
    lines = ['#read("kept.txt") @ref <label> ] // note', "<script>alert(1)</script> </w:t> & {{x}}"]
    text = "\n\n".join([*lines, r'$\text{#read("kept.txt") <b>}$', "[go](javascript:alert(1))\x0b"])
    as_pdf, as_docx, as_html = pdf_text(made("pdf", text)), made("docx", text), made("html", text).decode()
    assert all(line in as_pdf for line in lines) and "not for the document" not in as_pdf
    assert [p.text for p in docx.Document(io.BytesIO(as_docx)).paragraphs] == [*lines, "", "go"]
    assert not re.search("<script|<b>|javascript:", as_html)


def test_images_elsewhere_are_neither_fetched_nor_read(made, tmp_path_factory):
    on_host = tmp_path_factory.mktemp("host") / "red.png"
    on_host.write_bytes(png("red"))
    text = f"![web](https://example.com/a.png) ![host]({on_host}) ![url](file://{on_host}) ![broken](b.png)"
    broken = Attached(("", "/b.png"), False, b"not an image")
    data = made("pdf", text, broken)
    assert (pdf_text(data), pdf_images(data)) == ("web [host] [url] [broken]", [])

    def colours(href):
        svg = SVG.replace("</svg>", f'<image href="{href}" width="40" height="40"/></svg>')
        archive = zipfile.ZipFile(
            io.BytesIO(made("docx", "![](a.svg)", Attached(("", "/a.svg"), True, svg.encode())))
        )
        media = [Image.open(archive.open(name)) for name in archive.namelist() if "/media/" in name]
        return {colour for image in media for _, colour in image.convert("RGB").getcolors(2**16)}

    assert (255, 0, 0) in colours(f"data:image/png;base64,{base64.b64encode(png('red')).decode()}")
    assert (255, 0, 0) not in colours(on_host) | colours(f"../../{on_host.parent.name}/red.png")


ODD = {
    "empty": "",
    "empty parts": "#\n\n-\n\n>\n\n|a|\n|-|\n\n```\n```\n\n[](#section) []() **[`a`](https://example.com)**\n\n0. x",
    "deep": "".join(f"{'  ' * depth}- level\n" for depth in range(12)) + "\n" + "> " * 10 + "deep",
    "formulas": r"$\frac{1}$ $\unknown x$ $\left. x \right|_0$ $x_{}^{}$ $\begin{matrix}a&b\\c\end{matrix}$ $\sum_1$ $_1$",
    "blocks in items": "1. ```py\n   x\n   ```\n2. # Title\n3. [ ] task\n   |a|\n   |-|\n   |b|\n\n# Title\n# Title",
}


@pytest.mark.parametrize("format", ["docx", "html", "pdf"])
@pytest.mark.parametrize("name", ODD)
def test_odd_markdown_still_exports_whole(made, name, format):
    data = made(format, f"{ODD[name]}\n\nThe end.")
    assert "The end." in {"docx": word_xml, "html": bytes.decode, "pdf": pdf_text}[format](data)


def test_formulas_are_told_from_prices_and_brackets_and_bad_ones_show_their_source():
    def drawn(text):
        return to_html.draw(elements.parse(text, elements.Targets(lambda address: None)))

    assert drawn(r"$5 or $10, \[1\]") == "<p>$5 or $10, [1]</p>"
    assert drawn(r"$\unknown x$") == r"<p><code>\unknown x</code></p>"
    assert drawn(r"\(x\) \[x^2\] $x$").count("<math") == 3
    assert formulas.parse("{" * 500 + "x" + "}" * 500, display=False) is None


def test_long_address_wraps_in_a_pdf_and_keeps_its_characters(made):
    address = f"https://example.com/{'a' * 200}"
    (page,) = pypdfium2.PdfDocument(made("pdf", address))
    text = page.get_textpage()
    assert "".join(text.get_text_range().split()) == address
    assert max(text.get_charbox(index)[2] for index in range(text.count_chars())) < page.get_width()


def test_server_loads_none_of_the_libraries_that_draw():
    heavy = {"docx", "typst", "markdown_it", "plait.exports.colouring", "latex2mathml", "nh3", "PIL"}
    script = "import sys, plait.boards.routes, plait.exports.routes; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "plait.exports.job" in loaded and not heavy.intersection(loaded)
