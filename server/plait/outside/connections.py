"""HTTP calls through a saved connection, which fixes the address and adds a key that the model never sees."""

import asyncio
import re
from functools import partial
from typing import Annotated, Literal
from urllib.parse import unquote

import httpx2
from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Commit, Outcome, Outside, Tool, ToolError, Unknown, define
from plait.chats.shape import Caution, Source
from plait.outside import guard, links, pages, trust
from plait.outside.services import Service

MAX_BYTES = 2 * 2**20
_SHOWN_HEADERS = ("content-type", "location", "link", "retry-after")


class Get(Arguments):
    path: Annotated[
        str, Meta(max_length=2000, description="What follows the address, with any query: /items?page=2")
    ]


class Send(Get):
    method: Literal["POST", "PUT", "PATCH", "DELETE"]
    body: Annotated[str, Meta(max_length=200_000)] = ""
    content_type: Annotated[str, Meta(max_length=200, pattern=r"^[!-~]+( [!-~]+)*\Z")] = "application/json"


def address(base: str, path: str) -> str:
    """Refuses whatever would lead out from under `base`, and take the key along."""
    base, path = base.removesuffix("/"), path.strip()
    url = path if links.is_web(path) else base + ("" if path[:1] in "/?" else "/") + path
    steps = unquote(unquote(re.split("[?#]", url)[0])).replace("\\", "/").split("/")
    is_under = url.startswith(base) and url[len(base) : len(base) + 1] in "/?"
    if not is_under or any(step.partition(";")[0] == ".." for step in steps):
        raise ToolError(f"This connection reaches only what is under {base}.")
    return url


async def _call(service: Service, arguments: Get, outside: Outside) -> tuple[str, str]:
    """The address and the result. Redirects are shown and not followed, since the key would follow too."""
    url = address(service.settings.url, arguments.path)
    headers = {"accept": "application/json, */*;q=0.5", **service.headers(outside.node.vault)}
    method, body = "GET", None
    if isinstance(arguments, Send):
        method, body = arguments.method, arguments.body.encode(errors="replace")
        headers |= {"content-type": arguments.content_type} if body else {}
    try:
        response = await guard.request(
            outside.node.config, method, url, headers=headers, content=body, max_bytes=MAX_BYTES
        )
    except guard.Failure as failure:
        is_harmless = method == "GET" or isinstance(failure, guard.NotSent)
        raise (ToolError if is_harmless else Unknown)(str(failure)) from None
    result = _worded(response)
    if response.is_error:
        # A server can fail, and a gateway give up, after the change was made.
        raise (Unknown if method != "GET" and response.is_server_error else ToolError)(result)
    return url, result


def _worded(response: httpx2.Response) -> str:
    shown = [f"{name}: {response.headers[name]}" for name in _SHOWN_HEADERS if name in response.headers]
    is_binary = b"\0" in response.content
    body = f"({len(response.content):,} bytes that are not text)" if is_binary else response.text
    return "\n".join([pages.status_of(response), *shown, "", body]).strip()


async def _get(service: Service, arguments: Get, outside: Outside) -> Commit:
    url, result = await _call(service, arguments, outside)
    # Only the service's own links count, such as that of the next page: its data may be the model's own writing.
    own = (
        link
        for link in links.written_in(result)
        if link.startswith(f"{service.settings.url.removesuffix('/')}/")
    )
    given = await asyncio.to_thread(trust.to_remember, own)

    async def commit(work: Work) -> Outcome:
        await trust.remember(work, given)
        return Outcome(result, sources=[Source(outside.mask(url), service.name, read=True)])

    return commit


async def _send(service: Service, arguments: Send, outside: Outside) -> Outcome:
    return Outcome((await _call(service, arguments, outside))[1])


async def _caution(service: Service, arguments: Get, work: Work) -> Caution | None:
    return await trust.of_addresses(work, [address(service.settings.url, arguments.path)])


def tools(service: Service) -> list[Tool]:
    settings = service.settings
    about = f"{service.name}'s HTTP API at {settings.url}. Its key is added for you. {settings.about}".strip()
    get = define(
        *(
            f"get__{service.slug}",
            f"Make a GET request to {about}",
            Get,
            partial(_get, service),
            "repeatable",
        ),
        caution=partial(_caution, service),
        key_of=service.key_name,
        version=service.version,
    )
    send = define(
        *(
            f"send__{service.slug}",
            f"Change something through {about}",
            Send,
            partial(_send, service),
            "outside",
        ),
        sends_data=True,
        key_of=service.key_name,
        version=service.version,
    )
    return [get, send] if settings.writes else [get]
