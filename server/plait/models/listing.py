"""Reads a page of a server's list of models."""

import msgspec

from plait.models.conversation import ListedModel


class _Meta(msgspec.Struct):
    # `n_ctx_train`, beside it, is what the weights allow and not what llama.cpp was started with.
    n_ctx: int | None = None


class _Model(msgspec.Struct):
    id: str
    lifecycle: object = None
    max_input_tokens: int | None = None  # Anthropic
    max_model_len: int | None = None  # vLLM, SGLang
    context_length: int | None = None  # OpenRouter, Together
    context_window: int | None = None  # Groq
    max_context_length: int | None = None  # Mistral
    meta: _Meta | None = None  # llama.cpp

    def window(self) -> int | None:
        return (
            self.max_input_tokens
            or self.max_model_len
            or self.context_length
            or self.context_window
            or self.max_context_length
            or (self.meta.n_ctx if self.meta else None)
            or None
        )


class _Page(msgspec.Struct):
    # Null from an Ollama that has no models.
    data: list[_Model] | None
    has_more: bool | None = None


_PAGE: msgspec.json.Decoder[_Page | list[_Model]] = msgspec.json.Decoder(_Page | list[_Model], strict=False)


def read_page(body: bytes) -> tuple[list[ListedModel], str | None]:
    """The usable models, and the id after which the next page starts. Raises `ValueError` if no list."""
    page = _PAGE.decode(body)
    if isinstance(page, list):
        page = _Page(page)
    models = page.data or []
    usable = [ListedModel(model.id, model.window()) for model in models if model.lifecycle != "retired"]
    return usable, models[-1].id if page.has_more and models else None
