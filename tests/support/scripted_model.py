"""A model provider on loopback that speaks both dialects and answers as a test tells it to.

    model = await ScriptedModel.start()
    model.reply("Let me look. ", ToolCall("read_file", {"path": "notes.md"}))
    model.reply("It says ", hold := Hold(), "hello.")

By hand: python -m tests.support.scripted_model --port 8900 --tokens-per-second 50
"""

import argparse
import asyncio
import contextlib
import json
import re
import time
from collections import deque
from functools import partial
from itertools import islice

from aiohttp import web

from tests.support.model_dialects import AnthropicWriter, OpenAIWriter
from tests.support.model_requests import Rejection, read_request
from tests.support.model_steps import Drop, EndEarly, Fail, Finish, Hold, Overflow, Pace, Think, ToolCall

__all__ = [
    "Drop",
    "EndEarly",
    "Fail",
    "Finish",
    "Hold",
    "Overflow",
    "Pace",
    "ScriptedModel",
    "Think",
    "ToolCall",
]

WRITERS = {"openai": OpenAIWriter, "anthropic": AnthropicWriter}
SAMPLE = r"""## Compound interest

A deposit $P$ at a yearly rate $r$ grows, after $n$ years, to

$$
A = P\,(1 + r)^n
$$

| Years | At 3% | At 7% |
|---:|---:|---:|
| 10 | 1,344 | 1,967 |
| 20 | 1,806 | 3,870 |

The table starts from **1,000** and comes from `grown`:

```python
def grown(deposit: float, rate: float, years: int) -> float:
    return deposit * (1 + rate) ** years
```

```mermaid
flowchart LR
    Deposit --> Balance
    Balance -->|each year| Interest
    Interest --> Balance
```

- Time matters more than the size of the deposit.
- Money doubles in about *72 / rate* years.
"""


def echo(request):
    said = [message.text for message in request.messages if message.role == "user"]
    return [f"You said: {said[-1]}"]


def words(text):
    return re.findall(r"\S+\s*|\s+", text)


