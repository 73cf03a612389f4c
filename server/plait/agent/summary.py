"""Makes room in the model's context by summarising the early part of a chat. The transcript stays whole."""

from contextlib import aclosing

from plait.agent import history, prompts
from plait.agent.history import History
from plait.chats.shape import PlanStep, SummaryPart
from plait.models.conversation import Endpoint, ModelError, Request, Said, TextDelta
from plait.node import Node

FULL = 0.7
"""The share of the context at which a summary is made."""
_KEPT = 0.25
_MIN_PIECE_BYTES = 1000


def cut(past: History, window: int) -> int:
    """How many stretches to summarise. The newest always stays, with as many more as fit in a quarter."""
    room, count = _KEPT * window, len(past.stretches)
    while count and (room := room - history.tokens(past.stretches[count - 1].entries)) >= 0:
        count -= 1
    return max(0, min(count, len(past.stretches) - 1))


async def complete(node: Node, endpoint: Endpoint, request: Request) -> str:
    async with aclosing(
        node.gateway.stream(endpoint, request, stall_seconds=node.config.stall_seconds)
    ) as events:
        return "".join([event.text async for event in events if isinstance(event, TextDelta)]).strip()


async def write(
    node: Node, endpoint: Endpoint, model: str, window: int, past: History, count: int, plan: list[PlanStep]
) -> SummaryPart:
    """What is summarised may not fit in the context either, so it is read piece by piece."""
    early = "\n\n".join(
        history.retell(e) for stretch in past.stretches[:count] for e in stretch.entries
    ).encode()
    summary, done, size = past.summary, 0, 2 * window
    while done < len(early):
        piece = early[done : done + size].decode(errors="ignore")
        so_far = f"The summary so far:\n{summary}\n\nThe conversation goes on:\n" if summary else ""
        try:
            summary = await complete(
                node, endpoint, Request(model, prompts.SUMMARISE, [Said(so_far + piece)])
            )
        except ModelError as error:
            size = min(size, len(early) - done) // 2
            if error.kind != "context" or size < _MIN_PIECE_BYTES:
                raise
            continue
        if not summary:
            raise ModelError("dropped", "The model gave an empty summary of the chat.")
        done += len(piece.encode())
    if plan:
        summary += "\n\nThe plan:\n" + "\n".join(f"- [{step.status}] {step.text}" for step in plan)
    kept = past.stretches[count]
    return SummaryPart(text=summary, message=kept.message, part=kept.part)
