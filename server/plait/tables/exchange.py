"""Brings a file in as a sheet, and sends a table out as a workbook."""

import asyncio
from typing import Any

import msgspec

from plait.documents import confinement, formats
from plait.files import contents
from plait.files.contents import Content
from plait.node import Node
from plait.tables import delimited, limits
from plait.tables.layout import Sheet
from plait.tables.plans import ImportOptions
from plait_sync.problems import Code, Refusal

_MAX_OUTPUT_BYTES = 4 * limits.MAX_FILE_BYTES
_ZIP_OR_OLD_OFFICE = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


async def read(node: Node, content: Content, options: ImportOptions) -> Sheet:
    limits.check_file(contents.size_of(content))
    if isinstance(content, str):
        return await asyncio.to_thread(delimited.read, content)
    data = await node.blobs.read(content.blob)
    if not data.startswith(_ZIP_OR_OLD_OFFICE):
        return await asyncio.to_thread(delimited.read_bytes, data, options.encoding)
    failure = "The file is damaged, too large, or not an XLSX workbook. Save it again as XLSX or CSV."
    result: Sheet = await _in_child(data, Sheet, failure, "read", options.sheet.replace("\0", "")[:100])
    return result


async def workbook(state: bytes) -> bytes:
    result: bytes = await _in_child(state, bytes, "The table is too large for XLSX. Export CSV.", "write")
    return result


async def _in_child(data: bytes, result: Any, failure: str, *arguments: str) -> Any:
    try:
        async with confinement.slots:
            output = await confinement.run(
                "plait.tables.workbooks", data, *arguments, max_bytes=_MAX_OUTPUT_BYTES
            )
    except TimeoutError:
        raise Refusal("too_large", f"The workbook takes over {formats.SECONDS} s. Use CSV instead.") from None
    if not output:
        raise Refusal("invalid", failure)
    answer = await asyncio.to_thread(msgspec.msgpack.decode, output, type=result | tuple[Code, str])
    if isinstance(answer, tuple):
        raise Refusal(*answer)
    return answer
