"""What a request costs, and the most that it can."""

from decimal import Decimal
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from plait.models.conversation import Answered, Request, Usage
from plait.providers.shape import Model

BYTES_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1600
STORING_FACTOR = Decimal("1.25")
"""Anthropic's surcharge on input that it writes to its cache."""
_CACHED_SHARE = Decimal("0.1")
# Some small models count an image as 30 times what the rest do.
_MOST_PER_IMAGE = 50_000
# What a provider's template and the adapters' own notes add.
_MOST_PER_ENTRY = 32
_MOST_PER_TOOL = 128
_MOST_PER_REQUEST = 1000


class InputSize(NamedTuple):
    estimate: int
    bound: int


def input_size(request: Request) -> InputSize:
    """No tokeniser makes more than one token of a byte, so the bound holds for any text."""
    images, entries = 0, []
    for entry in request.history:
        if not isinstance(entry, Answered) and entry.images:
            images += len(entry.images)
            entry = replace(entry, images=())
        entries.append(entry)
    size = len(msgspec.json.encode([request.system, request.tools, entries]))
    return InputSize(
        size // BYTES_PER_TOKEN + TOKENS_PER_IMAGE * images,
        size
        + _MOST_PER_IMAGE * images
        + _MOST_PER_TOOL * len(request.tools)
        + _MOST_PER_ENTRY * len(entries)
        + _MOST_PER_REQUEST,
    )


def cost(model: Model, used: Usage) -> Decimal | None:
    """None for a model that lacks a price."""
    if model.input_price is None or model.output_price is None:
        return None
    input_price, output_price = Decimal(str(model.input_price)), Decimal(str(model.output_price))
    cached_price = (
        input_price * _CACHED_SHARE if model.cached_price is None else Decimal(str(model.cached_price))
    )
    cached = min(max(used.cached, 0), used.input)
    stored = min(max(used.stored, 0), used.input - cached)
    fresh = used.input - cached - stored + stored * STORING_FACTOR
    return (
        fresh * input_price + cached * min(cached_price, input_price) + used.output * output_price
    ) / 1_000_000


def most_cost(model: Model, input: int, output: int) -> Decimal | None:
    return cost(model, Usage(input, output, stored=input if model.charges_for_caching else 0))
