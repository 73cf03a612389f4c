"""Streamed answers, from a model to a device, beside Open WebUI. Every answer has a chat and a device of its own."""

from contextlib import AsyncExitStack

from ops.bench import peers
from ops.bench.measuring import default_server
from ops.bench.report import Row, compared
from tests.support.workspace import reserve_port

TOKENS, RAMP_MS, MAX_LAG_MS = 400, 4000, 1000
LIGHT_LOAD = 25
PLAIT_STEPS, PEER_STEPS = (250, 500, 750, 1000), (50, 75, 100, 150, 200)


async def capacity(answer, server, steps):
    """The last step that the server keeps up with, and its result."""
    kept = 0, None
    for count in steps:
        result = await answer(server, count)
        if "overloaded" in result or result["lagMs"] >= MAX_LAG_MS or result["mostAtOnce"] < count:
            break
        kept = count, result
    return kept


async def run():
    async with AsyncExitStack() as stack:
        model_port = stack.enter_context(reserve_port()).getsockname()[1]
        url = f"http://127.0.0.1:{model_port}/v1"
        default = await stack.enter_async_context(peers.open_webui(url))
        workspace = await stack.enter_async_context(default_server(PLAIT_MODEL_URL=url))
        owner = await workspace.account()
        plait = {"protocol": "plait", "port": workspace.port, "pid": workspace.server.pid}
        plait["token"] = owner.token

        def answer(server, count, tokens=TOKENS):
            return peers.generate(
                "answers.mjs", count=count, tokens=tokens, rampMs=RAMP_MS, modelPort=model_port, **server
            )

        async def side_by_side(key, *load):
            results = [await answer(server, *load) for server in (default, plait)]
            assert all(key in result for result in results), results
            return [result[key] for result in results]

        theirs, ours = await side_by_side("firstMs", 15, 5)
        result = f"{ours:.1f} ms; Open WebUI {theirs:.1f} ms"
        yield compared("Added time to first token", result, theirs / ours, 2, "less")

        theirs, ours = await side_by_side("cpuUs", LIGHT_LOAD)
        result = f"{ours:.0f} µs; Open WebUI {theirs:.0f} µs"
        yield compared(f"CPU a token, {LIGHT_LOAD} answers at once", result, theirs / ours, 6, "less")

        ours, our_run = await capacity(answer, plait, PLAIT_STEPS)
        # The last step may have left it with work, which would slow its peer.
        await workspace.stop()
        async with peers.open_webui(url, tuned=True) as tuned:
            theirs, their_run = await capacity(answer, tuned, PEER_STEPS)
        # A peer that fails the first step is credited with it, which can only flatter the peer.
        theirs = theirs or PEER_STEPS[0]
        result = f"{ours}; tuned Open WebUI {theirs}"
        yield compared("Answers at once with lag under 1 s", result, ours / theirs, 5, "as many")
        for name, count, run in (("Plait", ours, our_run), ("Tuned Open WebUI", theirs, their_run)):
            if run:
                result = f"{run['cpuUs']:.0f} µs a token, p99 lag {run['lagMs']:.0f} ms"
                yield Row(f"{name} at {count} answers", f"{result}; generator {run['generator']:.0%}")
