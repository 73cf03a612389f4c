"""Web sites, search providers, an API and an MCP server, scripted on loopback."""

import asyncio
import json
from contextlib import asynccontextmanager
from typing import NamedTuple
from uuid import uuid4

from aiohttp import web

KEY = "key-7Hq2Lm9Xw4Rt"


class Seen(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: str


class Site:
    """`routes` maps a path to HTML, to a value for JSON or to a handler."""

    @classmethod
    @asynccontextmanager
    async def running(cls):
        self = cls()
        self.routes, self.seen = {}, []
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.port = runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        try:
            yield self
        finally:
            await runner.cleanup()

    @property
    def paths(self):
        return [seen.path for seen in self.seen]

    async def _handle(self, request):
        body = await request.text()
        self.seen.append(Seen(request.method, request.path, dict(request.query), request.headers, body))
        route = self.routes.get(request.path)
        if route is None:
            return web.Response(status=404)
        if isinstance(route, str):
            return web.Response(text=route, content_type="text/html")
        return await route(request) if callable(route) else web.json_response(route)


def respond(status=200, **options):
    async def handle(_):
        return web.Response(status=status, **options)

    return handle


def redirect(to):
    return respond(302, headers={"location": to})


async def hang(_):
    await asyncio.Event().wait()


async def drop(request):
    request.transport.abort()
    return web.Response()


def searxng(*hits, failed=()):
    results = [
        {"url": url, "title": title, "content": f"About {title}", "publishedDate": None}
        for url, title in hits
    ]
    return {"query": "", "results": results, "answers": [], "unresponsive_engines": list(failed)}


class McpServer:
    """Speaks the protocol by hand, so that it can break it. `results` maps a tool to its text or to a handler."""

    def __init__(self, site, **results):
        self.url, site.routes["/mcp"] = f"{site.url}/mcp", self._handle
        self.results, self.calls, self.page_size, self.is_endless = results, [], 100, False
        self.tools = {
            name: {"description": f"Does {name}.", "inputSchema": {"type": "object"}} for name in results
        }

    async def _handle(self, request):
        if request.method != "POST":
            return web.Response(status=405)
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return web.Response(status=401)
        message = await request.json()
        if "id" not in message:
            return web.Response(status=202)
        parameters = message.get("params") or {}
        match message["method"]:
            case "initialize":
                result = {
                    "protocolVersion": "2025-06-18",
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "scripted", "version": "1"},
                }
            case "tools/list":
                start = int(parameters.get("cursor") or 0)
                end = start + self.page_size
                result = {"tools": [{"name": name, **tool} for name, tool in self.tools.items()][start:end]}
                result |= {"nextCursor": str(end)} if end < len(self.tools) or self.is_endless else {}
            case "tools/call":
                self.calls.append((parameters["name"], parameters.get("arguments")))
                result = self.results[parameters["name"]]
                if callable(result):
                    return await result(request)
                if isinstance(result, str):
                    result = {"content": [{"type": "text", "text": result}]}
            case _:
                error = {"code": -32601, "message": "Method not found"}
                return web.json_response({"jsonrpc": "2.0", "id": message["id"], "error": error})
        reply = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})
        return web.Response(text=f"event: message\ndata: {reply}\n\n", content_type="text/event-stream")


class Service:
    """A saved service, as its admin sees it. It is removed when the test ends."""

    @classmethod
    async def add(cls, account, project, kind, name, url, **settings):
        self = cls()
        self.account, self.path = account, f"/api/services/{uuid4()}"
        self.query = f"?project={project}" if project else ""
        self.settings = {"kind": kind, "name": name, "url": url, "project": project, **settings}
        await self.save()
        account.workspace.cleanup.push_async_callback(account.request, "DELETE", self.path + self.query)
        return self

    async def save(self, **changes):
        await self.account.call("PUT", self.path, self.settings | changes)

    async def shown(self):
        listed = (await self.account.call("GET", f"/api/services{self.query}"))["services"]
        return next(service for service in listed if service["id"] in self.path)

    async def tools(self):
        return {tool["name"]: tool for tool in (await self.shown())["tools"]}

    async def mark(self, name, mode, version=None):
        version = version or (await self.tools())[name]["version"]
        await self.account.call("PUT", f"{self.path}/tool{self.query}", {"version": version, "mode": mode})

    async def refresh(self):
        await self.account.call("POST", f"{self.path}/refresh{self.query}")
