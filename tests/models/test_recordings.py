"""Providers' recorded answers, against what a plain reading of the same files gives."""

import json
import os
import random
from pathlib import Path

import pytest

from plait.models.anthropic_stream import AnthropicReader
from plait.models.conversation import CallStarted, Finished, ThinkingDelta, ThinkingSealed, Usage
from plait.models.openai_stream import OpenAIReader
from plait.models.sse import EventSplitter
from tests.models.replay import ask, calls, joined

WEATHER = {"elements": [{"location": "San Francisco", "temperature": 58, "condition": "sunny"}]}
ENDINGS = {
    "anthropic-clear-thinking.1": ("end", Usage(69, 53, 0), []),
    "anthropic-json-tool.2": (
        "tools",
        Usage(849, 47, 0),
        [("toolu_01KFbKqPYSuAKujiL6mTfzYA", "json", WEATHER)],
    ),
    "anthropic-refusal": ("refusal", Usage(18, 5, 0), []),
    "anthropic-text": ("end", Usage(12, 30, 0), []),
    "anthropic-tool-no-args": (
        "tools",
        Usage(565, 48, 0),
        [("toolu_01QE1WLsSVp5hy5Q3GmGTmjP", "updateIssueList", {})],
    ),
    "azure-model-router.1": ("end", Usage(15, 78, 0), []),
    "deepseek-reasoning": ("end", Usage(18, 219, 0), []),
    "deepseek-tool-call": (
        "tools",
        Usage(339, 83, 320),
        [("call_00_ioIn7yN9p1ZOMNpDLwd4MgAF", "weather", {"location": "San Francisco"})],
    ),
    "mistral-incremental-tool-call": (
        "tools",
        Usage(171, 14, 128),
        [("chatcmpl-tool-9f149c74c42f265b", "webSearchTool", {"query": "current Berlin weather"})],
    ),
    "mistral-reasoning": ("end", Usage(10, 46, 0), []),
    "openai-text": ("end", Usage(16, 300, 0), []),
}


@pytest.fixture
def folder():
    if "PLAIT_TEST_DATA" not in os.environ:
        pytest.skip("PLAIT_TEST_DATA is not set")
    return Path(os.environ["PLAIT_TEST_DATA"]) / "model-streams"


def lines_of(folder, name):
    return (folder / f"{name}.jsonl").read_bytes().splitlines()


def framed(name, lines, newline):
    if name.startswith("anthropic"):
        events = [b"event: %b\ndata: %b\n\n" % (json.loads(line)["type"].encode(), line) for line in lines]
    else:
        events = [b"data: %b\n\n" % line for line in [*lines, b"[DONE]"]]
    return b"".join(events).replace(b"\n", newline)


def strings(value, path=()):
    """Every string in a JSON value, with the keys that lead to it."""
    if isinstance(value, str):
        yield ".".join(path), value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings(item, (*path, key))


def check(events, name, lines):
    found = list(strings([json.loads(line) for line in lines]))

    def at(*paths):
        return "".join(text for path, text in found if path.removeprefix("choices.") in paths)

    reason, usage, expected_calls = ENDINGS[name]
    assert joined(events) == at("delta.text", "delta.content", "delta.content.text")
    assert joined(events, ThinkingDelta) == at(
        "delta.thinking", "delta.reasoning_content", "delta.content.thinking.text"
    )
    assert "".join(e.signature for e in events if isinstance(e, ThinkingSealed)) == at("delta.signature")
    assert [(call.id, call.name, json.loads(call.arguments)) for call in calls(events)] == expected_calls
    assert [e.name for e in events if isinstance(e, CallStarted)] == [call[1] for call in expected_calls]
    assert events[-1] == Finished(reason, usage)


def test_every_recording_is_checked(folder):
    assert {path.stem for path in folder.glob("*.jsonl")} == ENDINGS.keys()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("name", ENDINGS)
def test_recording_reads_the_same_however_it_is_split(folder, name, newline):
    lines = lines_of(folder, name)
    stream = framed(name, lines, newline)
    dice = random.Random(name)
    every_byte = range(1, len(stream))
    for cuts in [[], every_byte, *(sorted(dice.sample(every_byte, count)) for count in (1, 5, 50, 500))]:
        splitter = EventSplitter()
        reader = (AnthropicReader if name.startswith("anthropic") else OpenAIReader)(allow_tools=True)
        pieces = (stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
        events = [event for piece in pieces for data in splitter.feed(piece) for event in reader.read(data)]
        check(events + reader.end(), name, lines)


async def test_recordings_read_correctly_over_http(folder, gateway, replay):
    for name in ENDINGS:
        lines = lines_of(folder, name)
        replay.send(framed(name, lines, b"\r\n"))
        check(
            await ask(gateway, replay.anthropic if name.startswith("anthropic") else replay.openai),
            name,
            lines,
        )
