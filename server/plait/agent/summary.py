"""Makes room in the model's context by summarising the early part of a chat. The transcript stays whole."""

import time

from plait.agent import history, prompts
from plait.agent.claim import Claim
from plait.agent.history import History
from plait.chats import usage
from plait.chats.shape import Context, SummaryPart
from plait.models.conversation import (
    ModelError,
    Request,
    Result,
    Said,
    Usage,
)
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait.spending import meter
from plait.spending.reservations import Payer

FULL = 0.7
"""The share of the context at which a summary is made."""
_KEPT = 0.25
_MIN_PIECE_BYTES = 1000


def due(past: History, window: int, measured: Context | None, *, overflowed: bool) -> int:
    """How many stretches to summarise now. Those that fit in a quarter of the context stay, and the newest."""
    stretches, estimate = past.stretches, past.tokens
    used = max(estimate, measured.used + past.unanswered_tokens if measured else 0)
    if used < FULL * window or not stretches:
        return 0
    # The model's own count says how far off the estimate is.
    room, count = _KEPT * window * estimate / used, len(stretches)
    while count and (room := room - stretches[count - 1].tokens) >= 0:
        count -= 1
    newest = stretches[-1]
    # Results that fill the context by themselves cannot stay. A person's words always do.
    if not (isinstance(newest.entries[-1], Result) and newest.tokens >= FULL * window):
        count = min(count, len(stretches) - 1)
    # In a context that the prompt and the last summary nearly fill, every step would bring on another.
    is_worth_it = sum(stretch.tokens for stretch in stretches[:count]) >= history.estimate(past.summary)
    return count if is_worth_it or overflowed else 0


async def write(
    claim: Claim, payer: Payer, known: Catalog, model: Model, window: int, past: History, count: int
) -> None:
    """What is summarised may not fit in the context either, so it is read piece by piece."""
    began = time.monotonic()
    early = "\n\n".join(history.retell(e) for s in past.stretches[:count] for e in s.entries).encode()
    summary, done, size, spent = past.summary, 0, 2 * window, Usage()
    while done < len(early):
        piece = early[done : done + size].decode(errors="ignore")
        so_far = f"The summary so far:\n{summary}\n\nThe conversation goes on:\n" if summary else ""
        request = Request(model.name, prompts.SUMMARISE, [Said(so_far + piece)])
        try:
            summary, finished = await meter.complete(claim.node, known, model, request, payer, "summary")
        except ModelError as error:
            size = min(size, len(early) - done) // 2
            if error.kind != "context" or size < _MIN_PIECE_BYTES:
                raise
            continue
        if finished.reason == "refusal":
            raise ModelError("rejected", f"{model.name} declined to read this chat. Try another model.")
        if not summary:
            raise ModelError("dropped", "The model gave an empty summary of the chat.")
        done += len(piece.encode())
        spent += finished.usage
    async with claim.work() as (chat, _, answer):
        if plan := chat.head.plan:
            summary += "\n\nThe plan:\n" + "\n".join(f"- [{step.status}] {step.text}" for step in plan)
        last, left = past.stretches[count - 1], History(summary, past.stretches[count:])
        answer.add(SummaryPart(text=summary, message=last.message, part=last.part))
        usage.add(answer, model, spent, time.monotonic() - began)
        chat.head.context = Context(left.tokens - left.unanswered_tokens, model.context_window)
