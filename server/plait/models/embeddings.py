"""The answer of an OpenAI-compatible `/embeddings`."""

import msgspec
from msgspec import Struct

from plait.models.conversation import Usage


class _Embedding(Struct):
    embedding: list[float]
    index: int = 0


class _Usage(Struct):
    prompt_tokens: int | None = None


class _Answer(Struct):
    data: list[_Embedding]
    usage: _Usage | None = None


def read_embeddings(body: bytes, count: int) -> tuple[list[list[float]], Usage]:
    """Raises `ValueError` unless it holds so many vectors."""
    answer = msgspec.json.decode(body, type=_Answer)
    vectors = [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]
    if len(vectors) != count or not all(vectors):
        raise ValueError
    return vectors, Usage((answer.usage and answer.usage.prompt_tokens) or 0)
