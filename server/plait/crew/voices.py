"""What an answer's speaker brings to it: instructions, a model and a choice of tools."""

from plait.agent.claim import Work
from plait.chats.chat import AGENT, Chat
from plait.chats.pages import Post
from plait.chats.shape import Effort
from plait.config import Config
from plait.crew import agents, prompts
from plait.crew.shape import Agent
from plait.models.conversation import ToolSpec
from plait.secrets.masking import Mask
from plait_sync.frames import Person

ALWAYS = frozenset({"read_result", "load_tools", "finish_goal"})
"""Other tools, or a goal, cannot work without these, so they are not a matter of choice."""
_NOT_FOR_CHILDREN = frozenset(
    {"start_task", "propose_agent", "propose_project", "suggest_replies", "create_schedule"}
)
_NEED_A_PERSON = frozenset({"ask_user", "ask_secret", "ask_form"})
_SIGNED_CHARACTERS = 40


def setup(chat: Chat, agent: Agent | None) -> tuple[str | None, Effort | None]:
    """A child's model and effort were chosen when it began."""
    if agent is None or chat.head.parent:
        return chat.head.model, chat.head.effort
    return agent.settings.model or chat.head.model, agent.settings.effort or chat.head.effort


async def present_setup(chat: Chat) -> tuple[str | None, Effort | None]:
    return setup(chat, await agents.speaking(chat))


def signature(chat: Chat, answer: Post) -> Person:
    """Whom a file shows as writing. A child with no custom agent is told from the others by its title."""
    author, parent = answer.message.author, chat.head.parent
    if answer.message.agent or not (parent and parent.title):
        return author
    return Person(author.id, f"{author.name}: {parent.title[:_SIGNED_CHARACTERS].rstrip()}")


async def present_signature(chat: Chat) -> Person:
    turn = chat.head.turn
    return signature(chat, await chat.post(turn.answer)) if turn and turn.answer else AGENT


def selection(chat: Chat, agent: Agent | None) -> list[str] | None:
    """The tools that both the agent and whoever started this chat have. None stands for all."""
    own, inherited = (
        agent.settings.tools if agent else None,
        chat.head.parent.tools if chat.head.parent else None,
    )
    if own is None or inherited is None:
        return inherited if own is None else own
    return [name for name in own if name in inherited]


def has_tool(chat: Chat, agent: Agent | None, name: str) -> bool:
    parent, goal = chat.head.parent, chat.head.goal
    if name == "finish_goal":
        return goal is not None and goal.status == "active"
    if parent and (
        name in _NOT_FOR_CHILDREN
        or (name == "delegate" and parent.kind == "subagent")
        or (name in _NEED_A_PERSON and parent.unattended)
    ):
        return False
    selected = selection(chat, agent)
    return selected is None or name in selected or name in ALWAYS


def is_subagent(chat: Chat) -> bool:
    return chat.head.parent is not None and chat.head.parent.kind == "subagent"


def is_spent(config: Config, work: Work) -> bool:
    turn = work.turn
    return is_subagent(work.chat) and (
        turn.calls >= config.subagent_calls or turn.worked >= config.subagent_seconds
    )


async def objection(config: Config, work: Work, index: int, name: str) -> str | None:
    """Why a call may not run. A model can call a tool that it was not offered."""
    chat, turn, answer = work
    if not has_tool(chat, await agents.speaking(chat), name):
        return f"{name} is not among your tools here, so it did not run."
    if (
        is_subagent(chat)
        and turn.calls - sum(i > index for i, _ in answer.last_calls()) > config.subagent_calls
    ):
        return f"You have used all {config.subagent_calls} of your tool calls, so this did not run."
    if is_subagent(chat) and turn.worked >= config.subagent_seconds:
        return "Your time is up, so this did not run."
    return None


async def system_prompt(work: Work, active: list[Agent], mask: Mask, tools: list[ToolSpec]) -> str:
    """What the usual prompt gains from the speaker, and from what the chat is for."""
    chat, sql, head = work.chat, work.chat.tx.sql, work.chat.head
    agent = await agents.speaking(chat)
    sections = [""]
    if agent:
        folders = [folder.path for folder in await agents.knowledge(sql, agent)]
        sections.append(prompts.identity(agent, mask(await agents.instructions(sql, agent)), folders))
    others = [other for other in active if other != agent]
    if others and any(tool.name in ("delegate", "start_task") for tool in tools):
        sections.append(prompts.roster(others))
    if head.parent:
        sections.append(prompts.SUBAGENT if is_subagent(chat) else prompts.TASK)
        sections += [prompts.UNATTENDED] if head.parent.unattended else []
    elif agent or others:
        sections.append(prompts.OTHERS)
    if agent and head.crew and head.crew.mode == "group":
        sections.append(prompts.group([it for it in await agents.pinned(chat) if it != agent]))
    if panel := work.answer.message.panel:
        sections.append(prompts.COMPARE if panel.mode == "poll" else prompts.CONCLUDE)
    if head.goal and head.goal.status == "active":
        sections.append(prompts.goal(head.goal.text))
    return "\n\n".join(sections)
