"""Finds the conversations in an upload: a JSON file, a ZIP, or a ZIP of ZIPs. Call it off the event loop."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZipInfo

from plait.transfer import splitting, zips
from plait.transfer.formats import reading
from plait.transfer.formats.conversation import Conversation
from plait.transfer.splitting import Broken
from plait.transfer.zips import Zip

_CONVERSATIONS = re.compile(r"(conversations([-_ ]\(?\d+\)?)?|chat-export.*)\.json", re.IGNORECASE)
_ASSET = re.compile(r"file[-_][0-9A-Za-z]+")
_MAX_INNER_ZIPS = 100

Assets = dict[str, tuple[Zip, ZipInfo]]


class Found(NamedTuple):
    """A conversation or, with its name, why it cannot be read."""

    outcome: Conversation | tuple[str, Broken]
    size: int
    progress: float


def of_json(file: IO[bytes], size: int) -> Iterator[Found]:
    return _in_file(file, "The file", 0, size)


def of_zip(outer: Zip, scratch: Callable[[], IO[bytes]]) -> tuple[Iterator[Found], Assets]:
    """With the images and uploads that lie beside the conversations, by id."""
    archives = [outer]
    if not _named(outer):
        # OpenAI's privacy portal wraps the usual export in one more ZIP.
        inner = [it for name, it in outer.entries.items() if re.search(r"(?i)conversations[^/]*\.zip$", name)]
        if len(inner) > _MAX_INNER_ZIPS:
            raise Broken(f"The ZIP holds over {_MAX_INNER_ZIPS} others. Unpack it, and import those.")
        for entry in inner:
            (copy := scratch()).writelines(outer.pieces(entry))
            archives.append(Zip(copy, outer.allowance))
    members = [(archive, entry) for archive in archives for entry in _named(archive)] or [
        (outer, entry) for name, entry in sorted(outer.entries.items()) if name.lower().endswith(".json")
    ]
    if not members:
        raise Broken("The ZIP has no conversations.json. Import the ZIP just as it was downloaded.")
    assets = {
        asset[0]: (archive, entry)
        for archive in archives
        for name, entry in archive.entries.items()
        if (asset := _ASSET.match(PurePosixPath(name).name))
    }
    # All are admitted first, so a ZIP that expands too far is refused before anything is added.
    return _in_members([(archive, archive.admit(entry)) for archive, entry in members]), assets


def _named(archive: Zip) -> list[ZipInfo]:
    return [
        it
        for name, it in sorted(archive.entries.items())
        if _CONVERSATIONS.fullmatch(PurePosixPath(name).name)
    ]


def _in_members(members: list[tuple[Zip, ZipInfo]]) -> Iterator[Found]:
    total, before = sum(entry.file_size for _, entry in members) or 1, 0
    for archive, entry in members:
        with archive.open(entry) as file:
            yield from _in_file(file, PurePosixPath(entry.filename).name, before, total)
        before += entry.file_size


def _in_file(file: IO[bytes], name: str, before: int, total: int) -> Iterator[Found]:
    number, objects = 0, splitting.objects(file)
    while True:
        try:
            with zips.reading():
                data = next(objects, None)
        except Broken as error:
            where = f"{name}, after conversation {number:,}" if number else name
            yield Found((where, error), 0, (before + file.tell()) / total)
            return
        if data is None:
            return
        number += 1
        outcome = ("", data) if isinstance(data, Broken) else reading.read(data)
        if isinstance(outcome, tuple):
            outcome = outcome[0] or f"Conversation {number:,}", outcome[1]
        yield Found(outcome, len(data) if isinstance(data, bytes) else 0, (before + file.tell()) / total)
