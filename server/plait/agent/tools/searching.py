"""The tool that searches a project's index, and says how to cite what it finds."""

from typing import Annotated, Literal

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import finding, places
from plait.agent.tools.tool import Arguments, Later, Outcome, Outside, ToolError, tool
from plait.files.tree import File
from plait.search import citing
from plait.search.citing import Citation, Cited
from plait_sync.problems import Refusal


class SearchProject(Arguments):
    query: Annotated[
        str, Meta(min_length=1, max_length=500, description="A few key words, or a short question.")
    ]
    among: Annotated[
        Literal["files", "chats"], Meta(description="Search the project's files, or its chats' messages.")
    ] = "files"
    path: finding.Folder = ""


# Only the chat's own project is searched. That is just what every member may read, now and after others join.
@tool("reads", untrusted=True)
async def search_project(arguments: SearchProject, work: Work) -> Later:
    """Find the passages that best answer a query in this project's files and documents, or in its other chats. It
    forgives typos and word endings, and may also match by meaning. Each passage comes under a link to its place:
    cite it by copying that link exactly. A file's line is read_file's offset."""
    files = {
        file.id: file for file in await finding.within(work.chat, arguments.path) if file.kind != "folder"
    }
    query, payer, here = arguments.query, work.payer, work.chat.id

    async def search(outside: Outside) -> Outcome:
        node, mask = outside.node, outside.mask
        try:
            if arguments.among == "chats":
                found = await citing.in_chats(node, query, payer, here, mask)
                return _report(found, [_message_link(one) for one in found.citations])
            found = await citing.in_files(node, query, payer, files, mask, is_folder=bool(arguments.path))
        except Refusal as refusal:
            raise ToolError(f"{refusal} search_files still finds an exact phrase in files.") from None
        return _report(found, [_file_link(files[one.source.id], one) for one in found.citations])

    return search


def _report(found: Cited, links: list[str]) -> Outcome:
    passages = [
        f"{link}{' (close in meaning)' if one.by_meaning else ''}\n{one.text}"
        for link, one in zip(links, found.citations, strict=True)
    ]
    return Outcome("\n\n".join([*(passages or ["Nothing matches."]), *(f"({gap})" for gap in found.gaps)]))


def _file_link(file: File, one: Citation) -> str:
    page = one.source.page
    label = f"{file.path}, page {page}" if page else f"{file.path}, line {one.line}"
    return places.labelled(label, f"file:{file.id}#line={one.line}{f'&page={page}' if page else ''}")


def _message_link(one: Citation) -> str:
    source = one.source
    address = f"/p/{source.project}/c/{source.chat}?message={source.page}.{source.id}"
    return f"{places.labelled(source.title or 'Chat', address)}, from {source.author or 'you'}"
