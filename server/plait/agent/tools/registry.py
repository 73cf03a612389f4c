"""Which tools a chat has, and how a model is told of them."""

from functools import cache
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Raw
from msgspec.json import encode

import plait.agent.tools.arranging
import plait.agent.tools.conversation
import plait.agent.tools.editing
import plait.agent.tools.finding
import plait.agent.tools.publishing
import plait.agent.tools.python
import plait.agent.tools.reading
import plait.agent.tools.searching
import plait.agent.tools.secrets
import plait.crew.delegating
import plait.crew.goal_tool
import plait.crew.proposals
import plait.memory.tool
import plait.schedules.tools
import plait.skills.forms
import plait.skills.tools
import plait.tables.plan_tools
import plait.tables.query_tools
import plait.tables.tools  # noqa: F401
from plait.agent.claim import Work
from plait.agent.tools.tool import TOOLS, Tool
from plait.config import Config
from plait.crew import agents, voices
from plait.models.conversation import ToolSpec
from plait.node import Node
from plait.outside import offer
from plait_sync.database import Pool, Sql


async def for_project(
    sql: Pool | Sql, config: Config, project: UUID, stamp: UUID | None = None
) -> dict[str, Tool]:
    return TOOLS | await offer.tools(sql, config, project, stamp)


async def for_chat(node: Node, work: Work, stamp: UUID | None = None) -> dict[str, Tool]:
    chat, agent = work.chat, await agents.speaking(work.chat)
    tools = await for_project(chat.tx.sql, node.config, chat.head.project, stamp)
    return {name: tool for name, tool in tools.items() if voices.has_tool(chat, agent, name)}


async def find(node: Node, work: Work, name: str) -> Tool | None:
    return TOOLS.get(name) or (await for_chat(node, work)).get(name)


def specs(tools: dict[str, Tool]) -> list[ToolSpec]:
    return [
        ToolSpec(name, tool.description, Raw(encode(tool.schema)) if tool.schema else _schema(tool.arguments))
        for name, tool in sorted(tools.items())
    ]


@cache
def _schema(arguments: Any) -> Raw:
    """Encoded once, since each request is measured twice before it is sent."""
    (schema,), definitions = msgspec.json.schema_components([arguments], ref_template="{name}")
    return Raw(encode(_inlined(schema, definitions)))


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Not every provider follows `$ref`, and some need a type beside `enum`."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = {key: value for key, value in definitions[schema["$ref"]].items() if key != "title"}
    typed = {"type": "string"} if "enum" in schema else {}
    return typed | {key: _inlined(value, definitions) for key, value in schema.items()}
