"""Web search, through SearXNG or Brave."""

import asyncio
import html
from functools import partial
from typing import Annotated, Literal, NamedTuple, TypeVar

import httpx2
import msgspec
from msgspec import Meta, Struct

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Commit, Outcome, Outside, Tool, ToolError, define
from plait.chats.shape import Caution, Source
from plait.node import Node
from plait.outside import guard, links, pages, trust
from plait.outside.services import Service

BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
BRAVE_HEADER = "X-Subscription-Token"
MAX_RESULTS = 10
_MAX_SNIPPET_CHARACTERS = 600

T = TypeVar("T")


class SearchWeb(Arguments):
    query: Annotated[str, Meta(min_length=1, max_length=400, description="A few words, at most 50.")]
    within: Annotated[
        Literal["any", "day", "month", "year"], Meta(description="How recent the pages must be.")
    ] = "any"
    page: Annotated[int, Meta(ge=1, le=10, description="The page of results.")] = 1


class Hit(Struct):
    """The two providers' names for a snippet and a date, side by side."""

    url: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None
    published: str | None = msgspec.field(default=None, name="publishedDate")
    page_age: str | None = None


class _Searxng(Struct):
    results: list[Hit]
    unresponsive_engines: list[tuple[str, str]] = []


class _BraveWeb(Struct):
    results: list[Hit] = []


class _Brave(Struct):
    type: Literal["search"]
    web: _BraveWeb | None = None


class Found(NamedTuple):
    hits: list[Hit]
    missing: str = ""
    """The engines that did not answer."""


async def search(node: Node, service: Service, asked: SearchWeb) -> Found:
    ask = _brave if service.settings.kind == "brave" else _searxng
    hits, missing = await ask(node, service, asked)
    usable = {hit.url: hit for hit in hits if hit.url and links.is_web(hit.url)}
    return Found(list(usable.values())[:MAX_RESULTS], missing)


async def _searxng(node: Node, service: Service, asked: SearchWeb) -> Found:
    # SearXNG reads "!" as a choice of engine or a redirect to another site, which is the administrator's to make.
    query = " ".join(word.lstrip("!") for word in asked.query.split())
    parameters = {"q": query, "format": "json", "pageno": str(asked.page)}
    parameters |= {} if asked.within == "any" else {"time_range": asked.within}
    url = service.settings.url.removesuffix("/").removesuffix("/search") + "/search"
    response = await _get(node, service, url, parameters)
    if response.status_code == 403:
        raise ToolError("SearXNG refuses to answer in JSON. Add json to search.formats in its settings.yml.")
    answer = _decoded(service, response, _Searxng)
    return Found(
        answer.results, "; ".join(f"{name} ({why})" for name, why in answer.unresponsive_engines)[:300]
    )


async def _brave(node: Node, service: Service, asked: SearchWeb) -> Found:
    if len(asked.query.split()) > 50:
        raise ToolError("A query has up to 50 words.")
    parameters = {"q": asked.query, "count": str(MAX_RESULTS), "offset": str(asked.page - 1)}
    parameters |= {"text_decorations": "false", "result_filter": "web"}
    parameters |= {} if asked.within == "any" else {"freshness": f"p{asked.within[0]}"}
    response = await _get(node, service, service.settings.url, parameters)
    if response.status_code == 429:
        # The smallest plan allows one search a second, and models search in bursts.
        await asyncio.sleep(1.1 * node.config.retry_seconds)
        response = await _get(node, service, service.settings.url, parameters)
    if response.is_client_error and b"SUBSCRIPTION_TOKEN_INVALID" in response.content:
        raise ToolError("Brave does not accept the key. An administrator can enter it again in Settings.")
    web = _decoded(service, response, _Brave).web
    return Found(web.results if web else [])


async def _get(node: Node, service: Service, url: str, parameters: dict[str, str]) -> httpx2.Response:
    headers = {"accept": "application/json", **service.headers(node.vault)}
    try:
        return await guard.request(node.config, "GET", httpx2.URL(url, params=parameters), headers=headers)
    except guard.Failure as failure:
        raise ToolError(str(failure)) from None


def _decoded(service: Service, response: httpx2.Response, type: type[T]) -> T:
    if not response.is_success:
        raise ToolError(f"{service.name} answered {pages.status_of(response)}.")
    try:
        return msgspec.json.decode(response.content, type=type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise ToolError(f"That address does not answer as {service.name} does.") from None


def _line(text: str | None, limit: int) -> str:
    return " ".join(html.unescape((text or "")[:limit]).split())


async def _run(service: Service, arguments: SearchWeb, outside: Outside) -> Commit:
    hits, missing = await search(outside.node, service, arguments)
    sources = [Source(hit.url or "", _line(hit.title, pages.MAX_TITLE_CHARACTERS)) for hit in hits]
    entries = []
    for hit, source in zip(hits, sources, strict=True):
        date = _line(hit.published or hit.page_age, 10)
        snippet = _line(hit.content or hit.description, _MAX_SNIPPET_CHARACTERS)
        entries.append("\n".join(filter(None, [source.title, source.url, date, snippet])))
    if missing:
        entries.append(f"This search is incomplete; say so if it matters. Engines that failed: {missing}.")

    async def commit(work: Work) -> Outcome:
        await trust.remember(work, trust.to_remember(source.url for source in sources))
        return Outcome("\n\n".join(entries) or "Nothing was found.", sources=sources, incomplete=missing)

    return commit


async def _caution(arguments: SearchWeb, work: Work) -> Caution | None:
    return await trust.of_query(work, arguments.query)


def tools(service: Service) -> list[Tool]:
    description = (
        "Search the web. It gives titles, addresses and snippets; read a page before you rely on it, and link to it "
        "in your answer. The query goes to another company, so keep private matters out of it."
    )
    run, key = partial(_run, service), service.key_name
    return [define("search_web", description, SearchWeb, run, "repeatable", caution=_caution, key_of=key)]
