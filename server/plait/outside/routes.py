"""Settings for outside tools. The site's are its administrators', and a project's its admins'. Keys never come out."""

from typing import Annotated, Literal
from uuid import UUID

import msgspec
from litestar import delete, get, post, put
from msgspec import Meta, Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.agent.tools.tool import ToolError
from plait.audit import log as audit
from plait.node import Node
from plait.outside import guard, mcp_servers, offer, services, web_search
from plait.outside.services import Kind, Mode, Service, Settings
from plait.secrets.masking import MIN_CHARACTERS
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

MAX_SERVICES = 20
"""For the site, and for a project."""
_RESERVED_HEADERS = ("host", "content-length", "content-type", "transfer-encoding", "connection", "accept")


class ShownTool(Struct):
    name: str
    description: str
    parameters: str
    version: str
    mode: Mode
    changed: bool
    problem: str
    left_out: bool
    """Whether it is on, but past the most tools that a model is given."""


class ShownService(Struct):
    id: UUID
    name: str
    kind: Kind
    project: UUID | None
    url: str
    header: str
    about: str
    writes: bool
    has_key: bool
    problem: str
    tools: list[ShownTool]


class Services(Struct):
    read_pages: bool
    services: list[ShownService]


class ServiceSettings(Struct, forbid_unknown_fields=True):
    kind: Literal["mcp", "connection", "searxng", "brave"]
    name: Annotated[str, Meta(max_length=services.MAX_NAME_CHARACTERS, pattern=services.NAME)]
    url: Annotated[str, Meta(max_length=1000)] = ""
    project: UUID | None = None
    key: Annotated[str, Meta(max_length=4000)] | None = None
    """None keeps the stored key."""
    header: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,64}$")] = ""
    about: Annotated[str, Meta(max_length=2000)] = ""
    writes: bool = False


class ToolMode(Struct, forbid_unknown_fields=True):
    version: str
    """Names the definition that the admin saw."""
    mode: Mode


class PageReading(Struct, forbid_unknown_fields=True):
    on: bool


async def _require_admin(sql: Pool | Sql, person: Person, project: UUID | None) -> None:
    if project:
        await rights.require(sql, person, "project", project, "admin")
    else:
        await rights.require_administrator(sql, person)


async def _own(sql: Pool | Sql, person: Person, id: UUID, project: UUID | None) -> Service:
    await _require_admin(sql, person, project)
    service = await services.find(sql, id)
    if service is None or service.project != project:
        raise Refusal("not_found", "That service has been removed.")
    return service


async def _for_change(tx: Transaction, person: Person, id: UUID, project: UUID | None) -> Service:
    await _require_admin(tx.sql, person, project)
    await services.begin_change(tx)
    return await _own(tx.sql, person, id, project)


@get("/services", summary="List the site's outside tools, or those that a project has")
async def list_services(node: Node, session: Session, project: UUID | None = None) -> Services:
    pool = node.engine.pool
    if project:
        await rights.require(pool, session.person, "project", project, "editor")
    else:
        await rights.require_administrator(pool, session.person)
    offered = await offer.tools(pool, node.config, project or UUID(int=0))
    shown = []
    for service in await services.within_reach(pool, project):
        tools = [
            ShownTool(
                *(tool.name, tool.description, msgspec.json.encode(tool.schema).decode(), tool.version),
                *(tool.mode, tool.changed, tool.problem),
                left_out=tool.mode != "off" and service.tool_name(tool) not in offered,
            )
            for tool in service.tools
        ]
        settings = service.settings
        # An MCP server's address can be a credential in itself, so only those who may change it see it.
        is_mine = service.project == project and await _is_admin(pool, session.person, project)
        url = settings.url if is_mine and settings.kind != "program" else ""
        shown.append(
            ShownService(
                *(service.id, service.name, settings.kind, service.project, url, settings.header),
                *(settings.about, settings.writes, bool(service.sealed_key), settings.problem, tools),
            )
        )
    return Services("read_page" in offered, shown)


async def _is_admin(pool: Pool, person: Person, project: UUID | None) -> bool:
    try:
        await _require_admin(pool, person, project)
    except Refusal:
        return False
    return True


def _described(node: Node, id: UUID, data: ServiceSettings, old: Service | None) -> Service:
    settings = Settings(data.kind, data.url.strip(), data.header.strip(), data.about.strip(), data.writes)
    if data.kind == "brave":
        settings.url, settings.header = settings.url or web_search.BRAVE_URL, web_search.BRAVE_HEADER
    url = guard.parse(settings.url)
    if url.fragment or (url.query and data.kind != "mcp"):
        raise Refusal("invalid", "Give the address without the part from ? or #.")
    if data.project and data.kind in services.SEARCH_KINDS:
        raise Refusal("invalid", "Web search is set up for the whole site, not for a project.")
    if settings.header.lower() in _RESERVED_HEADERS:
        raise Refusal("invalid", f"The header {settings.header} cannot carry a key.")
    is_same_place = old is not None and (old.settings.kind, old.settings.url) == (settings.kind, settings.url)
    if data.key is None and old and old.sealed_key:
        # A stored key must not be sent to an address that it was not entered for.
        if not is_same_place:
            raise Refusal("invalid", "The address has changed, so enter the key again.")
        sealed: bytes | None = old.sealed_key
    elif key := (data.key or "").strip():
        if not (key.isascii() and key.isprintable() and len(key) >= MIN_CHARACTERS):
            raise Refusal(
                "invalid", f"A key has {MIN_CHARACTERS} or more plain characters, on one line. Copy it again."
            )
        sealed = node.vault.seal(key)
    else:
        sealed = None
    return Service(
        id, data.project, data.name.strip(), sealed, settings, old.tools if old and is_same_place else []
    )


