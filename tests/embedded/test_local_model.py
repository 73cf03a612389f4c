import asyncio
import random
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import gguf
import httpx2
import openai
import platformdirs
import psutil
import pytest

from plait.embedded import local_model
from plait.embedded.local_model import LocalModel
from plait.embedded.model_cache import MODELS, ModelCache
from tests.embedded.scripted_hub import ScriptedHub, tiny_checkpoint
from tests.embedded.waiting import is_gone, until

DEFAULT, _, SMALLEST = MODELS
WEIGHTS = b"GGUF" + random.Random(1).randbytes(400_000)

OWNER = """
import pathlib, uvloop, sys
from plait.embedded.local_model import LocalModel

async def report(progress):
    heavy = {"rattler", "huggingface_hub", "gguf", "numpy"} & set(sys.modules)
    print(progress.stage, *heavy, flush=True)

uvloop.run(LocalModel(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2])).run(report))
"""


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A scripted hub with the default model, and a scripted llama-server as the only program on PATH."""
    server = tmp_path / "bin/llama-server"
    server.parent.mkdir()
    command = shlex.join([sys.executable, str(Path(__file__).with_name("scripted_llama_server.py"))])
    server.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    server.chmod(0o755)
    with ScriptedHub() as hub:
        hub.repositories[DEFAULT.repository] = {DEFAULT.gguf: WEIGHTS}
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("PATH", str(server.parent))
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("PLAIT_CONDA_CHANNEL", f"{hub.url}/channel")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(local_model, "FIRST_PAUSE", 0.05)
        yield hub
        hub.closing.set()
        hub.shutdown()


@pytest.fixture
def cache(tmp_path):
    return ModelCache(tmp_path / "cache")


@asynccontextmanager
async def running(cache, state=None):
    """Yields a function that waits for the next report of a stage, and lists all reports in `seen`."""
    reports = asyncio.Queue()

    async def reach(stage):
        while True:
            reach.seen.append(progress := await reports.get())
            if progress.stage == stage:
                return progress
            assert progress.stage != "failed" or stage == "starting", progress.message

    reach.seen = []
    task = asyncio.create_task(
        LocalModel(cache.folder, state or cache.folder.with_name("state")).run(reports.put)
    )
    try:
        yield reach
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def kill_owner_at(stage, cache, condition=lambda: True):
    """Run the model from another process, kill that with -9, and wait for all it started to end."""
    owner = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OWNER, cache.folder, cache.folder.with_name("state"), stdout=subprocess.PIPE
    )
    try:
        while (words := (await owner.stdout.readline()).decode().split())[0] != stage:
            pass
        await until(condition)
        children = psutil.Process(owner.pid).children(recursive=True)
    finally:
        owner.kill()
        await owner.wait()
    assert words == [stage], "heavy libraries were loaded in the owner"
    assert children
    await until(lambda: all(map(is_gone, children)))


def server_process(ready):
    response = httpx2.get(ready.url, headers={"Authorization": f"Bearer {ready.key}"})
    return psutil.Process(int(response.raise_for_status().text))


async def test_first_run_downloads_serves_on_loopback_and_ends_when_cancelled(hub, cache):
    async with running(cache) as reach:
        ready = await reach("ready")
        server = server_process(ready)
        assert [each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"] == [
            "127.0.0.1"
        ]
        assert ready.key not in " ".join(server.cmdline())
    assert is_gone(server)
    assert (ready.name, ready.tools, ready.context_window) == (DEFAULT.name, True, DEFAULT.context_window)
    assert ready.url.endswith("/v1")
    assert (reach.seen[0].stage, reach.seen[0].total) == ("downloading", len(WEIGHTS))
    assert cache.weights(DEFAULT).read_bytes() == WEIGHTS


async def test_warm_start_asks_the_hub_nothing(hub, cache):
    async with running(cache) as reach:
        await reach("ready")
    hub.requests = 0
    async with running(cache) as reach:
        await reach("ready")
    assert [progress.stage for progress in reach.seen] == ["starting", "ready"]
    assert hub.requests == 0


async def test_refused_models_give_way_to_a_converted_one(hub, cache):
    hub.repositories = {SMALLEST.repository: tiny_checkpoint()}
    async with running(cache) as reach:
        await reach("converting")
        ready = await reach("ready")
    assert (ready.name, ready.tools) == (SMALLEST.name, False)

    converted = gguf.GGUFReader(cache.weights(SMALLEST))
    assert converted.fields["tokenizer.ggml.tokens"].contents() == ["<end>", "a", "b", "ab"]
    values = {each.name: gguf.dequantize(each.data, each.tensor_type).round() for each in converted.tensors}
    assert values["output_norm.weight"].tolist() == list(range(32))
    assert values["token_embd.weight"][:, 0].tolist() == [0, 1, 2, 3]
    for name in ("blk.0.attn_q.weight", "blk.0.attn_k.weight"):
        assert values[name][:10, 0].tolist() == [0, 4, 1, 5, 2, 6, 3, 7, 8, 12]


async def test_outage_is_waited_out_without_settling_for_a_smaller_model(hub, cache):
    hub.repositories[SMALLEST.repository] = tiny_checkpoint()
    hub.outage = 500
    async with running(cache) as reach:
        failed = await reach("failed")
        hub.outage = None
        assert (await reach("starting")).name == DEFAULT.name
    assert "500" in failed.message
    assert "HF_ENDPOINT" in failed.message


async def test_unreachable_hub_is_explained(hub, cache, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        async with running(cache) as reach:
            assert "Check the network" in (await reach("failed")).message


async def test_hub_that_refuses_everything_is_explained(hub, cache):
    hub.repositories = {}
    async with running(cache) as reach:
        assert str(cache.weights(DEFAULT)) in (await reach("failed")).message


@pytest.mark.parametrize(
    ("faults", "offsets", "cause"),
    [
        (["cut"], [0, len(WEIGHTS) // 2], "What has arrived is kept"),
        (["cut", "ignore range"], [0, len(WEIGHTS) // 2], "What has arrived is kept"),
        (["damage"], [0, 0], "arrived damaged"),
    ],
)
async def test_broken_download_is_reported_and_then_completed(hub, cache, faults, offsets, cause):
    hub.faults = list(faults)
    async with running(cache) as reach:
        assert cause in (await reach("failed")).message
        await reach("ready")
    assert hub.offsets == offsets
    assert cache.weights(DEFAULT).read_bytes() == WEIGHTS


async def test_download_goes_on_after_a_kill(hub, cache):
    hub.faults = ["stall"]
    await kill_owner_at(
        "downloading", cache, lambda: any(f.stat().st_size for f in cache.folder.rglob("*.gguf"))
    )
    async with running(cache) as reach:
        await reach("ready")
    assert hub.offsets[1] > 0
    assert cache.weights(DEFAULT).read_bytes() == WEIGHTS


async def test_model_server_does_not_outlive_a_killed_owner(hub, cache):
    await kill_owner_at("ready", cache)


async def test_two_servers_sharing_a_cache_download_once(hub, cache, tmp_path):
    async with running(cache) as first, running(cache, tmp_path / "other") as second:
        assert (await first("ready")).url != (await second("ready")).url
    assert hub.offsets == [0]


async def test_killed_model_server_is_started_again(hub, cache):
    async with running(cache) as reach:
        first = server_process(await reach("ready"))
        first.kill()
        assert "was killed" in (await reach("failed")).message
        assert server_process(await reach("ready")) != first


async def test_model_that_does_not_load_quotes_the_server(hub, cache):
    cache.folder.mkdir()
    cache.weights(DEFAULT).write_text("something else")
    async with running(cache) as reach:
        assert "invalid magic" in (await reach("failed")).message


async def test_failed_install_is_explained(hub, cache, tmp_path):
    (tmp_path / "bin/llama-server").unlink()
    hub.outage = 404
    async with running(cache) as reach:
        await reach("installing")
        assert "install it on the system" in (await reach("failed")).message


async def test_unusable_cache_folder_is_explained(hub, cache):
    cache.folder.touch()
    async with running(cache) as reach:
        assert f"cannot be stored in {cache.folder}" in (await reach("failed")).message


@pytest.mark.smoke
async def test_real_model_streams_a_sensible_answer_to_the_key_holder_only(tmp_path):
    question = [{"role": "user", "content": "What is the capital of France? Answer in a sentence."}]
    async with running(ModelCache(platformdirs.user_cache_path("plait")), tmp_path) as reach:
        ready = await reach("ready")
        async with openai.AsyncOpenAI(base_url=ready.url, api_key=ready.key) as client:
            request = {"model": ready.name, "messages": question, "temperature": 0, "max_tokens": 40}
            stream = await client.chat.completions.create(**request, stream=True)
            pieces = [chunk.choices[0].delta.content or "" async for chunk in stream if chunk.choices]
            with pytest.raises(openai.AuthenticationError):
                await client.with_options(api_key="wrong").chat.completions.create(**request)
    assert len(pieces) > 3
    assert "Paris" in "".join(pieces)
