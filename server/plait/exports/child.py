"""Turns an `Export` into the document's bytes, in a process of its own."""

import base64
from functools import cache
from pathlib import Path

import msgspec

from plait.documents import confinement
from plait.exports import elements, pictures, references, to_html, web_page
from plait.exports.job import Export, Exported, Image
from plait.exports.pictures import Picture

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def export(job: Export) -> Exported:
    folder = Path(job.folder)
    images = {name: image for image in job.images for name in image.names}
    prepared: dict[str, Picture] = {}

    @cache
    def source_of(image: Image) -> str | None:
        picture = pictures.prepare(image.data, image.is_svg, folder / str(len(prepared)))
        if picture is None:
            return None
        prepared[picture.file.name] = picture
        if job.format != "html":
            return picture.file.name
        kind, data = (
            ("svg+xml", image.data) if image.is_svg else (picture.file.suffix[1:], picture.file.read_bytes())
        )
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    def source(address: str) -> str | None:
        image = references.resolve(address, job.path, images)
        return source_of(image) if image else None

    tree = elements.parse(job.text, elements.Targets(source))
    title = elements.title(tree, job.path)
    if job.format == "pdf":
        from plait.exports import to_pdf

        return to_pdf.draw(tree, title, prepared, folder, job.fonts)
    if job.format == "docx":
        from plait.exports import to_docx

        return Exported(to_docx.draw(tree, title, prepared))
    head = f'<meta http-equiv="content-security-policy" content="{_POLICY}">'
    return Exported(web_page.framed(title, f"<article>{to_html.draw(tree)}</article>", head=head).encode())


if __name__ == "__main__":
    confinement.serve(
        lambda request: msgspec.msgpack.encode(export(msgspec.msgpack.decode(request, type=Export)))
    )
