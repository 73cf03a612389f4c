import asyncio
import gzip
import subprocess
import sys
from base64 import b64encode
from contextlib import aclosing

import pytest
from msgspec.structs import replace

from plait.models import connection
from plait.models.conversation import CallStarted, ListedModel, ModelError, TextDelta
from tests.models.replay import ask, calls, delta, failure, joined, request, sse
from tests.support.scripted_model import Finish, Hold, ToolCall

FINISHES = {"openai": sse(delta("stop"), "[DONE]"), "anthropic": sse({"type": "message_stop"})}


async def test_an_answer_streams_and_reports_its_usage(gateway, model, endpoint):
    model.reply("Привет, ", hold := Hold(), "世界 😀", Finish(input_tokens=321))
    stream = gateway.stream(endpoint, request(), stall_seconds=60)
    assert await anext(stream) == TextDelta("Привет, ")
    hold.release()
    rest = [event async for event in stream]
    assert (joined(rest), rest[-1].reason, rest[-1].usage.input) == ("世界 😀", "end", 321)
    assert (model.requests[0].system, model.requests[0].tools) == ("Be brief.", ["read"])


async def test_a_call_is_announced_early_and_closing_hangs_up(gateway, model, endpoint):
    model.reply(ToolCall("read", '{"path": '), Hold())
    stream = gateway.stream(endpoint, request(), stall_seconds=60)
    assert await anext(stream) == CallStarted("read")
    await stream.aclose()
    await model.requests[0].closed()


@pytest.mark.parametrize("before", [[], ["Half "]])
async def test_cancelling_hangs_up(gateway, model, endpoint, before):
    model.reply(*before, hold := Hold())
    asking = asyncio.create_task(ask(gateway, endpoint))
    await hold.reached()
    asking.cancel()
    await model.requests[0].closed()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert joined(await ask(gateway, endpoint)) == "You said: Hi"


@pytest.mark.parametrize("cut", ["", '{"path": "b'])
async def test_a_call_cut_off_by_the_length_limit_is_withheld(gateway, model, endpoint, cut):
    model.reply(ToolCall("read", {"path": "a"}), ToolCall("read", cut), Finish("length"))
    events = await ask(gateway, endpoint)
    assert ([call.arguments for call in calls(events)], events[-1].reason) == (['{"path": "a"}'], "length")


async def test_a_refused_answer_starts_no_tool(gateway, model, endpoint):
    model.reply(ToolCall("read", {}), Finish("refusal"))
    events = await ask(gateway, endpoint)
    assert (calls(events), events[-1].reason) == ([], "refusal")


async def test_forbidden_calls_are_dropped_and_the_tools_stay_in_the_prompt(gateway, model, endpoint):
    model.reply("Done", ToolCall("read", {}))
    text, finished = await ask(gateway, endpoint, allow_tools=False)
    assert (text, finished.reason) == (TextDelta("Done"), "end")
    assert model.requests[0].tools == ["read"]
    assert model.requests[0].body["tool_choice"] in ("none", {"type": "none"})


async def test_hundreds_of_streams_are_open_at_once(gateway, model, endpoint):
    hold = Hold()
    model.respond = lambda request: [hold, "Yes"]
    asking = asyncio.gather(*(ask(gateway, endpoint) for _ in range(250)))
    await model.request(249)
    hold.release()
    assert {joined(events) for events in await asking} == {"Yes"}


@pytest.mark.parametrize("dialect", FINISHES)
async def test_steps_share_a_connection(gateway, replay, dialect):
    for _ in range(2):
        replay.send(FINISHES[dialect])
        await ask(gateway, getattr(replay, dialect))
    assert len(replay.peers) == 1


@pytest.mark.parametrize("dialect", FINISHES)
async def test_a_kept_connection_that_the_server_closes_is_replaced_once(gateway, replay, dialect):
    endpoint = getattr(replay, dialect)
    replay.send(FINISHES[dialect])
    replay.hang_up()
    replay.send(FINISHES[dialect])
    for _ in range(2):
        assert (await ask(gateway, endpoint))[-1].reason == "end"
    replay.hang_up()
    replay.hang_up()
    assert (await failure(gateway, endpoint)).kind == "dropped"
    assert len(replay.seen) == 5


