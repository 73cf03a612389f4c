"""A custom agent. It is a value of the map `agents` of `project:{project}`, by id, as JSON text."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from plait.chats.shape import Effort

MAX_FOLDERS = 20
MAX_INSTRUCTIONS = 32_000

AgentName = Annotated[str, Meta(max_length=40, pattern=r"\S")]
About = Annotated[str, Meta(max_length=300)]
Instructions = Annotated[str, Meta(max_length=MAX_INSTRUCTIONS)]
ToolNames = Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(max_length=1000)]


class AgentSettings(Struct, forbid_unknown_fields=True):
    name: AgentName
    about: About = ""
    """What it is for. The assistant reads this when it chooses whom to delegate to."""
    model: Annotated[str, Meta(max_length=400)] | None = None
    """None leaves the choice to the chat, as it does for `effort`."""
    effort: Effort | None = None
    tools: ToolNames | None = None
    """None stands for all, those added later included."""
    folders: Annotated[list[UUID], Meta(max_length=MAX_FOLDERS)] = []
    """Its knowledge."""


class Agent(Struct):
    id: UUID
    project: UUID
    settings: AgentSettings
    file: UUID
    """Its instructions."""
    chat: UUID
    """Its standing chat, which may have been deleted."""
    archived: bool = False
