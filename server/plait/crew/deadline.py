"""Holds a subagent to its time, whatever it is in the middle of."""

import asyncio
import time
from functools import partial

from plait.agent.claim import Action, Claim
from plait.chats import turns
from plait.chats.chat import Chat
from plait.chats.shape import Cause
from plait.crew import voices

_SUM_UP_SECONDS = 120


def applied(claim: Claim, chat: Chat, action: Action | None) -> Action | None:
    """What is under way at the limit is cut off. The subagent then gets a short while to sum up."""
    turn = chat.head.turn
    if action is None or turn is None or not voices.is_subagent(chat):
        return action
    left = claim.node.config.subagent_seconds - turns.worked(turn, time.time())
    return partial(_within, claim, action, left)


async def _within(claim: Claim, action: Action, left: float) -> None:
    allowed = claim.node.config.subagent_seconds
    try:
        async with asyncio.timeout(left if left > 0 else min(allowed, _SUM_UP_SECONDS)) as limit:
            await action()
    except TimeoutError:
        if not limit.expired():
            raise
        async with claim.work() as (chat, turn, answer):
            if left > 0:
                turn.worked = max(turn.worked, allowed)
                turns.cancel_calls(answer, "your time is up")
            else:
                await turns.finish(chat, turn, answer, "done", Cause("limit", "It ran out of time."))
            # A new fence shuts out any text that is still on its way.
            if chat.head.turn:
                await turns.dispatch(chat)
