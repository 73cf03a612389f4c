"""MCP servers' tools. A model is shown the stored definitions, and a call runs only if its own still holds."""

import asyncio
import importlib
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from msgspec.structs import replace

from plait.agent.claim import Work
from plait.agent.tools.tool import Outcome, Outside, Tool, ToolError, Unknown, define
from plait.chats.shape import Caution, Source
from plait.node import Node
from plait.outside import links, programs, services, trust
from plait.outside.services import McpTool, Service, Settings
from plait_sync.database import UNAVAILABLE

MAX_ON = 50
"""Of one server's tools. Each is sent with every request to a model."""
_LISTING_SECONDS = 30


async def _load_sdk() -> None:
    await asyncio.to_thread(importlib.import_module, "plait.outside.mcp_pool")


async def discover(node: Node, service: Service) -> list[McpTool]:
    """Raises `ToolError`, with the cause."""
    await _load_sdk()
    from plait.outside import mcp_session

    seconds = min(_LISTING_SECONDS, node.config.mcp_seconds)
    try:
        async with asyncio.timeout(seconds), mcp_session.opened(node, service) as client:
            listed = await mcp_session.list_tools(client, service.tools)
    except TimeoutError:
        raise ToolError(f"{service.name} did not list its tools in {seconds:g} s.") from None
    except mcp_session.Broken as error:
        raise ToolError(str(error)) from None
    return listed


def merged(old: list[McpTool], listed: list[McpTool]) -> list[McpTool]:
    """What an admin chose holds for as long as the definition does, and off stays off."""
    before = {tool.name: tool for tool in old}
    room = MAX_ON - sum(before[tool.name].mode != "off" for tool in listed if tool.name in before)
    result = []
    for tool in listed:
        was = before.get(tool.name)
        if was and was.version == tool.version:
            result.append(was)
        elif tool.problem or (was.mode == "off" if was else (room := room - 1) < 0):
            result.append(replace(tool, mode="off", changed=False))
        else:
            result.append(
                replace(tool, mode="ask", changed=bool(was and (was.mode == "safe" or was.changed)))
            )
    return result


async def _store(node: Node, asked: Service, listed: list[McpTool] | None, problem: str = "") -> None:
    async with node.engine.transaction() as tx:
        await services.begin_change(tx)
        service = await services.find(tx.sql, asked.id)
        if service is None or service.version != asked.version:
            return
        if listed is not None:
            versions = {tool.version for tool in listed}
            gone = [tool for tool in service.tools if tool.version not in versions]
            await services.ask_again(tx, service.project, [service.tool_name(tool) for tool in gone])
            service.tools = merged(service.tools, listed)
        service.settings.problem = problem
        await services.put(tx, service)


async def refresh(node: Node, service: Service) -> None:
    """A server that fails keeps its tools, and the cause is stored."""
    try:
        await _store(node, service, await discover(node, service))
    except ToolError as error:
        await _store(node, service, None, str(error))


async def follow_programs(node: Node) -> None:
    """Makes the stored programs those of the operator's file, and lists their tools."""
    wanted = {
        name: Service(
            uuid5(NAMESPACE_URL, f"{name} {it.digest}"), None, name, None, Settings("program", it.digest)
        )
        for name, it in programs.configured(node.config.mcp_config).items()
    }
    with suppress(*UNAVAILABLE):
        stored = await services.within_reach(node.engine.pool, None)
        if not (wanted or any(service.settings.kind == "program" for service in stored)):
            return
        async with node.engine.transaction() as tx:
            await services.begin_change(tx)
            for service in stored:
                if service.settings.kind == "program" and service.id not in [it.id for it in wanted.values()]:
                    await services.remove(tx, service)
            for service in wanted.values():
                if not await services.find(tx.sql, service.id):
                    await services.put(tx, service)
        await asyncio.gather(*(refresh(node, service) for service in wanted.values()))


async def _run(service: Service, tool: McpTool, arguments: dict[str, Any], outside: Outside) -> Outcome:
    await _load_sdk()
    from plait.outside import mcp_pool, mcp_session

    node, is_sent = outside.node, False
    session = mcp_pool.take(node, service, outside.chat)
    try:
        listing = partial(mcp_session.list_tools, known=service.tools)
        try:
            listed = await session.do(listing)
        except mcp_session.Broken:
            if not session.is_used:
                raise
            # The server may have restarted, or forgotten the session, since the last call.
            session = mcp_pool.Session(node, service, outside.chat)
            listed = await session.do(listing)
        versions = {it.version for it in listed}
        if versions != {it.version for it in service.tools} or service.settings.problem:
            await _store(node, service, listed)
        if tool.version not in versions:
            raise ToolError(
                f"{service.name} has changed or withdrawn this tool, so it did not run. "
                "If it is still offered, read its description again."
            )
        is_sent = True
        result = await session.do(partial(mcp_session.call, name=tool.name, arguments=arguments))
    except (mcp_session.Broken, ToolError) as error:
        is_in_doubt = is_sent and tool.mode != "safe" and isinstance(error, mcp_session.Broken)
        raise (Unknown if is_in_doubt else ToolError)(_masked(node, service, str(error))) from None
    finally:
        session.put_back()
    return Outcome(_masked(node, service, result), sources=[Source("", service.name, read=True)])


def _masked(node: Node, service: Service, text: str) -> str:
    program = programs.configured(node.config.mcp_config).get(service.name)
    return program.mask(text) if program else text


async def _caution(service: Service, tool: McpTool, arguments: dict[str, Any], work: Work) -> Caution | None:
    try:
        caution = await trust.of_addresses(work, links.in_arguments(arguments))
        if caution or tool.mode != "safe":
            return caution
        own = set(map(service.tool_name, service.tools))
        return await trust.of_safe_call(work, service.tool_name(tool), arguments, tool.schema, own)
    except RecursionError:
        return "address"


def tools(service: Service, seconds: float) -> list[Tool]:
    return [
        define(
            service.tool_name(tool),
            f"From the outside server {service.name}, which describes it so: {tool.description}",
            dict[str, Any],
            partial(_run, service, tool),
            "repeatable" if tool.mode == "safe" else "outside",
            schema=tool.schema,
            caution=partial(_caution, service, tool),
            key_of=service.key_name,
            version=services.digest(service.version, tool.version),
            unvetted=tool.mode != "safe",
            seconds=seconds,
        )
        for tool in service.tools
        if tool.mode != "off"
    ]
