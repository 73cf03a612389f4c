"""Tools for working with the people in the chat."""

from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.shape import PlanStep, Question

_MAX_STEP_CHARACTERS = 300
_MAX_OPTIONS = 10


class UpdatePlan(Arguments):
    steps: Annotated[list[PlanStep], Meta(max_length=30, description="The whole plan, in order.")]


@tool("changes")
async def update_plan(arguments: UpdatePlan, work: Work) -> Outcome:
    """Show people your plan for work of several steps, replacing the last one. Call it when you begin, and again
    as each step starts or is finished, together with your other calls. Keep steps to a few words, with one active."""
    if any(len(step.text) > _MAX_STEP_CHARACTERS for step in arguments.steps):
        raise ToolError(f"Keep each step under {_MAX_STEP_CHARACTERS} characters.")
    work.chat.head.plan = arguments.steps
    return Outcome("The plan is shown.")


class AskUser(Arguments):
    questions: Annotated[list[Question], Meta(min_length=1, max_length=6)]


@tool("reads")
async def ask_user(arguments: AskUser, work: Work) -> Outcome:
    """Ask people one or several questions and wait for the replies. Ask everything that you need at once. Offer
    two to five options where you can, the one that you recommend first, and set `multiple` if several can apply.
    People can always write their own answer, skip, or leave it to you, so add no option for those."""
    for question in arguments.questions:
        labels = [option.label for option in question.options]
        if len(set(labels)) != len(labels) or len(labels) > _MAX_OPTIONS:
            raise ToolError(f"Give a question up to {_MAX_OPTIONS} options, each with its own label.")
    return Outcome(questions=arguments.questions)


class SuggestReplies(Arguments):
    replies: Annotated[
        list[Annotated[str, Meta(min_length=1, max_length=120)]], Meta(min_length=1, max_length=4)
    ]


@tool("changes", ends_answer=True)
async def suggest_replies(arguments: SuggestReplies, work: Work) -> Outcome:
    """Offer buttons that send a short reply, worded as the person would say it. Call it last, after the text of
    your final answer, and only when there are a few obvious next steps. It ends your turn."""
    work.answer.message.replies = arguments.replies
    work.answer.save()
    return Outcome("The replies are on offer.")
