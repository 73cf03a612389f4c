"""What a request costs, and the most that it can."""

from decimal import Decimal
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from plait.models.conversation import Answered, Request
from plait.providers.shape import Model

BYTES_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1600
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


def cost(model: Model, input: int, output: int) -> Decimal | None:
    """None for a model that lacks a price."""
    if model.input_price is None or model.output_price is None:
        return None
    return (input * Decimal(str(model.input_price)) + output * Decimal(str(model.output_price))) / 1_000_000
