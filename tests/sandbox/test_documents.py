"""Charts, Office files and PDFs, made by the real libraries and opened again here."""

import io

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from PIL import Image

from tests.sandbox.scripts import by_name, run

pytestmark = pytest.mark.usefixtures("libraries")


async def opened(owner, name):
    return io.BytesIO(await owner.file_bytes((await by_name(owner))[name]))


def report(card, name):
    assert card["status"] == "done", card["result"]
    return next(line for line in card["result"].splitlines() if f"/{name}]" in line)


async def test_a_chart_a_workbook_and_a_deck_are_made_from_data(owner, chat):
    code = """
        import matplotlib.pyplot as plt, openpyxl, pandas as pd, pptx
        sales = pd.read_csv("sales.csv")
        sales.plot.bar(x="month", y="total", title="Продажи", figsize=(4, 3))
        plt.savefig("chart.png", dpi=100)
        plt.savefig("chart.svg")

        sales.to_excel("sales.xlsx", sheet_name="Sales", index=False)
        book = openpyxl.load_workbook("sales.xlsx")
        book.active["B4"] = "=SUM(B2:B3)"
        book.save("sales.xlsx")

        deck = pptx.Presentation()
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = "Sales"
        slide.shapes.add_picture("chart.png", deck.slide_width - 10, 0)
        deck.save("sales.pptx")
    """
    card = await run(owner, chat, code, {"sales.csv": b"month,total\nMay,3\nJune,4\n"})

    assert "PNG, 400 × 300 pixels. Not checked: how it looks" in report(card, "chart.png")
    assert "Reopened: SVG" in report(card, "chart.svg")
    assert "Sales has 4 rows; 1 formula" in report(card, "sales.xlsx")
    assert "the values of its formulas" in report(card, "sales.xlsx")
    assert "empty placeholder: 1; slides with a shape over the edge: 1" in report(card, "sales.pptx")
    assert Image.open(await opened(owner, "chart.png")).size == (400, 300)
    sheet = openpyxl.load_workbook(await opened(owner, "sales.xlsx")).active
    assert [cell.value for cell in sheet["B"]] == ["total", 3, 4, "=SUM(B2:B3)"]
    assert pptx.Presentation(await opened(owner, "sales.pptx")).slides[0].shapes.title.text == "Sales"


async def test_a_document_is_filled_in_from_a_template(owner, chat):
    template, data = docx.Document(), io.BytesIO()
    template.add_heading("Offer")
    template.add_paragraph().add_run("Price: {{price}}").bold = True
    template.add_paragraph("Until {{date}}")
    template.save(data)
    code = """
        from docx import Document
        offer = Document("template.docx")
        for paragraph in offer.paragraphs:
            for run in paragraph.runs:
                run.text = run.text.replace("{{price}}", "12")
        offer.save("offer.docx")
    """
    card = await run(owner, chat, code, {"template.docx": data.getvalue()})

    assert "headings: Offer; placeholders left unfilled: {{date}}" in report(card, "offer.docx")
    (price,) = docx.Document(await opened(owner, "offer.docx")).paragraphs[1].runs
    assert (price.text, price.bold) == ("Price: 12", True)


async def test_a_pdf_is_split_and_merged(owner, chat):
    code = """
        from pypdf import PdfReader, PdfWriter
        from reportlab.pdfgen.canvas import Canvas
        whole = Canvas(".scratch/whole.pdf")
        for word in ("one", "two", "three"):
            whole.drawString(100, 100, word)
            whole.showPage()
        whole.save()
        for number, page in enumerate(PdfReader(".scratch/whole.pdf").pages):
            part = PdfWriter()
            part.add_page(page)
            part.write(f"part{number}.pdf")
        merged = PdfWriter()
        for number in (2, 0):
            merged.append(f"part{number}.pdf")
        merged.write("merged.pdf")
    """
    card = await run(owner, chat, code)

    assert "1 page; it begins “two”" in report(card, "part1.pdf")
    assert "2 pages" in report(card, "merged.pdf")
    pages = pypdfium2.PdfDocument(await opened(owner, "merged.pdf"))
    assert [page.get_textpage().get_text_range() for page in pages] == ["three", "one"]


async def test_the_model_is_told_of_a_broken_file_and_a_blank_image(owner, chat):
    code = """
        from PIL import Image
        Image.new("RGB", (9, 9)).save("blank.png")
        open("broken.docx", "wb").write(b"PK\\0")
        open("broken.pdf", "wb").write(b"%PDF-1.4")
        open("docx.py", "w").write("raise SystemExit")
    """
    card = await run(owner, chat, code)
    assert "it is blank" in report(card, "blank.png")
    assert "DOES NOT OPEN" in report(card, "broken.docx")
    assert "DOES NOT OPEN" in report(card, "broken.pdf")
