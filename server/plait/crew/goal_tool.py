"""The tool by which the agent ends its pursuit of a goal."""

from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, tool
from plait.crew import goals


class FinishGoal(Arguments):
    reached: Annotated[bool, Meta(description="False if you cannot go on without a person.")]


@tool("changes")
async def finish_goal(arguments: FinishGoal, work: Work) -> Outcome:
    """Stop working toward the goal, because all of it is done and checked, or because you are stuck."""
    if goal := work.chat.head.goal:
        goal.turn = work.turn.id
        goals.pause(work.chat, "stuck")
        if arguments.reached:
            goal.status, goal.why = "done", None
    return Outcome(
        "Noted. Now tell the person " + ("what came of it." if arguments.reached else "what you need.")
    )
