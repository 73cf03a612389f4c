"""Whatever happened in a chat, the strict provider accepts the next request."""

import json
import random

import aiohttp
import pytest

from plait.models.conversation import (
    Answered,
    Call,
    Result,
    Said,
    Text,
    Thinking,
    ThinkingDelta,
    ThinkingSealed,
)
from tests.models.replay import ask, calls, joined
from tests.support.model_requests import sign
from tests.support.scripted_model import Fail, Think, ToolCall

LOOP = [Said("Read it"), Answered([Thinking("hm"), Call("call_1", "read", "{}")]), Result("call_1", "text")]


def signed(text):
    return Thinking(text, sign("scripted", text))


def random_history(dice):
    def text():
        return dice.choice(["", " \n", "Hello", "Привет 😀 "])

    def block():
        call_id = dice.choice(["call_0", "functions.read:0", "x" * 90, "", "toolu_1"])
        arguments = dice.choice(["", "{}", '{"path": "a"}', '{"path": ', "[1]", "null", '{"a": "\\ud83d"}'])
        call = Call(call_id, dice.choice(["read", "no such.tool"]), arguments)
        return dice.choice([Text(text()), Thinking(text()), signed(text()), call])

    history = [Said(text())]
    for _ in range(dice.randrange(8)):
        blocks = [block() for _ in range(dice.randrange(4))]
        results = [Result(b.id, text(), dice.random() < 0.3) for b in blocks if isinstance(b, Call)]
        history += [Answered(blocks), *results, *(Said(text()) for _ in range(dice.randrange(3)))]
    return [*history, Said(text())] if isinstance(history[-1], Answered) else history


async def test_untidy_histories_are_accepted_at_the_first_try(gateway, model, endpoint):
    model.respond = lambda request: []
    for seed in range(200):
        history = random_history(random.Random(seed))
        before = repr(history)
        await ask(gateway, endpoint, *history, **({"tools": []} if seed % 4 == 0 else {}))
        assert (model.rejections, repr(history)) == ([], before), seed


async def test_a_step_goes_back_as_it_came(gateway, model, endpoint):
    model.reply(
        Think("Look first. "), "Looking.", ToolCall("read", {"path": "я"}), ToolCall("read", '{"path')
    )
    events = await ask(gateway, endpoint, effort="low")
    signature = "".join(event.signature for event in events if isinstance(event, ThinkingSealed))
    good, bad = calls(events)
    assert bad.arguments == '{"path'
    step = Answered([Thinking(joined(events, ThinkingDelta), signature), Text(joined(events)), good, bad])
    results = [Result(good.id, "text"), Result(bad.id, "Not JSON", failed=True)]

    await ask(gateway, endpoint, Said("Hi"), step, *results, Said("And"), Said("so?"), effort="low")

    _, answer, first, second, said = model.requests[1].messages
    assert (answer.thinking, answer.text) == ("Look first. ", "Looking.")
    assert [call.arguments for call in answer.calls] == [{"path": "я"}, {"invalid_json": '{"path'}]
    assert (first.call_id, first.text, first.failed) == (good.id, "text", False)
    assert (second.call_id, second.text, second.failed) == (bad.id, "Not JSON", True)
    assert said.text == "And\n\nso?"
    assert model.rejections == []


async def test_the_prompt_only_grows_at_its_end(gateway, model, endpoint):
    step = [Answered([signed("hm"), Call("same:id", "read", "{")]), Result("same:id", "text")]
    for steps in (2, 3):
        await ask(gateway, endpoint, Said("Hi"), *step * steps)
    earlier, later = (
        json.loads(json.dumps(seen.body).replace(', "cache_control": {"type": "ephemeral"}', ""))
        for seen in model.requests
    )
    assert {**later, "messages": later["messages"][:-2]} == earlier


async def test_the_cache_is_marked_at_the_prompt_and_the_last_two_requests(gateway, model, anthropic):
    await ask(gateway, anthropic, *LOOP, Answered([Text("Done")]), Said("More"))
    body = model.requests[0].body
    assert "cache_control" in body["system"][-1]
    assert [i for i, m in enumerate(body["messages"]) if "cache_control" in m["content"][-1]] == [2, 4]


async def test_without_tools_past_calls_are_retold_as_text(gateway, model, endpoint):
    await ask(gateway, endpoint, *LOOP, tools=[])
    assert [(m.role, m.text) for m in model.requests[0].messages[1:]] == [
        ("assistant", "[Called read with {}]"),
        ("user", "[Tool result]\ntext"),
    ]


async def test_redacted_thinking_goes_back(gateway, model, anthropic):
    await ask(gateway, anthropic, Said("Hi"), Answered([Thinking("", redacted="x"), Text("Yes")]), Said("So"))
    assert model.requests[0].body["messages"][1]["content"][0] == {"type": "redacted_thinking", "data": "x"}


async def test_void_signatures_are_left_out_and_later_ones_kept(gateway, model, anthropic):
    history = [Said("Hi"), Answered([Thinking("old", "void"), Text("Yes")]), Said("So")]
    await ask(gateway, anthropic, *history)
    await ask(gateway, anthropic, *history, Answered([signed("new"), Text("Yes")]), Said("So"))
    assert len(model.rejections) == 1
    assert [m.thinking for m in model.requests[1].messages if m.role == "assistant"] == ["", "new"]


def answer_of(body):
    return next(message for message in body["messages"] if message["role"] == "assistant")


