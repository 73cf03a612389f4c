"""What the `site` document holds, which everyone signed in may read. Every map value is JSON text.

models    model id -> Model
choices   "choices" -> Choices
local     "local" -> LocalStatus, while the built-in model is in use
retention "retention" -> Retention
"""

from typing import Literal

from msgspec import Struct


class Model(Struct):
    provider: str
    """The provider's id. A model's id is "{provider}/{name}"."""
    provider_name: str
    name: str
    context_window: int
    input_price: float | None = None
    """Per million tokens."""
    output_price: float | None = None
    tools: bool = True
    cached_price: float | None = None
    """For input that the provider had cached. None is a tenth of the input price."""
    charges_for_caching: bool = False


class Choices(Struct):
    default: str | None = None
    fallback: str | None = None
    light: str | None = None
    """Writes titles, and takes easy questions under Auto."""


class Retention(Struct):
    """In days; 0 is for ever."""

    trash: int
    versions: int


class LocalStatus(Struct):
    stage: Literal["installing", "downloading", "converting", "starting", "ready", "failed"]
    name: str
    done: int
    total: int
    message: str
