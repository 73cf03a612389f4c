"""Puts a secret's name wherever its value stands in a text."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from plait.models.conversation import Answered, Call, Entry, Request

MIN_CHARACTERS = 8
"""Anything shorter would be found in ordinary text."""
_MIN_LINE_CHARACTERS = 20


def _spellings(value: str) -> set[str]:
    """A value as it is, as requests and responses carry it, and line by line."""
    lines = [line.strip() for line in value.splitlines()]
    return {
        value,
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        quote(value, safe=""),
        quote_plus(value),
        base64.b64encode(value.encode()).decode().rstrip("="),
        *(line for line in lines if len(line) >= _MIN_LINE_CHARACTERS),
    }


class Mask:
    def __init__(self, secrets: Iterable[tuple[str, str]]) -> None:
        """Takes pairs of name and value."""
        self._secrets = list(secrets)
        self._labels = {
            spelling: f"[secret {name}]"
            for name, value in self._secrets
            if len(value) >= MIN_CHARACTERS
            for spelling in _spellings(value)
        }

    def including(self, values: Mapping[str, str]) -> "Mask":
        return Mask([*values.items(), *self._secrets]) if values else self

    def __call__(self, text: str) -> str:
        return self._until(text, len(text))[0]

    def split(self, text: str) -> tuple[str, str]:
        """Masks the text that has arrived so far, and returns apart an end that may be the start of a secret."""
        end = len(text)
        for spelling in self._labels:
            at = text.find(spelling[0], max(0, len(text) - len(spelling) + 1), end)
            while at >= 0 and not spelling.startswith(text[at:]):
                at = text.find(spelling[0], at + 1, end)
            end = end if at < 0 else at
        return self._until(text, end)

    def _until(self, text: str, end: int) -> tuple[str, str]:
        pieces, done = [], 0
        if present := [spelling for spelling in self._labels if spelling in text]:
            for match in re.finditer("|".join(map(re.escape, sorted(present, key=len, reverse=True))), text):
                if match.start() >= end:
                    break
                pieces += [text[done : match.start()], self._labels[match[0]]]
                done = match.end()
        return "".join([*pieces, text[done:end]]), text[max(done, end) :]

    def request(self, request: Request) -> Request:
        # One search of the whole is much quicker than one of each entry, and seldom finds anything.
        whole = "\0".join(text for entry in request.history for text in _texts(entry)) if self._labels else ""
        if not any(spelling in whole for spelling in self._labels):
            return request
        return replace(request, history=[self._entry(entry) for entry in request.history])

    def _entry(self, entry: Entry) -> Entry:
        if not isinstance(entry, Answered):
            return replace(entry, text=self(entry.text))
        return Answered(
            [
                replace(block, arguments=self(block.arguments))
                if isinstance(block, Call)
                else replace(block, text=self(block.text))
                for block in entry.blocks
            ]
        )


def _texts(entry: Entry) -> list[str]:
    if isinstance(entry, Answered):
        return [block.arguments if isinstance(block, Call) else block.text for block in entry.blocks]
    return [entry.text]
