"""Downloads a Markdown file in another format."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import msgspec
import structlog
from litestar import Response, get

from plait import rights
from plait.accounts.tokens import Session
from plait.documents import confinement, formats
from plait.embedded import conda
from plait.embedded.errors import SetupError
from plait.exports import fonts, illustrations, references
from plait.exports.job import Export, Exported, Format, Image
from plait.files import contents, paths, responses, tree, versions
from plait.node import Node
from plait_sync.problems import Refusal

MAX_TEXT_BYTES = 2**20
MAX_IMAGES = 200
MAX_IMAGE_BYTES = 50 * 2**20
_MAX_OUTPUT_BYTES = 100 * 2**20

logger = structlog.get_logger()

# An export holds its images in memory, also while it waits for a child.
_exporting = asyncio.Semaphore(2 * confinement.AT_ONCE)


@get("/files/{id:uuid}/export", summary="A Markdown file as DOCX, HTML or PDF, with the images that it shows")
async def export_file(id: UUID, format: Format, node: Node, session: Session) -> Response[bytes]:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        file = await tree.get(tx.sql, id)
        if file.kind != "text" or not references.is_markdown(file.path):
            raise Refusal("invalid", f"Only Markdown text can be exported. Download {file.path} as it is.")
        text = str(await tree.text_of(tx, id))
        if len(text.encode()) > MAX_TEXT_BYTES:
            raise Refusal(
                "too_large", f"An export takes up to {MAX_TEXT_BYTES // 2**20} MB of text. Split the file."
            )
        shown = await illustrations.shown_in(
            text, file.path, await illustrations.candidates(tx.sql, file.project)
        )
        found = {image: (await versions.current(tx, image.id)).content for image in shown[:MAX_IMAGES]}
    if len(shown) > MAX_IMAGES or sum(map(contents.size_of, found.values())) > MAX_IMAGE_BYTES:
        limit = f"{MAX_IMAGES} images, of {MAX_IMAGE_BYTES // 2**20} MB in all"
        raise Refusal("too_large", f"An export takes up to {limit}. Split the file, or use smaller images.")
    async with _exporting:
        images = [
            Image(
                references.names(image.id, image.path),
                "svg" in paths.media_type(image.path),
                b"".join([piece async for piece in contents.stream(node.blobs, content)]),
            )
            for image, content in found.items()
        ]
        document = await made(format, file.path, text, images)
    name = f"{file.path.rpartition('.')[0]}.{format}"
    headers = {
        "content-disposition": responses.disposition("attachment", name),
        "content-security-policy": responses.POLICY,
    }
    return Response(document, media_type=paths.media_type(name), headers=headers)


async def made(format: Format, path: str, text: str, images: list[Image]) -> bytes:
    while (exported := await _in_child(format, path, text, images)).lacking:
        for package in exported.lacking:
            try:
                await conda.fetch(package, fonts.place(package))
            except SetupError as error:
                logger.warning("Fonts could not be fetched", cause=str(error))
                raise Refusal(
                    "conflict",
                    f"The server has no font for some of this text, and could not fetch {package}. "
                    "Choose DOCX or HTML, or ask an administrator to install it.",
                ) from None
    return exported.document


async def _in_child(format: Format, path: str, text: str, images: list[Image]) -> Exported:
    installed = fonts.installed()
    async with confinement.slots:
        with TemporaryDirectory(prefix="plait-export-") as folder:
            try:
                output = await confinement.run(
                    "plait.exports.child",
                    msgspec.msgpack.encode(Export(format, path, text, images, folder, installed)),
                    max_bytes=_MAX_OUTPUT_BYTES,
                    reads=list(map(Path, installed.values())),
                    writes=[Path(folder)],
                )
            except TimeoutError:
                raise Refusal(
                    "too_large", f"The export takes over {formats.SECONDS} s. Split the file."
                ) from None
    if not output:
        raise Refusal(
            "invalid",
            f"The file is too complex to lay out as {format.upper()}. Split it, or choose another format.",
        )
    return msgspec.msgpack.decode(output, type=Exported)


ROUTES = [export_file]
