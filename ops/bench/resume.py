"""How long an answer stands still after each kind of kill -9, with default settings."""

import time

from ops.bench.measuring import default_server
from plait_sync.client import Client
from tests.support.scripted_model import Pace
from tests.support.transcript import Transcript
from tests.support.waiting import until

RUNS = 2
VICTIMS = {
    "server": "the server, with its worker inside",
    "worker": "a separate worker",
    "postgres": "PostgreSQL",
}


async def measure(victim):
    arguments = ["--no-worker"] if victim == "worker" else []
    async with default_server(*arguments) as workspace:
        worker = await workspace.start_worker() if arguments else None
        owner, model = await workspace.account(), workspace.model
        model.respond = lambda _: [Pace(0.05), f"request{len(model.requests)} " * 3000]
        # The test accounts' devices reconnect sooner than a real one.
        client = Client(workspace.sync_url, owner.token)
        owner.connect = lambda _: workspace.cleanup.enter_async_context(client)
        chat = await owner.new_chat()
        device = await Transcript.open(owner, chat)

        async def answer():
            return (await device.texts() or [""])[-1]

        async def grows_by(words):
            length = len((await answer()).split())

            async def has_grown():
                return len((await answer()).split()) >= length + words

            await until(has_grown)

        await owner.say(chat, "Go")
        for _ in range(RUNS):
            await grows_by(25)
            started = time.monotonic()
            if victim == "server":
                await workspace.kill()
                await workspace.start()
            elif victim == "worker":
                await workspace.kill(worker)
                worker = await workspace.start_worker()
            else:
                workspace.kill_postgres()
            # One word may have been on its way.
            await grows_by(2)
            yield time.monotonic() - started


async def run():
    for victim, name in VICTIMS.items():
        times = [seconds async for seconds in measure(victim)]
        yield f"New text after `kill -9` of {name}", f"{min(times):.1f} to {max(times):.1f} s"
