"""Lists a project's skills and commands for people."""

from uuid import UUID

from litestar import get
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.node import Node
from plait.skills import library
from plait.skills.format import Kind


class SkillEntry(Struct):
    name: str
    kind: Kind
    description: str
    hint: str
    for_people: bool
    """Whether `/` and an empty chat offer it."""
    file: UUID | None
    """None for a skill that comes with Plait."""
    problem: str
    """Why it cannot be used."""


@get("/projects/{id:uuid}/skills", summary="The skills and commands that a project's chats can use")
async def list_skills(id: UUID, node: Node, session: Session) -> list[SkillEntry]:
    await rights.require(node.engine.pool, session.person, "project", id, "viewer")
    return [
        SkillEntry(name, kind, header.description, header.hint, header.for_people, file, problem)
        for name, kind, header, file, _, problem in await library.of(node.engine.pool, id, "skill", "command")
    ]
