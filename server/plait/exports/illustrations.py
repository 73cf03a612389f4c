"""Finds the project's images that a Markdown or HTML text shows."""

import asyncio
import re
from uuid import UUID

from plait.exports import references
from plait.files import paths, tree
from plait.files.tree import File
from plait_sync.database import Sql

# These find what may be an image, without parsing. The bounds keep a text full of brackets linear.
_ADDRESS = r"(?:<([^<>\n]{1,1000})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,1000}))"
_EMBEDS = re.compile(
    rf"!\[(?:[^\[\]]|\[[^\[\]]{{0,100}}\]){{0,500}}\]\(\s{{0,9}}{_ADDRESS}"
    rf"|^ {{0,3}}\[[^\[\]\n]{{1,500}}\]:\s{{0,9}}{_ADDRESS}"
    r"""|\ssrc=["']([^"'<>]{1,1000})""",
    re.MULTILINE,
)


async def candidates(sql: Sql, project: UUID) -> dict[str, File]:
    """Only the document's own project is searched, so whoever may read it may read these."""
    return {
        name: file
        for file in await tree.with_suffixes(sql, project, paths.IMAGE_SUFFIXES)
        for name in references.names(file.id, file.path)
    }


async def shown_in(text: str, origin: str, images: dict[str, File]) -> list[File]:
    def scan() -> list[File]:
        addresses = dict.fromkeys(match[match.lastindex or 0] for match in _EMBEDS.finditer(text))
        found = (references.resolve(address, origin, images) for address in addresses)
        return list(dict.fromkeys(image for image in found if image))

    return await asyncio.to_thread(scan) if images else []
