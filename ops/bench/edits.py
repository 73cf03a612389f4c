"""Live editing, beside other Yjs servers. Every run has a fresh server, and the servers take turns."""

import statistics
from contextlib import asynccontextmanager
from functools import partial

from ops.bench import peers
from ops.bench.measuring import default_server
from ops.bench.report import Row, compared

ROUNDS, SECONDS = 2, 4
TARGETS = {"stream": 2, "fanout": 2.5, "typing": 1.5}


@asynccontextmanager
async def plait(protocol):
    async with default_server() as workspace:
        token = (await workspace.account()).token
        yield {"protocol": protocol, "port": workspace.port, "pid": workspace.server.pid, "token": token}


SERVERS = {
    "y-websocket server": partial(peers.sync_server, "y", peers.Y_WEBSOCKET),
    "`/yjs`": partial(plait, "/yjs"),
    "Hocuspocus": partial(peers.sync_server, "hocuspocus", "hocuspocus.mjs"),
    "`/sync`": partial(plait, "/sync"),
    "tuned Hocuspocus": partial(peers.sync_server, "hocuspocus", "hocuspocus.mjs", "50"),
}


async def run(workload):
    runs = {name: [] for name in SERVERS}
    for _ in range(ROUNDS):
        for name, start in SERVERS.items():
            async with start() as server:
                runs[name].append(
                    await peers.generate("edits.mjs", workload=workload, seconds=SECONDS, **server)
                )
    cpu = {name: statistics.mean(result["cpuUs"] for result in results) for name, results in runs.items()}
    best = min(cpu["y-websocket server"], cpu["Hocuspocus"])
    for name in sorted(runs):
        p99, busy = (max(result[key] for result in runs[name]) for key in ("p99Ms", "generator"))
        result = f"{cpu[name]:.1f} µs, p99 {p99:.0f} ms; generator {busy:.0%}"
        if SERVERS[name].func is plait:
            row = compared(f"{workload}, through {name}", result, best / cpu[name], TARGETS[workload], "less")
            yield row._replace(target=f"{row.target}, p99 under 100 ms", met=row.met and p99 < 100)
        else:
            yield Row(f"{workload}, {name}", result)
