"""Which outside tools a project has. It reads stored definitions, and never the network."""

from uuid import UUID

from cachetools import LRUCache

from plait.agent.tools.tool import Tool
from plait.config import Config
from plait.outside import connections, mcp_servers, pages, services, web_search
from plait_sync.database import Pool, Sql

MAX_TOOLS = 80
"""With Plait's own, this stays under the 128 that providers take."""

_kept: LRUCache[UUID, tuple[UUID, dict[str, Tool]]] = LRUCache(20_000, lambda kept: 1 + len(kept[1]))


async def tools(sql: Pool | Sql, config: Config, project: UUID, stamp: UUID | None = None) -> dict[str, Tool]:
    """With the present `stamp` of the settings, it makes no query until they change."""
    stamp = stamp or await sql.fetchval("SELECT stamp FROM outside_settings")
    if (kept := _kept.get(project)) and kept[0] == stamp:
        return kept[1]
    built_in = [pages.TOOL] if await sql.fetchval("SELECT read_pages FROM outside_settings") else []
    supplied: list[Tool] = []
    for service in await services.within_reach(sql, project):
        if service.settings.kind in services.SEARCH_KINDS:
            built_in += web_search.tools(service)
        elif service.settings.kind == "connection":
            built_in += connections.tools(service)
        else:
            supplied += mcp_servers.tools(service, config.mcp_seconds)
    offered: dict[str, Tool] = {}
    for tool in [*built_in, *supplied][:MAX_TOOLS]:
        # The site's come first, so a project's service cannot stand in for one of them.
        offered.setdefault(tool.name, tool)
    _kept[project] = stamp, offered
    return offered
