"""The ways in which servers' streams differ from the documented one."""

import json

import pytest

from plait.models.conversation import (
    Call,
    CallDelta,
    CallStarted,
    Finished,
    ModelError,
    TextDelta,
    ThinkingDelta,
    ThinkingSealed,
    Usage,
)
from plait.models.sse import MAX_EVENT_BYTES, EventSplitter
from plait.models.think_tags import ThinkTags
from tests.models.replay import ask, calls, delta, failure, joined, sse

STOP = delta("stop")
END_TURN = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}


@pytest.fixture
def read(gateway, replay):
    async def read(*payloads, dialect="openai"):
        replay.send(sse(*payloads))
        return await ask(gateway, getattr(replay, dialect))

    return read


def piece(name=None, arguments=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def block(index, kind, *deltas, **fields):
    return [
        {"type": "content_block_start", "index": index, "content_block": {"type": kind, **fields}},
        *({"type": "content_block_delta", "index": index, "delta": added} for added in deltas),
        {"type": "content_block_stop", "index": index},
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning": "hm"},
        {"reasoning_content": "hm"},
        {"reasoning": "hm", "reasoning_content": "hm"},
        {"content": [{"type": "thinking", "thinking": "hm"}]},
        {"content": "<think>hm</think>"},
    ],
)
async def test_reasoning_is_read_once_under_any_name(read, fields):
    events = await read(delta(**fields), delta(content="Yes"), STOP)
    assert events == [ThinkingDelta("hm"), TextDelta("Yes"), Finished("end", Usage())]


@pytest.mark.parametrize(
    ("written", "thinking", "text"),
    [
        ("\n<think>a < b </t</think>\n\nSo <think> stays", "a < b </t", "So <think> stays"),
        ("Use <think>x</think>", "", "Use <think>x</think>"),
        (" <thin ice", "", " <thin ice"),
        ("<th", "", "<th"),
        ("<think>cut off </thi", "cut off </thi", ""),
    ],
)
def test_think_tags_are_read_wherever_the_text_is_cut(written, thinking, text):
    for pieces in [list(written), *([written[:cut], written[cut:]] for cut in range(len(written)))]:
        tags = ThinkTags()
        events = [event for part in pieces for event in tags.feed(part)] + tags.end()
        assert (joined(events, ThinkingDelta), joined(events)) == (thinking, text)


async def test_surrogate_halves_in_separate_chunks_are_joined(read):
    events = await read(
        delta(reasoning="\ud83e"),
        delta(reasoning="\udd14"),
        delta(content="a\ud83d"),
        delta(content="\ude00b\ude00"),
        piece("read", '{"path": "\ud83d', index=0, id="a"),
        piece(None, '\ude00"}', index=0),
        STOP,
    )
    assert (joined(events, ThinkingDelta), joined(events)) == ("🤔", "a😀b\ufffd")
    assert calls(events) == [Call("a", "read", '{"path": "😀"}')]
    halves = [{"type": "text_delta", "text": half} for half in ("\ud83d", "\ude00")]
    assert joined(await read(*block(0, "text", *halves), END_TURN, dialect="anthropic")) == "😀"


A, B = '{"path":"a"}', '{"path":"b"}'
PARALLEL = {
    "interleaved": [
        piece("read", A[:4], index=0, id="1"),
        piece("read", B[:4], index=1, id="2"),
        piece(None, A[4:], index=0),
        piece(None, B[4:], index=1),
    ],
    "all at index 0": [piece("read", A, index=0, id="1"), piece("read", B, index=0, id="2")],
    "no indexes": [piece("read", A[:4], id="1"), piece(None, A[4:]), piece("read", B, id="2")],
    "no ids": [piece("read", A, index=0), piece("read", B, index=1, id="")],
    "neither": [piece("read", A), piece("read", B[:4]), piece(None, B[4:])],
    "one id for both": [piece("read", A, index=0, id="1"), piece("read", B, index=1, id="1")],
    "name repeated": [
        piece("read", A[:4], index=0, id="1"),
        piece("read", A[4:], index=0, id="1"),
        piece("read", B, index=1, id="2"),
    ],
    "name late": [piece(None, A, index=0, id="1"), piece("read", index=0), piece("read", B, index=1)],
    "arguments as objects": [piece("read", {"path": "a"}, index=0), piece("read", {"path": "b"}, index=1)],
}