class ScriptedModel:
    """A refused request is noted in `rejections`; it takes no reply and is not in `requests`."""

    def __init__(self, key):
        self.key = key
        self._answering = set()
        self._arrived = asyncio.Condition()
        self.reset()

    @classmethod
    async def start(cls, key="test-key", port=0):
        """With an empty key, any request is let in."""
        model = cls(key)
        app = web.Application(client_max_size=64 * 1024 * 1024)
        app.router.add_post("/v1/chat/completions", partial(model._complete, "openai"))
        app.router.add_post("/v1/messages", partial(model._complete, "anthropic"))
        app.router.add_get("/v1/models", model._list)
        model._runner = web.AppRunner(app, handler_cancellation=True, access_log=None)
        await model._runner.setup()
        await web.TCPSite(model._runner, "127.0.0.1", port, backlog=2048).start()
        model.anthropic_url = f"http://127.0.0.1:{model._runner.addresses[0][1]}"
        model.openai_url = f"{model.anthropic_url}/v1"
        return model

    async def close(self):
        self._end_answers()
        await self._runner.cleanup()

    def reset(self):
        self._end_answers()
        self._replies = deque()
        self.models = ["scripted", "scripted-small", "scripted-fallback"]
        self.text_only = ["scripted-small"]
        self.context_window = None
        self.respond = echo
        self.title = "Generated title"
        self.requests = []
        self.title_requests = []
        self.rejections = []

    def reply(self, *steps):
        """Queues the answer to one request. With none queued, `respond(request)` gives the steps."""
        self._replies.append(steps)

    async def request(self, number):
        """Waits for a request, counting from 0."""
        async with self._arrived:
            await self._arrived.wait_for(lambda: len(self.requests) > number)
        return self.requests[number]

    def _end_answers(self):
        for task in self._answering:
            task.cancel()

    def _check_key(self, dialect, http):
        given = {http.headers.get("authorization", "").removeprefix("Bearer ")}
        if dialect == "anthropic":
            given.add(http.headers.get("x-api-key"))
            if "anthropic-version" not in http.headers:
                raise Rejection("anthropic-version: header is required")
        if self.key and self.key not in given:
            raise Rejection(f"Incorrect API key provided: {http.headers.get('authorization')}", 401)

    def _reject(self, dialect, rejection):
        self.rejections.append(str(rejection))
        return web.json_response(
            WRITERS[dialect].error(rejection.status, str(rejection)), status=rejection.status
        )

    async def _list(self, http):
        dialect = "anthropic" if "anthropic-version" in http.headers else "openai"
        try:
            self._check_key(dialect, http)
        except Rejection as rejection:
            return self._reject(dialect, rejection)
        if dialect == "openai":
            data = [
                {"id": name, "object": "model", "max_model_len": self.context_window} for name in self.models
            ]
            return web.json_response({"object": "list", "data": data})
        first = self.models.index(http.query["after_id"]) + 1 if "after_id" in http.query else 0
        page = self.models[first : first + int(http.query.get("limit", 20))]
        data = [{"id": name, "type": "model", "max_input_tokens": self.context_window} for name in page]
        more = first + len(page) < len(self.models)
        return web.json_response({"data": data, "has_more": more, "last_id": page[-1] if page else None})

    async def _complete(self, dialect, http):
        raw = await http.read()
        received_at = time.monotonic()
        try:
            self._check_key(dialect, http)
            request = read_request(dialect, json.loads(raw))
            if request.model not in self.models:
                raise Rejection(f"The model `{request.model}` does not exist.", 404)
            if request.images and request.model in self.text_only:
                raise Rejection("this model does not support image input")
        except Rejection as rejection:
            return self._reject(dialect, rejection)
        request.received_at = received_at
        task = asyncio.current_task()
        self._answering.add(task)
        try:
            if "Write a title" in request.system:
                self.title_requests.append(request)
                steps = self.title if isinstance(self.title, list) else [self.title]
            else:
                self.requests.append(request)
                steps = self._replies.popleft() if self._replies else self.respond(request)
                async with self._arrived:
                    self._arrived.notify_all()
            playback = Playback(http, WRITERS[dialect](request), input_tokens=len(raw) // 4)
            with contextlib.suppress(ConnectionError):
                await playback.play(steps)
            return playback.response
        finally:
            self._answering.discard(task)
            request.ended.set()


class Playback:
    """Sends one answer. Headers wait for the first token, so that a failure before it is an HTTP status."""

    def __init__(self, http, writer, input_tokens):
        self.response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        self._http = http
        self._writer = writer
        self._input_tokens = input_tokens
        self._characters = 0
        self._pace = 0

    async def play(self, steps):
        writer, finish = self._writer, Finish()
        for step in steps:
            match step:
                case str():
                    await self._tokens(writer.text(words(step)), step)
                case Think(text):
                    await self._tokens(writer.think(words(text)), text)
                case ToolCall(name, arguments):
                    text = (
                        arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
                    )
                    size = max(7, len(text) // 200)
                    pieces = [text[start : start + size] for start in range(0, len(text), size)]
                    frames = writer.call(name, pieces)
                    if step.hold:
                        sent = -(-(text.index(step.after) + len(step.after)) // size)
                        await self._tokens(islice(frames, 1 + sent), "")
                        await step.hold.pause()
                    await self._tokens(frames, text)
                case Hold():
                    await step.pause()
                case Pace(seconds):
                    self._pace = seconds
                case Drop():
                    await self._send(b"")
                    return self._http.transport.close()
                case EndEarly():
                    return await self._send(b"")
                case Fail():
                    return await self._fail(step)
                case Overflow():
                    return await self._fail(Fail(400, writer.overflow))
                case Finish():
                    finish = step
                    break
                case _:
                    raise TypeError(f"Not a step: {step!r}")
        input_tokens = finish.input_tokens or self._input_tokens
        return await self._send(writer.finish(finish.reason, input_tokens, self._characters // 4 + 1))

    async def _tokens(self, frames, text):
        self._characters += len(text)
        for frame in frames:
            # Even unpaced, yield: tests share this event loop.
            await asyncio.sleep(self._pace)
            await self._send(frame)

    async def _send(self, frame):
        if not self.response.prepared:
            await self.response.prepare(self._http)
            frame = self._writer.start(self._input_tokens) + frame
        if frame:
            await self.response.write(frame)

    async def _fail(self, failure):
        message = failure.message or "The server could not answer."
        if self.response.prepared:
            await self._send(self._writer.fail(failure.status, message))
            return
        headers = {} if failure.retry_after is None else {"retry-after": f"{failure.retry_after:g}"}
        error = self._writer.error(failure.status, message)
        self.response = web.json_response(error, status=failure.status, headers=headers)


async def serve(port, key, tokens_per_second):
    model = await ScriptedModel.start(key, port)

    def respond(request):
        # Nobody reads the records here, and a benchmark would pile them up.
        model.requests.clear()
        model.title_requests.clear()
        return [Pace(1 / tokens_per_second if tokens_per_second else 0), SAMPLE]

    model.respond = respond
    print(f"PLAIT_MODEL_URL={model.openai_url} PLAIT_MODEL=scripted", flush=True)
    try:
        await asyncio.Event().wait()
    finally:
        await model.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Answer every request with a Markdown sample.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--key", default="", help="the API key to require (default: none)")
    parser.add_argument("--tokens-per-second", type=float, default=50, help="0 is as fast as possible")
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(**vars(parser.parse_args())))
