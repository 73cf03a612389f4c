"""How each provider writes an answer on the wire. Every method gives the frames to send."""

import json
import secrets

from tests.support.model_requests import sign

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def frame(payload, name=None):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {json.dumps(payload, ensure_ascii=False)}\n\n".encode()


class OpenAIWriter:
    overflow = "This model's maximum context length is 128000 tokens. However, your messages are longer."

    def __init__(self, request):
        self._request = request
        self._id = f"chatcmpl-{secrets.token_hex(12)}"
        self._calls = 0

    @staticmethod
    def error(status, message):
        kind = ERROR_TYPES.get(status, "server_error")
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def _chunk(self, **fields):
        return frame(
            {"id": self._id, "object": "chat.completion.chunk", "model": self._request.model, **fields}
        )

    def _delta(self, delta, reason=None):
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": reason}])

    def start(self, input_tokens):
        return self._delta({"role": "assistant", "content": ""})

    def text(self, tokens):
        return (self._delta({"content": token}) for token in tokens)

    def think(self, tokens):
        return (self._delta({"reasoning_content": token}) for token in tokens)

    def call(self, name, pieces):
        index, self._calls = self._calls, self._calls + 1
        opening = {"index": index, "id": f"call_{secrets.token_hex(12)}", "type": "function"}
        yield self._delta({"tool_calls": [{**opening, "function": {"name": name, "arguments": ""}}]})
        for piece in pieces:
            yield self._delta({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})

    def fail(self, status, message):
        return frame(self.error(status, message))

    def finish(self, reason, input_tokens, output_tokens):
        usual = "tool_calls" if self._calls else "stop"
        frames = self._delta({}, {None: usual, "length": "length", "refusal": "content_filter"}[reason])
        if self._request.body.get("stream_options", {}).get("include_usage"):
            usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
            frames += self._chunk(choices=[], usage={**usage, "total_tokens": input_tokens + output_tokens})
        return frames + b"data: [DONE]\n\n"


class AnthropicWriter:
    overflow = "prompt is too long: 210000 tokens > 200000 maximum"

    def __init__(self, request):
        self._request = request
        self._index = -1
        self._open = None
        self._called = False

    @staticmethod
    def error(status, message):
        return {"type": "error", "error": {"type": ERROR_TYPES.get(status, "api_error"), "message": message}}

    def _event(self, kind, **fields):
        return frame({"type": kind, **fields}, kind)

    def _begin(self, kind, **fields):
        stop = self._stop()
        self._index, self._open = self._index + 1, kind
        return stop + self._event(
            "content_block_start", index=self._index, content_block={"type": kind, **fields}
        )

    def _delta(self, kind, **fields):
        return self._event("content_block_delta", index=self._index, delta={"type": kind, **fields})

    def _stop(self):
        was_open, self._open = self._open, None
        return self._event("content_block_stop", index=self._index) if was_open else b""

    def start(self, input_tokens):
        message = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "content": [],
        }
        message |= {"model": self._request.model, "usage": {"input_tokens": input_tokens, "output_tokens": 1}}
        return self._event("message_start", message=message) + self._event("ping")

    def text(self, tokens):
        for token in tokens:
            opening = b"" if self._open == "text" else self._begin("text", text="")
            yield opening + self._delta("text_delta", text=token)

    def think(self, tokens):
        yield self._begin("thinking", thinking="", signature="")
        for token in tokens:
            yield self._delta("thinking_delta", thinking=token)
        yield (
            self._delta("signature_delta", signature=sign(self._request.model, "".join(tokens)))
            + self._stop()
        )

    def call(self, name, pieces):
        self._called = True
        yield self._begin("tool_use", id=f"toolu_{secrets.token_hex(12)}", name=name, input={})
        for piece in pieces:
            yield self._delta("input_json_delta", partial_json=piece)

    def fail(self, status, message):
        return frame(self.error(status, message), "error")

    def finish(self, reason, input_tokens, output_tokens):
        usual = "tool_use" if self._called else "end_turn"
        delta = {"stop_reason": {None: usual, "length": "max_tokens", "refusal": "refusal"}[reason]}
        usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        return (
            self._stop()
            + self._event("message_delta", delta=delta, usage=usage)
            + self._event("message_stop")
        )
