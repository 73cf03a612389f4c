"""A goal keeps a chat's agent going from turn to turn."""

from uuid import uuid4

from plait.chats.chat import AGENT, Chat
from plait.chats.pages import Post
from plait.chats.shape import GoalPause, TextPart, Turn

MAX_TURNS = 20
_NUDGE = (
    "Keep working toward the goal. If it is reached, or you cannot go on without a person, call finish_goal."
)


def pause(chat: Chat, why: GoalPause) -> None:
    if (goal := chat.head.goal) and goal.status == "active":
        goal.status, goal.why = "paused", why


def goes_on(chat: Chat, turn: Turn, answer: Post) -> bool:
    """Counts a turn that is ending, and says whether another follows."""
    goal, message = chat.head.goal, answer.message
    if goal is None or goal.status != "active":
        return False
    goal.turns, goal.turn = goal.turns + 1, turn.id
    if message.status != "done" or (message.cause and message.cause.kind != "limit"):
        pause(chat, "failed")
    elif goal.turns >= MAX_TURNS:
        pause(chat, "limit")
    return goal.status == "active"


async def nudge(chat: Chat, turn: Turn) -> None:
    """Gives a turn that nobody asked for something to answer."""
    goal = chat.head.goal
    assert goal is not None
    post = await chat.append(uuid4(), AGENT, [TextPart(text=_NUDGE)], prompt=True)
    post.message.turn, post.message.goal_turn = turn.id, goal.turns + 1
    post.save()
    turn.asked = True
    # Whoever else has written meanwhile still limits its rights, and does not pay.
    turn.person, turn.people = goal.person, [goal.person, *(it for it in turn.people if it != goal.person)]
