"""A typed view of a root map whose values are JSON text.

JSON text replaces a record whole, keeps integers as integers and cannot nest in Yjs.
"""

from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from pycrdt import Doc, Map

T = TypeVar("T")


@cache
def _decoder(type_: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(type_)


class Records(Generic[T]):
    def __init__(self, doc: Doc[Any], name: str, type_: Any) -> None:
        self._map: Map[str] = doc.get(name, type=Map)
        self._decoder: msgspec.json.Decoder[T] = _decoder(type_)

    def get(self, key: object) -> T | None:
        text = self._text(key)
        return None if text is None else self._decoder.decode(text)

    def _text(self, key: object) -> str | None:
        """`Map.get` looks for the key three times."""
        try:
            return self._map[str(key)]
        except KeyError:
            return None

    def __getitem__(self, key: object) -> T:
        return self._decoder.decode(self._map[str(key)])

    def __setitem__(self, key: object, value: T) -> None:
        text = msgspec.json.encode(value).decode()
        if self._text(key) != text:
            self._map[str(key)] = text

    def discard(self, key: object) -> None:
        if str(key) in self._map:
            del self._map[str(key)]

    def all(self) -> dict[str, T]:
        return {key: self._decoder.decode(text) for key, text in (self._map.to_py() or {}).items()}

    def __len__(self) -> int:
        return len(self._map)
