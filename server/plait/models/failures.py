"""What a server's complaint means, and what to tell the person."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Self

from plait.models.conversation import ModelError
from plait.models.sse import well_formed

_MAX_QUOTE = 400
# An error inside a stream has no HTTP status, only a type.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit)|credit balance|specified (workspace )?api usage limits"
    r"|spend(ing)?[_ ]limit"
)
_CONTEXT = re.compile(
    r"context[_ ](length|size|window|limit)|(prompt|input) (is )?too long|maximum (model|prompt) length"
    r"|input token count.*exceeds|exceeded model token limit|reduce the length of the messages"
)
_NO_TOOLS = re.compile(
    r"(not|n't) support (tool|function)|enable-auto-tool-choice|requires --jinja|unsupported param: tools"
    r"|(tools?|tool use|(tool|function) calling)\W* (is|are) not (supported|enabled)"
    r"|no endpoints found that support tool"
)
_IMAGES = re.compile(r"image|\bvision|multi-?modal|content.{0,20}(must|should) be a (valid )?string")
_NO_IMAGES = re.compile(r"support|unknown variant|not a multi-?modal|be a (valid )?string")
_BAD_KEY = re.compile(r"api key not valid|(invalid|incorrect|pass a valid) api[_ ]key")


class Complaint(Exception):
    """A failure in the server's own words, which may hold the key."""

    def __init__(self, status: int, text: str, code: str = "") -> None:
        super().__init__(status)
        self.status = status
        self.text = text
        self.retry_after: float | None = None
        self.words = f"{code} {text}".lower()

    @classmethod
    def from_response(cls, status: int, body: bytes, headers: Mapping[str, str]) -> Self:
        text = body.decode(errors="replace")
        try:
            error = json.loads(text)
        except (ValueError, RecursionError):
            error = "" if text.lstrip().startswith("<") else text
        # Some proxies send their errors as 200.
        mislabelled = status == 200 and isinstance(error, dict) and isinstance(error.get("error"), dict)
        complaint = cls.from_json(error, None if mislabelled else status)
        complaint.retry_after = _retry_after(headers)
        return complaint

    @classmethod
    def from_json(cls, error: Any, status: int | None = None) -> Self:
        if isinstance(error, list) and error:
            error = error[0]
        if isinstance(error, dict):
            error = error.get("error") or error
        if not isinstance(error, dict):
            return cls(status or 500, str(error))
        kind, code = str(error.get("type", "")), error.get("code")
        if status is None:
            status = code if isinstance(code, int) and 400 <= code < 600 else _STATUS_OF_TYPE.get(kind, 500)
        return cls(status, str(error.get("message") or error.get("detail") or error), f"{kind} {code}")

    @property
    def about_the_request(self) -> bool:
        """Whether a different body could help. llama.cpp reports its chat template's objections as 500."""
        return self.status in (400, 422, 500) and not _CONTEXT.search(self.words)

    @property
    def about_images(self) -> bool:
        return (self.about_the_request or self.status == 404) and bool(_IMAGES.search(self.words))

    @property
    def takes_no_images(self) -> bool:
        return self.about_images and bool(_NO_IMAGES.search(self.words))

    def explain(self, host: str, key: str, model: str | None) -> ModelError:
        status, words = self.status, self.words
        key = key.strip()
        said = " ".join((self.text.replace(key, "[key]") if key else self.text).split())
        said = f" It said: {well_formed(said[:_MAX_QUOTE])}" if said else ""
        if status == 402 or _NO_CREDIT.search(words):
            return ModelError("rejected", f"The account at {host} is out of credit. Check its billing.{said}")
        if status == 401 or _BAD_KEY.search(words):
            # Not quoted, since providers echo parts of the key.
            problem = "did not accept the API key" if key else "needs an API key"
            return ModelError("auth", f"{host} {problem}. Enter a valid key in the model settings.")
        if status == 403:
            return ModelError("auth", f"{host} refused access. Check what the API key may use.{said}")
        if status == 413 or (status != 429 and _CONTEXT.search(words)):
            return ModelError(
                "context",
                "The conversation is too long for this model. "
                f"Start a new chat, or choose a model with a larger context.{said}",
            )
        if _NO_TOOLS.search(words):
            return ModelError("no_tools", f"{model} cannot use tools. Choose a model that can.{said}")
        if status == 404 and model and "model" in words:
            return ModelError(
                "not_found", f"{host} has no model named {model}. Choose another in the model settings.{said}"
            )
        if status < 400 or status in (404, 405):
            problem = "redirects elsewhere" if 300 <= status < 400 else "serves no model API at this address"
            return ModelError(
                "not_found",
                f"{host} {problem}. Check the address in the model settings; it usually ends in /v1.{said}",
            )
        if status in (408, 409, 429) or status >= 500:
            problem = "is limiting requests" if status == 429 else "is overloaded or failing"
            return ModelError(
                "overloaded",
                f"{host} {problem}. Try again shortly, or use another model.{said}",
                self.retry_after,
            )
        return ModelError("rejected", f"{host} refused the request ({status}). Try another model.{said}")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date and date[0] <= 9999 else math.nan
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
