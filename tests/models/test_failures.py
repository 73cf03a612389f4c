"""Every failure has a kind that tells the caller what to do, and words that tell the person."""

import socket
import time
import traceback
from email.utils import formatdate

import pytest
from msgspec.structs import replace

from plait.models.conversation import Endpoint, ModelError, TextDelta
from tests.models.replay import calls, failure, request
from tests.support.scripted_model import Drop, EndEarly, Fail, Hold, Overflow, ToolCall


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("steps", "kind", "transient"),
    [
        ([Fail(429)], "overloaded", True),
        ([Fail(500)], "overloaded", True),
        (["Half ", Fail(529)], "overloaded", True),
        (["Half ", Fail(400, "stream_options")], "rejected", False),
        ([Fail(400)], "rejected", False),
        ([Fail(403)], "auth", False),
        ([Overflow()], "context", False),
        ([Drop()], "dropped", True),
        (["Half ", ToolCall("read", {}), Drop()], "dropped", True),
        (["Half ", ToolCall("read", {}), EndEarly()], "dropped", True),
    ],
)
async def test_a_failure_is_named_not_retried_and_starts_no_tool(
    gateway, model, endpoint, steps, kind, transient
):
    model.reply(*steps)
    events = []
    with pytest.raises(ModelError) as raised:
        async for event in gateway.stream(endpoint, request(), stall_seconds=60):
            events.append(event)
    assert (raised.value.kind, raised.value.transient) == (kind, transient)
    assert (calls(events), len(model.requests)) == ([], 1)


async def test_text_before_an_error_event_is_delivered(gateway, model, endpoint):
    model.reply("Half", Fail(529))
    stream = gateway.stream(endpoint, request(), stall_seconds=60)
    assert await anext(stream) == TextDelta("Half")
    with pytest.raises(ModelError):
        await anext(stream)


@pytest.mark.parametrize("before", [[], ["Half "]])
async def test_silence_is_a_stall(gateway, model, endpoint, before):
    model.reply(*before, Hold())
    assert (await failure(gateway, endpoint, stall_seconds=0.2)).kind == "stalled"
    await (await model.request(0)).closed()


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, error("You exceeded your current quota", code="insufficient_quota"), "rejected"),
        (400, error("Your credit balance is too low to access the API."), "rejected"),
        (429, error("Rate limit reached for long context length requests"), "overloaded"),
        (400, [error("API key not valid. Please pass a valid API key.", code=400)], "auth"),
        (404, error('model "scripted" not found, try pulling it first'), "not_found"),
        (404, {"detail": "Not Found"}, "not_found"),
        (400, error("library/gemma:latest does not support tools"), "no_tools"),
        (400, {"message": '"auto" tool choice requires --enable-auto-tool-choice to be set'}, "no_tools"),
        (500, error("tools param requires --jinja flag", code=500), "no_tools"),
        (404, error("No endpoints found that support tool use."), "no_tools"),
        (400, error("Too many tokens", code="context_length_exceeded"), "context"),
        (400, error("request is too big", type="exceed_context_size_error"), "context"),
        (400, {"message": "The prompt is longer than the maximum model length of 4096."}, "context"),
        (
            400,
            error("input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"),
            "context",
        ),
        (413, error("Request exceeds the maximum size"), "context"),
        (503, error("Loading model", type="unavailable_error"), "overloaded"),
        (200, error("Upstream is busy", code=429), "overloaded"),
    ],
)
async def test_servers_complaints_are_understood(gateway, replay, status, body, kind):
    replay.send_json(body, status)
    assert (await failure(gateway, replay.openai)).kind == kind


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "inf"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
async def test_retry_after_is_passed_on(gateway, replay, headers, seconds):
    for endpoint in (replay.openai, replay.anthropic):
        replay.send_json(error("Slow down"), 429, headers)
        assert (await failure(gateway, endpoint)).retry_after == seconds


async def test_retry_after_can_be_a_date(gateway, replay):
    replay.send_json(error("Later"), 503, {"retry-after": formatdate(time.time() + 3600, usegmt=True)})
    assert 3000 < (await failure(gateway, replay.openai)).retry_after <= 3600


async def test_the_key_is_in_no_message_traceback_or_repr(gateway, model, endpoint):
    wrong = replace(endpoint, key="sk-wrong")
    refused = await failure(gateway, wrong)
    assert refused.kind == "auth"
    assert wrong.key not in "".join(traceback.format_exception(refused)) + repr(wrong)
    model.reply(Fail(400, f"Bad request from {endpoint.key}"))
    quoted = "".join(traceback.format_exception(await failure(gateway, endpoint)))
    assert "Bad request from [key]" in quoted
    assert endpoint.key not in quoted


async def test_an_unknown_model_is_named(gateway, model, endpoint):
    model.models = []
    assert "has no model named scripted" in (await failure(gateway, endpoint)).message


async def test_a_server_that_is_not_running_is_unreachable(gateway, endpoint):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        refused = await failure(gateway, replace(endpoint, url=f"http://{host}/v1"))
    assert refused.kind == "unreachable"
    assert host in refused.message


async def test_https_to_a_plain_server_suggests_http(gateway, endpoint):
    refused = await failure(gateway, replace(endpoint, url=endpoint.url.replace("http:", "https:")))
    assert "use http://" in refused.message


@pytest.mark.parametrize(
    "shape",
    [
        "",
        "{host}/v1",
        "ftp://{host}",
        "http://[",
        "http://127..1",
        "http://127.0.0.1:99999",
        "http://me:secret@{host}/v1",
    ],
)
async def test_a_malformed_address_is_refused(gateway, model, shape):
    url = shape.format(host=model.anthropic_url.removeprefix("http://"))
    refused = await failure(gateway, Endpoint("openai", url, ""))
    assert refused.kind == "not_found"
    assert "secret" not in refused.message


async def test_a_mispasted_key_is_refused(gateway, model, endpoint):
    assert (await failure(gateway, replace(endpoint, key="test\n…key"))).kind == "auth"
    assert model.rejections == []


async def test_a_web_page_at_the_address_is_not_a_model(gateway, replay):
    for _ in range(2):
        replay.send(b"<!doctype html><title>Welcome</title>", content_type="text/html")
    assert "usually ends in /v1" in (await failure(gateway, replay.openai)).message
    with pytest.raises(ModelError, match="usually ends in /v1"):
        await gateway.list_models(replay.openai)


async def test_a_redirect_is_not_followed(gateway, replay):
    for endpoint in (replay.openai, replay.anthropic):
        replay.send(b"", 307, headers={"location": f"{replay.url}/elsewhere"})
        assert "redirects" in (await failure(gateway, endpoint)).message
    assert len(replay.seen) == 2
