"""Who speaks next in a chat."""

from typing import NamedTuple
from uuid import UUID

from plait.chats import mentions
from plait.chats.chat import AGENT, Chat
from plait.chats.pages import Post
from plait.chats.shape import Crew, Turn
from plait.crew import agents
from plait.crew.shape import Agent
from plait_sync.frames import Person

MAX_SPEAKERS = 8
MAX_HANDOVERS = 3


class Speaker(NamedTuple):
    author: Person = AGENT
    agent: UUID | None = None
    panel: Crew | None = None


async def take(chat: Chat, turn: Turn) -> Speaker:
    """Messages that have just been read set the order afresh."""
    if turn.asked:
        turn.asked, turn.handovers = False, 0
        members = await agents.pinned(chat)
        is_from_people, turn.speakers = await _called(chat, members)
        crew = chat.head.crew
        if not turn.speakers and crew and crew.mode in ("poll", "council") and len(members) > 1:
            return Speaker(panel=Crew([agent.id for agent in members], crew.mode) if is_from_people else None)
        turn.speakers = turn.speakers or [members[0].id if members else None]
    id = turn.speakers.pop(0)
    if chat.head.parent:
        id = chat.head.parent.agent
    agent = await agents.get(chat.tx.sql, chat.head.project, id)
    return Speaker(Person(AGENT.id, agent.settings.name), agent.id) if agent else Speaker()


async def _called(chat: Chat, members: list[Agent]) -> tuple[bool, list[UUID | None]]:
    """Whether a person wrote any of the unanswered messages, and whom those name, in order."""
    is_from_people, named = False, list[str]()
    async for post in chat.exchange():
        if post.message.role == "assistant":
            break
        is_from_people |= post.message.author.id != AGENT.id
        named[:0] = [mention.person for mention in post.message.mentions]
    if not named or chat.head.parent:
        return is_from_people, []
    meanings: dict[str, list[UUID | None]] = {
        str(agent.id): [agent.id] for agent in await agents.active(chat.tx.sql, chat.head.project)
    }
    meanings |= {AGENT.id: [None], mentions.ALL.id: [agent.id for agent in members]}
    called = dict.fromkeys(id for name in named for id in meanings.get(name, ()))
    return is_from_people, list(called)[:MAX_SPEAKERS]


async def hand_over(chat: Chat, turn: Turn, answer: Post) -> None:
    """In a group, the members that a finished answer names speak next, unless their turn is coming anyway."""
    crew, speaker = chat.head.crew, answer.message.agent
    if crew is None or crew.mode != "group" or speaker is None:
        return
    said = answer.texts(since_step=answer.message.steps - 1)
    found = mentions.among(agents.mentionable(await agents.pinned(chat)), "\n".join(said))
    named = dict.fromkeys(UUID(mention.person) for mention in found)
    new = [id for id in named if id != speaker and id not in turn.speakers][: MAX_HANDOVERS - turn.handovers]
    turn.handovers += len(new)
    turn.speakers[:0] = new
