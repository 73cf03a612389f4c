"""Why something was refused, in a form that every interface can pass on."""

from typing import Literal

import msgspec

Code = Literal[
    "invalid", "signed_out", "forbidden", "not_found", "conflict", "too_large", "too_fast", "unavailable"
]


class Problem(msgspec.Struct, frozen=True):
    code: Code
    message: str
    retry: bool
    """Whether the same request can succeed later, unchanged."""


class Refusal(Exception):
    def __init__(self, code: Code, message: str, retry: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retry = retry

    @property
    def problem(self) -> Problem:
        return Problem(self.code, self.message, self.retry)


def not_found() -> Refusal:
    """One answer for the missing and the hidden, so that a refusal reveals nothing."""
    return Refusal("not_found", "This does not exist, or you do not have access to it.")


def unavailable() -> Refusal:
    return Refusal("unavailable", "The server cannot save right now. Try again shortly.", retry=True)
