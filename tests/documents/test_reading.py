import io
from datetime import datetime

import pytest
from openpyxl import Workbook
from PIL import Image

from plait.documents import images, markdown
from plait.documents.formats import Unreadable
from tests.support.samples import pdf, picture, public, zipped


@pytest.mark.parametrize(
    ("name", "pages", "expected"),
    [
        (
            "SPARSE-2024-INV-1234_borderless_table.pdf",
            2,
            [
                (0, "Prepared By: Sarah Martinez"),
                (0, "| SKU-9201 | | 780 | 778 | | OK |"),
                (1, "| $13,005.00 |"),
            ],
        ),
        (
            "test.docx",
            1,
            [(0, "# Abstract AutoGen is an open-source"), (0, "| 24 | 25 | 26 | 27 | 28 | 29 |")],
        ),
        (
            "test.xlsx",
            2,
            [(0, "| Alpha | Beta | Gamma | Delta |"), (0, "| 89 | 82 | 100 | 12 |"), (1, "| 15 | affc7dad")],
        ),
        (
            "test.pptx",
            6,
            [(2, "| 13 | 14 | 15 | 16 | 17 | 18 |"), (3, "| 2003 | 2003.0 |"), (4, "Sub comment 2")],
        ),
        ("test.epub", 1, [(0, "**Authors:** Test Author"), (0, "> This is a blockquote for testing.")]),
    ],
    ids=["pdf", "docx", "xlsx", "pptx", "epub"],
)
def test_public_documents_give_their_text_and_tables_on_the_right_pages(name, pages, expected):
    read = markdown.read(public(name), name.rpartition(".")[2])
    assert len(read) == pages
    for page, text in expected:
        assert text in " ".join(read[page].split())


def test_a_workbooks_values_are_neither_rounded_nor_reinterpreted():
    book = Workbook()
    sheet = book.active
    sheet.append(["Quarterly figures"])
    sheet.append([])
    sheet.append(
        ["007", "NA", None, 1234567.891, datetime.fromisoformat("2024-02-01"), 0.125, 501, "=D3*2", "a|b\nc"]
    )
    sheet["F3"].number_format, sheet["G3"].number_format = "0.0%", "00000"
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(buffer := io.BytesIO())
    first, second = markdown.read(buffer.getvalue(), "xlsx")
    assert first.splitlines()[2].startswith("| Quarterly figures |  |")
    assert first.endswith(r"| 007 | NA |  | 1234567.891 | 2024-02-01 | 12.5% | 00501 | =D3*2 | a\|b c |")
    assert second.startswith("## Old (hidden)")


def test_a_long_pdf_keeps_every_page_and_marks_those_without_text():
    pages = markdown.read(pdf("", *(f"Number {number}" for number in range(2, 61))), "pdf")
    assert "holds no text" in pages[0]
    assert pages[1:] == [f"## Page {number}\n\nNumber {number}" for number in range(2, 61)]


def test_an_archive_is_read_past_the_files_that_cannot_be():
    members = {
        "a/notes.txt": "\ufeffПривет",
        "broken.docx": b"junk",
        "old.csv": "café".encode("cp1252"),
        "inner.zip": zipped({"deep.pdf": pdf("Found it")}),
    }
    notes, broken, old, inner = markdown.read(zipped(members), "zip")
    assert notes == "# a/notes.txt\n\nПривет"
    assert "damaged" in broken and "not UTF-8" in old and inner.endswith("Found it")


def test_text_past_the_limit_is_left_out_with_a_note():
    (page,) = markdown.read(b"word " * 2_000_000, "text")
    assert len(page) < 8_000_200 and "The rest is left out" in page[-200:]


def opened(reading):
    image = Image.open(io.BytesIO(reading.image))
    assert image.get_format_mimetype() == reading.media_type
    return image


def test_a_photo_is_turned_upright_and_scaled_down():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert opened(images.read(picture((4000, 2000), format="JPEG", exif=exif))).size == (784, 1568)


def test_transparency_becomes_white():
    image = opened(images.read(picture(colour=(0, 0, 0, 0), mode="RGBA", format="WEBP", lossless=True)))
    assert image.getpixel((0, 0)) == (255, 255, 255)


def test_an_image_that_compresses_badly_is_still_small():
    Image.effect_noise((1568, 1568), 200).save(buffer := io.BytesIO(), "BMP")
    reading = images.read(buffer.getvalue())
    assert len(reading.image) <= images.MAX_BYTES and opened(reading).width > 500


def test_an_image_with_too_many_pixels_is_refused():
    with pytest.raises(Unreadable, match="megapixels"):
        images.read(picture((11_000, 11_000), 0, mode="1"))