ADAPTATIONS = [
    (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'.",
        lambda body: body.get("max_completion_tokens") == 50 and "max_tokens" not in body,
    ),
    ("Unrecognized request argument supplied: reasoning_effort", lambda body: "reasoning_effort" not in body),
    ('"llama3" does not support thinking', lambda body: "reasoning_effort" not in body),
    (
        "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.",
        lambda body: body["reasoning_effort"] == "none",
    ),
    ("stream_options: Extra inputs are not permitted", lambda body: "stream_options" not in body),
    (
        "The `reasoning_content` in the thinking mode must be passed back to the API.",
        lambda body: all(m.get("reasoning_content") for m in body["messages"] if m["role"] == "assistant"),
    ),
    ("property 'reasoning_content' is unsupported", lambda body: "reasoning_content" not in answer_of(body)),
    (
        "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.",
        lambda body: len(call_id := answer_of(body)["tool_calls"][0]["id"]) == 9 and call_id.isalnum(),
    ),
    ("Unexpected role 'user' after role 'tool'", lambda body: body["messages"][4]["role"] == "assistant"),
    ("System role not supported", lambda body: body["messages"][0]["content"] == "Be brief.\n\nRead it"),
    (
        "Function call is missing a thought_signature in functionCall parts.",
        lambda body: "extra_content" in answer_of(body)["tool_calls"][0],
    ),
]


@pytest.mark.parametrize(("complaint", "acceptable"), ADAPTATIONS)
async def test_a_form_that_a_server_refuses_is_changed_for_good(
    gateway, model, openai, complaint, acceptable
):
    model.respond = lambda request: ["Fine"] if acceptable(request.body) else [Fail(400, complaint)]
    history = [*LOOP, Said("Stop"), Answered([Text("Stopped")]), Said("Go on")]
    for _ in range(2):
        assert joined(await ask(gateway, openai, *history, effort="low", max_tokens=50)) == "Fine"
    assert len(model.requests) == 3


async def test_a_signature_goes_back_on_its_call(gateway, model, openai):
    await ask(
        gateway, openai, Said("Hi"), Answered([Thinking("", "s"), Call("1", "read", "")]), Result("1", "a")
    )
    call = answer_of(model.requests[0].body)["tool_calls"][0]
    assert call["extra_content"] == {"google": {"thought_signature": "s"}}


async def test_effort_asks_for_adaptive_thinking(gateway, model, anthropic):
    await ask(gateway, anthropic, effort="medium")
    await ask(gateway, anthropic)
    asked, plain = (seen.body for seen in model.requests)
    assert (asked["thinking"]["type"], asked["output_config"]) == ("adaptive", {"effort": "medium"})
    assert not plain.keys() & {"thinking", "output_config"}


async def test_arguments_are_asked_for_as_they_are_written_unless_that_is_refused(gateway, model, anthropic):
    model.reply(Fail(400, "tools.0.custom.eager_input_streaming: Extra inputs are not permitted"))
    await ask(gateway, anthropic)
    assert [seen.body["tools"][0].get("eager_input_streaming") for seen in model.requests] == [True, None]


async def test_an_older_model_gets_a_budget_where_it_may_think(gateway, model, anthropic):
    model.reply(Fail(400, "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens"))
    model.reply(Fail(400, "adaptive thinking is not supported on this model"))
    signed_loop = [Said("Hi"), Answered([signed("hm"), Call("1", "read", "")]), Result("1", "a")]

    async def budget(*history, **options):
        await ask(gateway, anthropic, *history, effort="high", **options)
        return model.requests[-1].body.get("thinking", {}).get("budget_tokens")

    assert await budget() == 4096
    assert await budget(*signed_loop, *LOOP[1:]) == 4096
    assert await budget(*LOOP) is None
    assert await budget(*LOOP, Answered([Text("Done")]), Said("More")) == 4096
    assert await budget(max_tokens=500) is None
    model.reply(Fail(400, "This model does not support thinking."))
    assert await budget() is None
    assert model.rejections == []


USER = {"role": "user", "content": "Hi"}
CALL = {"id": "1", "type": "function", "function": {"name": "read", "arguments": "{}"}}
USE = {"type": "tool_use", "id": "a:1", "name": "read", "input": {}}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a:1", "content": "a"}]}
ALTERED = [
    {"type": "thinking", "thinking": "b", "signature": sign("scripted", "a")},
    {"type": "text", "text": "a"},
]


@pytest.mark.parametrize(
    ("path", "messages", "reason"),
    [
        ("chat/completions", [USER, {"role": "assistant", "tool_calls": [CALL]}, USER], "no result"),
        ("chat/completions", [USER, {"role": "tool", "tool_call_id": "1", "content": "a"}], "no preceding"),
        ("chat/completions", [USER, {"role": "assistant", "content": ""}, USER], "empty"),
        ("messages", [{"role": "user", "content": " "}], "non-whitespace"),
        ("messages", [USER, {"role": "assistant", "content": [USE]}, RESULT], "tool_use.id"),
        ("messages", [USER, {"role": "assistant", "content": [{**USE, "id": "1"}]}, USER], "no result"),
        ("messages", [USER, {"role": "assistant", "content": ALTERED}, USER], "signature"),
    ],
)
async def test_the_scripted_provider_refuses_malformed_histories(model, path, messages, reason):
    body = {"model": "scripted", "max_tokens": 9, "stream": True, "messages": messages}
    headers = {"authorization": f"Bearer {model.key}", "anthropic-version": "2023-06-01"}
    async with aiohttp.request("POST", f"{model.openai_url}/{path}", json=body, headers=headers) as response:
        assert response.status == 400
        assert reason in (await response.json())["error"]["message"]
    assert (len(model.rejections), model.requests) == (1, [])
