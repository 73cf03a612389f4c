from typing import Literal

from msgspec import Struct

Stage = Literal["installing", "downloading", "converting", "starting", "ready", "failed"]


class Progress(Struct, frozen=True):
    """How far the local model is from answering."""

    stage: Stage
    name: str
    # Bytes, while downloading.
    done: int = 0
    total: int = 0
    # When failed: the cause and what to do.
    message: str = ""
    # When ready. The address and the key change each time the model's server starts.
    url: str = ""
    key: str = ""
    context_window: int = 0
    tools: bool = False
