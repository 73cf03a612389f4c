"""The tool that reads a web page."""

import asyncio
import codecs
from typing import Annotated

import httpx2
import msgspec
from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Commit, Outcome, Outside, ToolError, define
from plait.chats.shape import Caution, Source
from plait.documents import confinement, formats
from plait.documents.formats import Format
from plait.outside import guard, links, trust
from plait.outside.page_text import Page

MAX_BYTES = 10 * 2**20
MAX_TITLE_CHARACTERS = 200
_ACCEPT = "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.5"
_OFFICE = "application/vnd.openxmlformats-officedocument."
_FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/epub+zip": "epub",
    f"{_OFFICE}wordprocessingml.document": "docx",
    f"{_OFFICE}spreadsheetml.sheet": "xlsx",
    f"{_OFFICE}presentationml.presentation": "pptx",
}


class ReadPage(Arguments):
    url: Annotated[str, Meta(min_length=1, max_length=guard.MAX_URL_CHARACTERS)]


async def _caution(arguments: ReadPage, work: Work) -> Caution | None:
    return await trust.of_addresses(work, [arguments.url])


async def _read(arguments: ReadPage, outside: Outside) -> Commit:
    try:
        url = links.with_scheme(arguments.url.strip())
        response = await guard.request(
            outside.node.config,
            "GET",
            url,
            headers={"accept": _ACCEPT},
            follow_redirects=True,
            max_bytes=MAX_BYTES,
        )
    except guard.Failure as failure:
        raise ToolError(str(failure)) from None
    if not response.is_success:
        raise ToolError(f"{response.url.host} answered {status_of(response)}.")
    page, reached = await _text_of(response), str(response.url)
    title = page.title[:MAX_TITLE_CHARACTERS]
    given = await asyncio.to_thread(trust.to_remember, [url, reached, *page.links])

    async def commit(work: Work) -> Outcome:
        await trust.remember(work, given)
        heading = f"Page: {title}\nAddress: {reached}" if title else f"Address: {reached}"
        return Outcome(f"{heading}\n\n{page.text}", sources=[Source(reached, title, read=True)])

    return commit


TOOL = define(
    "read_page",
    "Read a web page, or a PDF or other document on the web, as Markdown. Scripts do not run. Copy an address exactly "
    "as a person, a search result or a page gave it: one that you make up or change may have to wait for approval. "
    "In your answer, link to the pages that you rely on.",
    ReadPage,
    _read,
    "repeatable",
    caution=_caution,
)


def status_of(response: httpx2.Response) -> str:
    return f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()


def media_type_of(response: httpx2.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def _format_of(response: httpx2.Response) -> Format:
    media_type = media_type_of(response)
    if media_type in _FORMATS:
        return _FORMATS[media_type]
    if media_type.startswith("text/") or media_type.endswith(("json", "xml", "yaml", "javascript")):
        return "text"
    if media_type in ("", "application/octet-stream"):
        format = formats.format_of(response.url.path) or (None if media_type else "html")
        if format and format != "image":
            return format
    raise ToolError(f"That address gives {media_type[:80] or 'a file'}, which is not a page or a document.")


async def _text_of(response: httpx2.Response) -> Page:
    try:
        charset = codecs.lookup(response.charset_encoding or "").name
    except (LookupError, ValueError):
        charset = ""
    arguments = (_format_of(response), str(response.url), charset)
    try:
        async with confinement.slots:
            output = await confinement.run(
                "plait.outside.page_text", response.content, *arguments, max_bytes=MAX_BYTES
            )
    except TimeoutError:
        output = b""
    page = (
        msgspec.msgpack.decode(output, type=Page) if output else Page(problem="It is damaged or too complex.")
    )
    if page.problem or not page.text.strip():
        cause = page.problem or "It has no text. It may need a browser that runs its scripts."
        raise ToolError(f"The page cannot be read. {cause}")
    return page
