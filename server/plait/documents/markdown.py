"""Turns each format into pages of Markdown. Heavy libraries load after the checks, so a refusal is quick."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZipFile

from plait.documents import containers
from plait.documents.containers import Allowance, OverExpanding
from plait.documents.formats import MAX_CHARACTERS, Format, Unreadable, format_of

# Finding tables is slow, so a longer PDF is read as plain text.
MAX_LAID_OUT_PAGES = 40


def read(data: bytes, format: Format) -> list[str]:
    pages, room = [], MAX_CHARACTERS
    for page in _pages(data, format, Allowance(), 0):
        pages.append(page[:room].encode(errors="replace").decode())
        if (room := room - len(page)) < 0:
            pages[-1] += f"\n\n(The rest is left out: only the first {MAX_CHARACTERS:,} characters are read.)"
            break
    if not any(page.strip() for page in pages):
        raise Unreadable("It holds no text.")
    return pages


def _pages(data: bytes, format: Format, allowance: Allowance, depth: int) -> Iterable[str]:
    if not data:
        raise Unreadable("It is empty.")
    if format == "pdf":
        return _pdf(data)
    if format in ("text", "html"):
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Unreadable("It is not UTF-8 text. Save it as UTF-8.") from None
        return [text if format == "text" else _converted(text.encode(), format)]
    archive = allowance.open(data, depth)
    if format == "zip":
        return _members(archive, allowance, depth + 1)
    if format == "xlsx":
        from plait.documents import sheets

        return sheets.read(data, archive)
    if format == "epub" and _has_locked_chapters(archive):
        raise Unreadable("It is encrypted with DRM. Use a copy without it.")
    markdown = _converted(data, format)
    if format == "pptx":
        slides = re.split(r"^<!-- Slide number: \d+ -->$", markdown, flags=re.MULTILINE)[1:]
        return [f"## Slide {number}\n\n{slide.strip()}" for number, slide in enumerate(slides, 1)]
    return [markdown]


def _converted(data: bytes, format: Format) -> str:
    """A converter is called directly: `MarkItDown` itself guesses formats and can fetch addresses."""
    from markitdown import ArchiveLimits, ResourceLimitExceeded, StreamInfo, converters

    converter = getattr(converters, f"{format.title()}Converter")()
    # `Allowance` has passed the archive, so these must not be the stricter.
    most = containers.MAX_BYTES
    limits = ArchiveLimits(max_member_bytes=most, max_total_bytes=4 * most, ratio_grace_bytes=most)
    try:
        result = converter.convert(BytesIO(data), StreamInfo(extension=f".{format}"), archive_limits=limits)
    except ResourceLimitExceeded as error:
        raise OverExpanding(f"It expands to more than can be read: {error}.") from None
    return str(result.markdown).strip()


def _has_locked_chapters(book: ZipFile) -> bool:
    """The same list names embedded fonts, which are scrambled in books that anyone can read."""
    listed = "META-INF/encryption.xml"
    return listed in book.namelist() and bool(re.search(rb"URI=.[^>]*\.x?html?\b", book.read(listed)))


def _pdf(data: bytes) -> Iterator[str]:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(containers.ENCRYPTED) from None
        raise
    texts = []
    for page in pdf:
        texts.append(page.get_textpage().get_text_bounded().replace("\r\n", "\n").strip())
        page.close()
    if not any(texts):
        raise Unreadable("Its pages hold no text, as in a scan. Run OCR on it, or attach them as images.")
    for index, text in enumerate(texts):
        if text and len(texts) <= MAX_LAID_OUT_PAGES:
            single = pdfium.PdfDocument.new()
            single.import_pages(pdf, [index])
            single.save(buffer := BytesIO())
            text = _converted(buffer.getvalue(), "pdf") or text
        yield f"## Page {index + 1}\n\n{text or '(This page holds no text. It may be a scan or a picture.)'}"


def _members(archive: ZipFile, allowance: Allowance, depth: int) -> Iterator[str]:
    """A file that cannot be read is named with the cause, and the others are still read."""
    for entry in archive.infolist():
        if entry.is_dir() or entry.filename.startswith("__MACOSX/"):
            continue
        format = format_of(entry.filename) or "text"
        try:
            data = archive.read(entry)
            if format == "image" or (format == "text" and b"\0" in data):
                raise Unreadable("It is not text or a document.")
            text = "\n\n".join(_pages(data, format, allowance, depth))
        except (OverExpanding, MemoryError):
            raise
        except Unreadable as error:
            text = f"(Not read. {error})"
        except NotImplementedError:
            text = "(Not read. It is packed by an unsupported method.)"
        except Exception:
            text = "(Not read. It is damaged.)"
        yield f"# {entry.filename}\n\n{text}"
