"""An import from end to end: the upload waits on disk, and is then read a batch at a time."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncIterable, Callable, Iterator
from contextlib import ExitStack
from typing import IO, NamedTuple

from plait.accounts.tokens import Session
from plait.node import Node
from plait.transfer import progress, sources, zips
from plait.transfer.archive import layout, unpacking
from plait.transfer.conversations import Importer
from plait.transfer.formats.conversation import Conversation
from plait.transfer.formats.reading import Foreign
from plait.transfer.shape import ImportReport
from plait.transfer.sources import Found
from plait.transfer.splitting import Broken
from plait_sync.problems import Refusal

# A batch holds the private project's index for its last moments, and the event loop between its queries.
_BATCH_BYTES = 2**20
_BATCH_CONVERSATIONS = 50
_MAX_SKIPPED = 10_000
_ADVICE = "Unpack the ZIP, and import the JSON files in it."

# Imports on one node take turns, so that memory holds one batch however many run.
_turn = asyncio.Lock()


class _Upload(NamedTuple):
    file: IO[bytes]
    size: int
    digest: bytes
    restore: bool


def _check_size(node: Node, size: int) -> None:
    if size > node.config.max_import_mb * 2**20:
        raise Refusal(
            "too_large",
            f"An import can have up to {node.config.max_import_mb:,} MB. {_ADVICE}",
        )


async def run(
    node: Node, session: Session, body: AsyncIterable[bytes], expected: int, *, restore: bool
) -> ImportReport:
    """`expected` is the body's size, or 0 where that is not known. `restore` brings deleted chats back."""
    _check_size(node, expected)
    report = ImportReport(session.project)
    with ExitStack() as files:

        def scratch() -> IO[bytes]:
            """It has no name, so not even a crash leaves it behind."""
            return files.enter_context(tempfile.TemporaryFile(dir=node.data))

        async with progress.kept(node.engine.pool, session.person, report):
            upload, digest, size = scratch(), hashlib.sha256(), 0
            async for piece in body:
                _check_size(node, size := size + len(piece))
                digest.update(piece)
                await asyncio.to_thread(_keep, upload, piece)
                report.progress = expected and size / expected
            report.state, report.progress = "running", 0
            try:
                await _read(node, session, _Upload(upload, size, digest.digest(), restore), scratch, report)
            except Broken as error:
                raise Refusal("invalid", f"This cannot be imported. {error}") from None
    return report


def _keep(file: IO[bytes], piece: bytes) -> None:
    try:
        file.write(piece)
        file.flush()
    except OSError:
        raise Refusal("unavailable", "The server has no room on its disk for this file.") from None


async def _read(
    node: Node, session: Session, upload: _Upload, scratch: Callable[[], IO[bytes]], report: ImportReport
) -> None:
    file, size, digest, restore = upload
    if not size:
        raise Broken("The file is empty.")
    file.seek(0)
    is_zip = file.read(4) in zips.SIGNATURES
    file.seek(0)
    if is_zip:
        allowance = zips.Allowance(size, 2 * node.config.max_import_mb * 2**20, _ADVICE)
        archive = await asyncio.to_thread(zips.Zip, file, allowance)
        if archive.enter_folder_of(layout.MANIFEST):
            await unpacking.unpack(node, session, archive, digest, report, _turn, restore=restore)
            return
        found, assets = await asyncio.to_thread(sources.of_zip, archive, scratch)
    else:
        found, assets = sources.of_json(file, size), {}
    await _import_all(Importer(node, session.person, report, assets, restore=restore), found, report)


def _batch(found: Iterator[Found]) -> list[Found]:
    batch, size = [], 0
    for each in found:
        batch.append(each)
        if (size := size + each.size) >= _BATCH_BYTES or len(batch) == _BATCH_CONVERSATIONS:
            break
    return batch


async def _import_all(importer: Importer, found: Iterator[Found], report: ImportReport) -> None:
    is_an_export = False
    while True:
        async with _turn:
            if not (batch := await asyncio.to_thread(_batch, found)):
                break
            readable: list[Conversation] = []
            for outcome, size, _ in batch:
                if isinstance(outcome, tuple):
                    is_an_export |= size > 0 and not isinstance(outcome[1], Foreign)
                    report.skip(*outcome)
                    continue
                is_an_export = True
                readable += [outcome] if outcome.utterances else []
                report.empty += not outcome.utterances
            await importer.add(readable)
            report.progress = batch[-1].progress
        if report.skipped >= _MAX_SKIPPED:
            raise Broken(
                f"{_MAX_SKIPPED:,} things in it could not be read. The first: {report.problems[0].reason}"
            )
    if report.problems and not is_an_export:
        raise Broken(report.problems[0].reason)
