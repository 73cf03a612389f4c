"""What the editor of an agent needs to know."""

from uuid import UUID

from litestar import get

from plait import rights
from plait.accounts.tokens import Session
from plait.agent.tools import registry
from plait.crew import voices
from plait.node import Node


@get("/projects/{id:uuid}/tools", summary="The names of the tools that an agent in this project can be given")
async def list_tools(id: UUID, node: Node, session: Session) -> list[str]:
    await rights.require(node.engine.pool, session.person, "project", id, "viewer")
    return sorted((await registry.for_project(node.engine.pool, node.config, id)).keys() - voices.ALWAYS)
