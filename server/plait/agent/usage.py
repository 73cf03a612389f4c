"""Adds what a request used to its answer's tokens, time and cost."""

from plait.chats.pages import Post
from plait.chats.shape import Usage
from plait.models import conversation
from plait.providers.shape import Model
from plait.spending import amounts


def add(answer: Post, model: Model, used: conversation.Usage, seconds: float) -> None:
    total = answer.message.usage = answer.message.usage or Usage()
    total.input += used.input
    total.output += used.output
    total.seconds += seconds
    if (cost := amounts.cost(model, used.input, used.output)) is not None:
        total.cost = (total.cost or 0) + float(cost)
    answer.save()
