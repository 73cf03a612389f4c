"""Adds what a request used to its answer's tokens, time and cost."""

from plait.chats.pages import Post
from plait.chats.shape import Usage
from plait.models import conversation
from plait.providers.shape import Model


def add(answer: Post, model: Model, used: conversation.Usage, seconds: float) -> None:
    total = answer.message.usage = answer.message.usage or Usage()
    total.input += used.input
    total.output += used.output
    total.seconds += seconds
    if model.input_price is not None and model.output_price is not None:
        cost = (used.input * model.input_price + used.output * model.output_price) / 1e6
        total.cost = (total.cost or 0) + cost
    answer.save()
