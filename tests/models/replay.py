"""A server that sends exactly the bytes it is given, and ways to read what the gateway makes of them."""

import json

import pytest
from aiohttp import web

from plait.models.conversation import Call, Endpoint, ModelError, Request, Said, TextDelta, ToolSpec

TOOLS = [ToolSpec("read", "Reads a file.", {"type": "object", "properties": {"path": {"type": "string"}}})]


class Replay:
    @classmethod
    async def start(cls):
        replay = cls()
        replay.seen, replay.peers, replay._responses = [], set(), []
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", replay._answer)
        replay._runner = web.AppRunner(app)
        await replay._runner.setup()
        await web.TCPSite(replay._runner, "127.0.0.1", 0).start()
        replay.url = f"http://127.0.0.1:{replay._runner.addresses[0][1]}/v1"
        replay.openai = Endpoint("openai", replay.url, "secret-key")
        replay.anthropic = Endpoint("anthropic", replay.url, "secret-key")
        return replay

    async def close(self):
        await self._runner.cleanup()

    def send(self, body, status=200, content_type="text/event-stream", headers=None):
        self._responses.append(
            web.Response(body=body, status=status, content_type=content_type, headers=headers)
        )

    def send_json(self, body, status=200, headers=None):
        self.send(json.dumps(body).encode(), status, "application/json", headers)

    def hang_up(self):
        self._responses.append(None)

    async def _answer(self, http):
        await http.read()
        self.seen.append(http)
        self.peers.add(http.transport.get_extra_info("peername"))
        if (response := self._responses.pop(0)) is None:
            http.transport.close()
            return web.Response()
        return response


def sse(*payloads):
    return "".join(f"data: {p if isinstance(p, str) else json.dumps(p)}\n\n" for p in payloads).encode()


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def request(*history, **options):
    return Request("scripted", "Be brief.", list(history or [Said("Hi")]), **{"tools": TOOLS, **options})


async def ask(gateway, endpoint, *history, stall_seconds=60, **options):
    stream = gateway.stream(endpoint, request(*history, **options), stall_seconds=stall_seconds)
    return [event async for event in stream]


async def failure(gateway, endpoint, *history, **options):
    with pytest.raises(ModelError) as raised:
        await ask(gateway, endpoint, *history, **options)
    return raised.value


def joined(events, kind=TextDelta):
    pieces = [event.text for event in events if isinstance(event, kind)]
    assert all(pieces)
    return "".join(pieces)


def calls(events):
    return [event for event in events if isinstance(event, Call)]
