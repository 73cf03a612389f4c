"""The sync engine: alone through `/sync`, and beside other Yjs servers through `/yjs`."""

import asyncio
import json
import os
import resource
import shutil
import statistics
import subprocess
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from ops.bench.measuring import default_server, percentile
from plait_sync import frames
from tests.support.waiting import until
from tests.support.workspace import ROOT, reserve_port

ROUNDS = 3
INSTALLED = ROOT / ".tools/peers"
PEERS = {
    "y-websocket server": ("y", ["node_modules/@y/websocket-server/src/server.js"]),
    "Hocuspocus": ("hocuspocus", ["hocuspocus.mjs"]),
    "Hocuspocus, tuned": ("hocuspocus", ["hocuspocus.mjs", "50"]),
}


async def sockets():
    async with default_server() as workspace:
        owner = await workspace.account()
        doc = f"file:{await owner.new_file()}"
        typist, reader = await owner.connect(), await owner.connect()
        typed, seen, times = await typist.open(doc), await reader.open(doc), []
        for count in range(1, 101):
            start = time.monotonic()
            typed.text.append("a")
            await reader.until(lambda count=count: len(str(seen.text)) == count)
            times.append((time.monotonic() - start) * 1000)
            await asyncio.sleep(0.1)
        result = f"p50 {percentile(times, 0.5):.1f} ms, p99 {percentile(times, 0.99):.1f} ms"
        yield "A keystroke to another device, idle server", result

        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        docs, count = [f"file:{await owner.new_file()}" for _ in range(200)], 10_000

        async def join(number):
            socket = await connect(
                f"{workspace.sync_url}?token={owner.token}", ping_interval=None, open_timeout=60
            )
            await socket.send(frames.encode(frames.Subscribe([frames.Interest(docs[number % len(docs)])])))
            while not isinstance(frames.decode_from_server(await socket.recv()), frames.Synced):
                pass
            return socket

        server, opened = psutil.Process(workspace.server.pid), []
        before, start = server.memory_info().rss, time.monotonic()
        for first in range(0, count, 100):
            opened += await asyncio.gather(*map(join, range(first, first + 100)))
        size = (server.memory_info().rss - before) / count / 1024
        yield f"{count:,} idle sockets", f"{size:.1f} KB each; all synced in {time.monotonic() - start:.1f} s"
        for socket in opened:
            socket.transport.abort()


@asynccontextmanager
async def plait():
    async with default_server() as workspace:
        token = (await workspace.account()).token
        yield [
            "--protocol",
            "plait",
            "--port",
            workspace.port,
            "--pid",
            workspace.server.pid,
            "--token",
            token,
        ]


@asynccontextmanager
async def peer(protocol, arguments):
    with reserve_port() as holder:
        port = holder.getsockname()[1]
        env = {**os.environ, "HOST": "127.0.0.1", "PORT": str(port)}
        process = subprocess.Popen(["node", *arguments], cwd=INSTALLED, env=env, stdout=subprocess.DEVNULL)

        async def is_listening():
            with suppress(OSError):
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
                return True

        try:
            await until(is_listening)
            yield ["--protocol", protocol, "--port", port, "--pid", process.pid]
        finally:
            process.kill()
            process.wait()


async def load(workload, server):
    async with server as arguments:
        command = ["node", "load.mjs", "--workload", workload, *map(str, arguments)]
        run = await asyncio.to_thread(
            subprocess.run, command, cwd=INSTALLED, stdout=subprocess.PIPE, check=True
        )
    return json.loads(run.stdout)


async def against_peers():
    shutil.copytree(Path(__file__).with_name("peers"), INSTALLED, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent"], cwd=INSTALLED, check=True)
    for workload in ("stream", "fanout", "typing"):
        runs = {name: [] for name in ("Plait", *PEERS)}
        for _ in range(ROUNDS):
            for name, results in runs.items():
                results.append(await load(workload, peer(*PEERS[name]) if name in PEERS else plait()))
        for name, results in runs.items():
            cpu, p99 = (statistics.median(result[key] for result in results) for key in ("cpuUs", "p99Ms"))
            wrong = "" if all(result["converged"] for result in results) else "; FELL BEHIND OR DIVERGED"
            yield f"{workload}: {name}", f"{cpu} µs of CPU a delivery, p99 {p99} ms{wrong}"