@pytest.mark.parametrize("shape", PARALLEL)
async def test_parallel_calls_are_told_apart(read, shape):
    events = await read(*PARALLEL[shape], STOP)
    assert [json.loads(call.arguments)["path"] for call in calls(events)] == ["a", "b"]
    assert len({call.id for call in calls(events) if call.id}) == 2
    assert [event for event in events if not isinstance(event, CallDelta)][:2] == [CallStarted("read")] * 2
    assert events[-1].reason == "tools"


async def test_a_finish_that_promises_calls_and_has_none_is_an_ordinary_end(read):
    assert await read(delta("tool_calls")) == [Finished("end", Usage())]


async def test_a_refusal_is_shown_as_text(read):
    assert await read(delta(refusal="No."), STOP) == [TextDelta("No."), Finished("refusal", Usage())]


async def test_a_signature_on_a_call_is_passed_on(read):
    events = await read(piece("read", A, id="1", extra_content={"google": {"thought_signature": "s"}}), STOP)
    assert events[0] == ThinkingSealed("s")


async def test_either_end_marker_is_enough(read):
    assert (await read(delta(content="a"), "[DONE]"))[-1].reason == "end"
    assert (await read(delta("length", content="a")))[-1].reason == "length"


async def test_cache_hits_count_as_input(read):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "prompt_cache_hit_tokens": 8}
    assert await read(STOP, {"choices": None, "usage": usage}) == [Finished("end", Usage(10, 2, 8))]
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100}
    start = {"type": "message_start", "message": {"usage": usage}}
    events = await read(start, {**END_TURN, "usage": {"output_tokens": 7}}, dialect="anthropic")
    assert events == [Finished("end", Usage(123, 7, 100, 20))]


async def test_hidden_thinking_is_sealed_and_unknown_blocks_are_skipped(read):
    events = await read(
        *block(0, "thinking", {"type": "signature_delta", "signature": "s"}, thinking=""),
        *block(1, "redacted_thinking", data="opaque"),
        *block(2, "server_tool_use", {"type": "input_json_delta", "partial_json": A}, id="x", name="search"),
        {"type": "not_invented_yet"},
        *block(3, "tool_use", id="t", name="read", input={"path": "a"}),
        END_TURN,
        dialect="anthropic",
    )
    assert events == [
        ThinkingSealed("s"),
        ThinkingSealed(redacted="opaque"),
        CallStarted("read"),
        Call("t", "read", '{"path": "a"}'),
        Finished("tools", Usage()),
    ]


async def test_comments_split_data_and_a_missing_last_blank_line_are_read(gateway, replay):
    replay.send(
        b': waiting\n\nretry: 5\ndata:{"choices":\ndata: [{"delta": {"content": "a\xe2\x80\xa8b"}}]}\n\n'
        + sse(STOP).strip()
    )
    assert await ask(gateway, replay.openai) == [TextDelta("a\u2028b"), Finished("end", Usage())]


@pytest.mark.parametrize(
    ("stream", "kind"),
    [
        (b'error: {"code":400,"message":"the request exceeds the available context size"}\n\n', "context"),
        (sse({"error": {"message": "Provider disconnected", "code": 502}}, "[DONE]"), "overloaded"),
        (sse({"error": "the runner has stopped"}), "overloaded"),
        (sse({"error": {"message": "Bad", "type": "BadRequestError", "code": 400}}), "rejected"),
        (sse(delta("abort"), "[DONE]"), "overloaded"),
        (b'data: {"choices": [{"del', "dropped"),
        (b"data: " + b"[" * 100_000 + b"\n\n", "dropped"),
    ],
    ids=range(7),
)
async def test_a_failure_inside_the_stream_is_never_taken_for_an_answer(gateway, replay, stream, kind):
    replay.send(sse(delta(content="a")) + stream)
    assert (await failure(gateway, replay.openai)).kind == kind


def test_an_endless_event_is_refused():
    with pytest.raises(ModelError, match="16 MB"):
        EventSplitter().feed(b"data: " + b"x" * MAX_EVENT_BYTES)
