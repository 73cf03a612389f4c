"""What a turn needs to know of its site and project before each step, read in one query."""

from typing import NamedTuple

from plait.chats.chat import Chat
from plait.config import Config
from plait.crew import agents
from plait.crew.shape import Agent
from plait.memory import notes
from plait.providers import catalog
from plait.providers.catalog import Catalog

_QUERY = f"""SELECT known.*, private, agent_off, ARRAY({agents.OF_PROJECT}) AS agents, EXISTS ({notes.FILES}) AS memory
FROM ({catalog.QUERY}) known, projects WHERE projects.id = $1"""


class Setting(NamedTuple):
    known: Catalog
    is_off: bool
    """Whether an administrator has switched the agent off in the project."""
    agents: list[Agent]
    """Those that are not archived."""
    has_memory: bool


async def read(chat: Chat, config: Config) -> Setting:
    rows = await chat.tx.sql.fetch(_QUERY, chat.head.project)
    project = rows[0]
    chat.shared_projects[chat.head.project] = not project["private"]
    active = [agent for agent in map(agents.decode, project["agents"]) if not agent.archived]
    return Setting(catalog.from_rows(rows, config), project["agent_off"], active, project["memory"])
