"""Adds what a request used to its answer's tokens, time and cost."""

import math
import time

from plait.chats.pages import Post
from plait.chats.shape import OpenRequest, ReasoningPart, TextPart, Turn, Usage
from plait.models import conversation
from plait.providers.shape import Model
from plait.spending import amounts


def add(answer: Post, model: Model, used: conversation.Usage, seconds: float) -> None:
    cost = amounts.cost(model, used)
    add_to(answer, Usage(used.input, used.output, seconds, None if cost is None else float(cost)))


def open_request(turn: Turn, answer: Post, model: Model, input: int) -> None:
    count_cut_request(turn, answer)
    prices = [amounts.cost(model, used) for used in (conversation.Usage(input), conversation.Usage(0, 1))]
    first, each = (None if price is None else float(price) for price in prices)
    turn.request = OpenRequest(time.time(), input, first, each or 0, _written_bytes(answer))


def count_cut_request(turn: Turn, answer: Post) -> None:
    """Estimates as the ledger does, for a request that wrote something and never finished."""
    request, turn.request = turn.request, None
    if request and (written := _written_bytes(answer) - request.written_before) > 0:
        output = math.ceil(written / amounts.BYTES_PER_TOKEN)
        cost = None if request.input_cost is None else request.input_cost + output * request.token_cost
        add_to(answer, Usage(request.input, output, time.time() - request.at, cost))


def _written_bytes(answer: Post) -> int:
    parts = (pair for pair in answer.last_steps(0) if isinstance(pair[1], TextPart | ReasoningPart))
    return sum(len(answer.text_of(*pair).encode()) for pair in parts)


def total(*usages: Usage | None) -> Usage | None:
    if not (known := [usage for usage in usages if usage]):
        return None
    costs = [it.cost for it in known if it.cost is not None]
    tokens = sum(it.input for it in known), sum(it.output for it in known)
    return Usage(*tokens, sum(it.seconds for it in known), sum(costs) if costs else None)


def add_to(answer: Post, used: Usage | None) -> None:
    answer.message.usage = total(answer.message.usage, used)
    answer.save()