async def _replaced(sql: Pool | Sql, id: UUID, data: ServiceSettings) -> Service | None:
    """The service that these settings replace, once it is clear that there is a place for them."""
    old = await services.find(sql, id)
    if old and (old.project != data.project or old.settings.kind == "program"):
        raise Refusal("conflict", "That id belongs to a service that cannot be changed here.")
    others = [it for it in await services.within_reach(sql, data.project) if it.id != id]
    if any(it.slug.lower() == data.name.strip().replace(" ", "_").lower() for it in others):
        raise Refusal("conflict", f"There is a service named {data.name} already. Choose another name.")
    if data.kind in services.SEARCH_KINDS and any(it.settings.kind in services.SEARCH_KINDS for it in others):
        raise Refusal("conflict", "Web search is set up already. Change or remove that provider.")
    if sum(it.project == data.project for it in others) >= MAX_SERVICES:
        raise Refusal("too_large", f"There are {MAX_SERVICES} services here already. Remove one first.")
    return old


@put("/services/{id:uuid}", status_code=204, summary="Try a service, then add or change it")
async def put_service(id: UUID, data: ServiceSettings, node: Node, session: Session) -> None:
    await _require_admin(node.engine.pool, session.person, data.project)
    try:
        service, listed = _described(node, id, data, await _replaced(node.engine.pool, id, data)), []
        if data.kind == "mcp":
            listed = await mcp_servers.discover(node, service)
        elif data.kind in services.SEARCH_KINDS:
            await web_search.search(node, service, web_search.SearchWeb("weather"))
    except (ToolError, guard.Failure) as error:
        raise Refusal("invalid", str(error)) from None
    async with node.engine.transaction() as tx:
        await _require_admin(tx.sql, session.person, data.project)
        await services.begin_change(tx)
        old = await _replaced(tx.sql, id, data)
        service = _described(node, id, data, old)
        service.tools = mcp_servers.merged(service.tools, listed)
        await services.ask_again(
            tx, data.project, [*service.tool_names(), *(old.tool_names() if old else ())]
        )
        await services.put(tx, service)
        await audit.record(tx.sql, session.person, "service.saved", service.name, project=data.project)


@delete("/services/{id:uuid}", summary="Remove a service and its key")
async def delete_service(id: UUID, node: Node, session: Session, project: UUID | None = None) -> None:
    async with node.engine.transaction() as tx:
        service = await _for_change(tx, session.person, id, project)
        if service.settings.kind == "program":
            raise Refusal("conflict", f"{service.name} comes from PLAIT_MCP_CONFIG. Remove it there.")
        await services.remove(tx, service)
        await audit.record(tx.sql, session.person, "service.removed", service.name, project=project)


@post("/services/{id:uuid}/refresh", status_code=204, summary="List an MCP server's tools again")
async def refresh_service(id: UUID, node: Node, session: Session, project: UUID | None = None) -> None:
    service = await _own(node.engine.pool, session.person, id, project)
    if service.settings.kind not in ("mcp", "program"):
        raise Refusal("invalid", f"{service.name} is not an MCP server.")
    await mcp_servers.refresh(node, service)


@put(
    "/services/{id:uuid}/tool", status_code=204, summary="Turn an MCP tool off, have it ask, or mark it safe"
)
async def put_tool_mode(
    id: UUID, data: ToolMode, node: Node, session: Session, project: UUID | None = None
) -> None:
    async with node.engine.transaction() as tx:
        service = await _for_change(tx, session.person, id, project)
        tool = next((tool for tool in service.tools if tool.version == data.version), None)
        if tool is None:
            raise Refusal("conflict", "This tool has changed since it was shown. Read it again.")
        if tool.problem:
            raise Refusal("invalid", tool.problem)
        if tool.mode == "safe" and data.mode != "safe":
            await services.ask_again(tx, service.project, [service.tool_name(tool)])
        tool.mode, tool.changed = data.mode, False
        if sum(tool.mode != "off" for tool in service.tools) > mcp_servers.MAX_ON:
            raise Refusal(
                "too_large", f"Up to {mcp_servers.MAX_ON} of a server's tools can be on. Turn one off."
            )
        await services.put(tx, service)
        actions: dict[Mode, audit.Action] = {
            "off": "service.tool_off",
            "ask": "service.tool_asks",
            "safe": "service.tool_safe",
        }
        await audit.record(
            tx.sql, session.person, actions[data.mode], service.name, tool.name, project=project
        )


@put("/page-reading", status_code=204, summary="Let the agent read web pages, or not")
async def put_page_reading(data: PageReading, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await rights.require_administrator(tx.sql, session.person)
        await services.begin_change(tx)
        await tx.sql.execute("UPDATE outside_settings SET read_pages = $1", data.on)
        await audit.record(tx.sql, session.person, "pages.on" if data.on else "pages.off")


ROUTES = [list_services, put_service, delete_service, refresh_service, put_tool_mode, put_page_reading]
