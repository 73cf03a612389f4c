"""The stored services: MCP servers, saved connections and the search provider."""

import hashlib
import re
from typing import Any, Literal
from uuid import UUID

import msgspec
from msgspec import Struct

from plait.agent.tools.tool import ToolError
from plait.projects import members
from plait.vault import Vault
from plait_sync.database import Pool, Sql
from plait_sync.transaction import Transaction

Kind = Literal["mcp", "program", "connection", "searxng", "brave"]
"""A program is an MCP server that the operator's file names."""
Mode = Literal["off", "ask", "safe"]

SEARCH_KINDS = ("searxng", "brave")
NAME = r"^[A-Za-z][A-Za-z0-9]*([ _-][A-Za-z0-9]+)*$"
MAX_NAME_CHARACTERS = 24
_MAX_TOOL_NAME_CHARACTERS = 64


def digest(*values: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:32]


class Settings(Struct):
    kind: Kind
    url: str = ""
    """For a program, a digest of its command."""
    header: str = ""
    """Carries the key."""
    about: str = ""
    writes: bool = False
    problem: str = ""
    """Why its tools could not be listed the last time."""


class McpTool(Struct):
    name: str
    description: str
    schema: dict[str, Any]
    version: str
    """A digest of the whole definition, as the server gave it."""
    problem: str = ""
    """Why it cannot be offered to a model."""
    mode: Mode = "ask"
    changed: bool = False
    """Whether it was marked safe until its definition changed."""


class Service(Struct):
    id: UUID
    project: UUID | None
    name: str
    sealed_key: bytes | None
    settings: Settings
    tools: list[McpTool] = []

    @property
    def slug(self) -> str:
        return self.name.replace(" ", "_")

    @property
    def version(self) -> str:
        """What an approval covers: where a call goes, and under which key."""
        return digest(self.id, self.settings.url, self.settings.header, self.sealed_key)

    @property
    def key_name(self) -> str:
        """What the audit log calls its key. Empty if it has none."""
        return self.name if self.sealed_key else ""

    def tool_name(self, tool: McpTool) -> str:
        """Providers take only these characters. A name that had to change gets a digest, to stay distinct."""
        whole = f"mcp__{self.slug}__{tool.name}"
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", whole)[:_MAX_TOOL_NAME_CHARACTERS]
        return whole if plain == whole else f"{plain[: _MAX_TOOL_NAME_CHARACTERS - 10]}__{digest(whole)[:8]}"

    def tool_names(self) -> list[str]:
        return [f"get__{self.slug}", f"send__{self.slug}", *map(self.tool_name, self.tools)]

    def key(self, vault: Vault) -> str:
        key = vault.unseal(self.sealed_key) if self.sealed_key else ""
        if key is None:
            raise ToolError(
                f"The key for {self.name} was stored under another server key. Enter it again in Settings."
            )
        return key

    def headers(self, vault: Vault) -> dict[str, str]:
        if not (key := self.key(vault)):
            return {}
        header = self.settings.header or "Authorization"
        is_bare = header.lower() == "authorization" and " " not in key
        return {header: f"Bearer {key}" if is_bare else key}


async def _select(sql: Pool | Sql, condition: str, value: UUID | None) -> list[Service]:
    rows = await sql.fetch(
        f"SELECT * FROM services WHERE {condition} ORDER BY project NULLS FIRST, lower(name)", value
    )
    return [
        Service(
            *(id, project, name, sealed_key),
            msgspec.json.decode(settings, type=Settings),
            msgspec.json.decode(tools, type=list[McpTool]),
        )
        for id, project, name, sealed_key, settings, tools in rows
    ]


async def within_reach(sql: Pool | Sql, project: UUID | None) -> list[Service]:
    """The site's, then the project's."""
    return await _select(sql, "project IS NULL OR project = $1", project)


async def find(sql: Pool | Sql, id: UUID) -> Service | None:
    return next(iter(await _select(sql, "id = $1", id)), None)


async def begin_change(tx: Transaction) -> None:
    """Makes changes to services take turns, and tells every worker of this one. Call it before reading."""
    await tx.sql.execute("UPDATE outside_settings SET stamp = DEFAULT")


async def put(tx: Transaction, service: Service) -> None:
    await tx.sql.execute(
        """INSERT INTO services VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (id) DO UPDATE SET name = $3, sealed_key = $4, settings = $5, tools = $6""",
        *(service.id, service.project, service.name, service.sealed_key),
        *(msgspec.json.encode(it).decode() for it in (service.settings, service.tools)),
    )


async def remove(tx: Transaction, service: Service) -> None:
    await tx.sql.execute("DELETE FROM services WHERE id = $1", service.id)
    await ask_again(tx, service.project, service.tool_names())


async def ask_again(tx: Transaction, project: UUID | None, tools: list[str]) -> None:
    """A tool is always allowed by name, and that must not pass to another tool that takes the name."""
    for id, allowed in await tx.sql.fetch(
        """SELECT id, always_allowed FROM projects
        WHERE always_allowed && $2 AND ($1::uuid IS NULL OR id = $1) ORDER BY id""",
        *(project, tools),
    ):
        for tool in set(allowed) & set(tools):
            await members.set_always_allowed(tx, id, tool, False)
