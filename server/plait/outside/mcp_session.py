"""One conversation with an MCP server, through the official SDK. Importing this takes most of a second."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import httpx2
import jsonschema  # type: ignore[import-untyped]
import msgspec
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError

from plait.agent.tools.tool import ToolError
from plait.node import Node
from plait.outside import guard, pages, programs, services
from plait.outside.services import McpTool, Service
from plait.secrets.masking import Mask

MAX_TOOLS = 500
MAX_PAGES = 100
MAX_DESCRIPTION_CHARACTERS = 2000
MAX_SCHEMA_BYTES = 16_000
MAX_RESULT_CHARACTERS = 1_000_000
_CLOSING_SECONDS = 1
_NOT_RUN = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)

_programs = asyncio.Semaphore(16)

# A server's faults are shown on the call's card. The SDK would log them too, with what the server sent.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)


class Broken(Exception):
    """The server failed, for the cause in its text."""


@asynccontextmanager
async def opened(node: Node, service: Service) -> AsyncIterator[Client]:
    """Raises `Broken` for any failure but the block's own `ToolError`. The caller limits the time."""
    refusals: list[httpx2.Response] = []
    is_finished = False
    try:
        with anyio.CancelScope() as scope:
            async with AsyncExitStack() as stack:
                transport = await _transport(node, service, stack, refusals)
                identity = types.Implementation(name="Plait", version=version("plait"))
                client = Client(transport, client_info=identity, cache=None, validate_tool_results=False)
                try:
                    yield await stack.enter_async_context(client)
                    is_finished = True
                finally:
                    scope.deadline = anyio.current_time() + _CLOSING_SECONDS
    except Exception as error:
        cause = _first(error)
        if isinstance(cause, ToolError):
            raise cause from None
        if not is_finished:
            raise Broken(_worded(node, service, cause, refusals)) from None
    if not is_finished:
        raise Broken(f"{service.name} stopped answering.")


async def _transport(
    node: Node, service: Service, stack: AsyncExitStack, refusals: list[httpx2.Response]
) -> Any:
    if service.settings.kind == "program":
        program = programs.configured(node.config.mcp_config).get(service.name)
        if program is None:
            raise ToolError(f"{service.name} is not in the PLAIT_MCP_CONFIG of this process.")
        await stack.enter_async_context(_programs)
        quiet = stack.enter_context(Path(os.devnull).open("w"))  # noqa: SIM115
        return stdio_client(StdioServerParameters(**msgspec.structs.asdict(program)), errlog=quiet)

    async def note(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            refusals[:] = [] if response.is_success else [response]

    http = await stack.enter_async_context(guard.client(node.config, headers=service.headers(node.vault)))
    http.event_hooks["response"].append(note)
    # The guard already limits every response. Kept open, the SDK passes on why a request failed.
    return streamable_http_client(
        service.settings.url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
    )


def _first(error: BaseException) -> BaseException:
    if isinstance(error, BaseExceptionGroup):
        return _first(error.exceptions[0])
    return error.__cause__ if isinstance(error.__cause__, guard.Failure) else error


def _worded(node: Node, service: Service, error: BaseException, refusals: list[httpx2.Response]) -> str:
    if isinstance(error, guard.Failure):
        return str(error)
    if refusals:
        advice = "Check its key." if refusals[0].status_code in (401, 403) else "Check its address."
        return f"{service.name} answered {pages.status_of(refusals[0])}. {advice}"
    if isinstance(error, ConnectionClosedError | httpx2.TransportError):
        return f"{service.name} broke off the connection."
    if isinstance(error, MCPError):
        # This is stored and shown in Settings, and a server may quote the key that it refuses.
        words = Mask([(service.name, service.key(node.vault))])(str(error))
        return f"{service.name} reported an error: {words[:300]}"
    if isinstance(error, OSError):
        return f"{service.name} could not be run: {error.strerror}."
    return f"{service.name} does not answer as an MCP server does ({type(error).__name__})."


async def list_tools(client: Client, known: list[McpTool]) -> list[McpTool]:
    listed: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        listed |= {tool.name: tool for tool in page.tools}
        if len(listed) > MAX_TOOLS:
            break
        if not (cursor := page.next_cursor):
            check = partial(_checked, known={tool.version: tool for tool in known})
            return await asyncio.to_thread(list, map(check, listed.values()))
    raise ToolError(f"The server lists over {MAX_TOOLS} tools, or over {MAX_PAGES} pages of them.")


def _checked(tool: types.Tool, known: dict[str, McpTool]) -> McpTool:
    digest = services.digest(tool.model_dump(mode="json", exclude_none=True, exclude={"meta", "icons"}))
    if digest in known:
        return known[digest]
    description = (tool.description or tool.title or "")[:MAX_DESCRIPTION_CHARACTERS]
    checked = McpTool(tool.name[:200], description, {}, digest)
    # A provider refuses a whole request for one bad schema, which would stop every chat.
    try:
        if len(msgspec.json.encode(tool.input_schema)) > MAX_SCHEMA_BYTES:
            raise ValueError(f"it is over {MAX_SCHEMA_BYTES:,} bytes")
        checked.schema = _portable(tool.input_schema)
        jsonschema.Draft202012Validator.check_schema(checked.schema)
        if not all(re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) for name in checked.schema["properties"]):
            raise ValueError("a parameter's name has characters that models do not take")
    except (ValueError, RecursionError, jsonschema.SchemaError) as error:
        cause = str(error).partition("\n")[0][:200]
        checked.schema, checked.mode, checked.problem = {}, "off", f"Its schema cannot be used: {cause}."
    return checked


def _portable(schema: dict[str, Any]) -> dict[str, Any]:
    """Providers take only a plain object at the top. The server still checks what is left out here."""
    left_out = ("$schema", "anyOf", "oneOf", "allOf", "not", "enum")
    kept = {key: _with_items(value) for key, value in schema.items() if key not in left_out}
    return {"properties": {}} | kept | {"type": "object"}


def _with_items(schema: Any) -> Any:
    """Providers want one schema for an array's items, where older drafts allow none or a list."""
    if isinstance(schema, list):
        return [_with_items(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    result = {key: _with_items(value) for key, value in schema.items()}
    if result.get("type") == "array" and not isinstance(items := result.get("items"), dict):
        result["items"] = {"anyOf": items} if items and isinstance(items, list) else {}
    return result


async def call(client: Client, name: str, arguments: dict[str, Any]) -> str:
    try:
        result = await client.call_tool(name, arguments)
    except MCPError as error:
        if error.code in _NOT_RUN:
            raise ToolError(str(error)[:2000]) from None
        raise
    text = "\n\n".join(map(_text_of, result.content))
    if not text and result.structured_content is not None:
        text = msgspec.json.encode(result.structured_content).decode()
    if len(text) > MAX_RESULT_CHARACTERS:
        text = f"{text[:MAX_RESULT_CHARACTERS]}\n\n(Only the first {MAX_RESULT_CHARACTERS:,} characters are kept.)"
    if result.is_error:
        raise ToolError(text or "The tool failed, and gave no cause.")
    return text or "(The tool gave no result.)"


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"{resource.uri}:\n{resource.text}"
    return f"(The result's {block.type} is left out: only text is passed on.)"