@pytest.mark.parametrize("key", ["", "own-key"])
@pytest.mark.parametrize("dialect", FINISHES)
async def test_nothing_comes_from_the_environment(gateway, replay, monkeypatch, dialect, key):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{dialect.upper()}_{name}", "ambient")
    monkeypatch.setenv(f"{dialect.upper()}_BASE_URL", f"{replay.url}/ambient")
    monkeypatch.setenv(f"{dialect.upper()}_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    monkeypatch.setenv("HTTP_PROXY", replay.url)
    replay.send(FINISHES[dialect])

    await ask(gateway, replace(getattr(replay, dialect), key=key))

    seen = replay.seen[0]
    assert seen.raw_path in ("/v1/chat/completions", "/v1/messages")
    assert "ambient" not in str(seen.headers)
    assert seen.headers.get("authorization") == (f"Bearer {key}" if key else None)


@pytest.mark.parametrize("exempt", [False, True])
async def test_the_systems_proxy_is_used_unless_the_host_is_exempt(gateway, replay, monkeypatch, exempt):
    monkeypatch.setattr(connection, "_LOOPBACK", ())
    monkeypatch.setenv("http_proxy", replay.url.removesuffix("/v1").replace("//", "//me:word@"))
    monkeypatch.setenv("no_proxy", "127.0.0.1" if exempt else "")
    replay.send(FINISHES["openai"])
    await ask(gateway, replay.openai)
    (seen,) = replay.seen
    assert seen.raw_path.startswith("http://") != exempt
    password = None if exempt else f"Basic {b64encode(b'me:word').decode()}"
    assert seen.headers.get("proxy-authorization") == password


async def test_flowing_text_waits_for_the_pace_and_comes_as_one_piece(gateway, model, openai, monkeypatch):
    monkeypatch.setattr(connection, "_EAGER_READS", 1)
    monkeypatch.setattr(connection, "_EAGER_SECONDS", -1)
    beat, is_waiting = asyncio.Event(), asyncio.Event()

    def pace():
        is_waiting.set()
        return asyncio.ensure_future(beat.wait())

    model.reply("One ", first := Hold(), "two ", "three", last := Hold())
    async with aclosing(gateway.stream(openai, request(), stall_seconds=60, pace=pace)) as stream:
        beat.set()
        assert await anext(stream) == TextDelta("One ")
        beat.clear()
        is_waiting.clear()
        following = asyncio.ensure_future(anext(stream))
        await is_waiting.wait()
        first.release()
        await last.reached()
        assert not following.done()
        beat.set()
        assert await following == TextDelta("two three")
        last.release()
        assert (await anext(stream)).reason == "end"


@pytest.mark.parametrize("headers", [{}, {"content-encoding": "gzip"}], ids=["plain", "compressed"])
async def test_a_flood_that_overfills_the_readers_buffer_arrives_whole(gateway, replay, headers):
    body = sse(*[delta(content="word " * 1000)] * 1000, delta("stop"), "[DONE]")
    replay.send(gzip.compress(body) if headers else body, headers=headers)
    assert joined(await ask(gateway, replay.openai)) == "word " * 1_000_000


async def test_every_page_of_models_is_listed(gateway, model, endpoint):
    model.models, model.context_window = [f"model-{number}" for number in range(45)], 8192
    assert await gateway.list_models(endpoint) == [ListedModel(name, 8192) for name in model.models]


async def test_listing_with_a_wrong_key_says_so(gateway, endpoint):
    with pytest.raises(ModelError, match="did not accept the API key"):
        await gateway.list_models(replace(endpoint, key="wrong"))


@pytest.mark.parametrize(
    ("body", "windows"),
    [
        ({"data": [{"id": "a", "context_length": 9}, {"id": "b", "context_window": 8}]}, [9, 8]),
        ([{"id": "a", "max_context_length": 7}], [7]),
        ({"data": [{"id": "a", "meta": {"n_ctx_train": 99, "n_ctx": 6}}]}, [6]),
        ({"data": [{"id": "a", "meta": {"n_ctx_train": 99}}]}, [None]),
        ({"data": [{"id": "a", "lifecycle": "retired"}]}, []),
        ({"object": "list", "data": None}, []),
    ],
)
async def test_context_sizes_are_read_where_servers_put_them(gateway, replay, body, windows):
    replay.send_json(body)
    assert [listed.context_window for listed in await gateway.list_models(replay.openai)] == windows


def test_the_http_client_is_imported_only_when_asked_for():
    script = """
import asyncio, sys
from plait.models.gateway import Gateway
assert "aiohttp" not in sys.modules
asyncio.run(Gateway().warm())
assert "aiohttp" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
