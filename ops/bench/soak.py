"""Memory over 20 minutes in which devices, chats, files and answers come and go."""

import asyncio
import random
import statistics
import time
from collections import Counter

import psutil

from ops.bench.measuring import default_server, prose
from ops.bench.report import Row
from plait_sync.client import Client

MINUTES, VISITORS, PAUSE = 20, 4, 2
# What the allocator's own ups and downs come to.
FLAT_MB = 5


async def visit(owner, project, shared, chance, done):
    """A device connects, types in an old file and a new one, gets an answer, and tidies up."""
    async with Client(owner.workspace.sync_url, owner.token) as device:
        chat, file = await owner.new_chat(project), await owner.new_file(project=project)
        for doc in (f"project:{project}", f"chat:{chat}"):
            await device.open(doc)
        for id in (chance.choice(shared), file):
            replica = await device.open(f"file:{id}")
            replica.announce({"cursor": chance.random()})
            for word in prose(60, chance.random()).split():
                replica.text.append(f"{word} ")
                await asyncio.sleep(0.02)
                done["edits"] += 1
            replica.text.splice(0, len(str(replica.text)) // 2, "")
        assert (await owner.ask(chat, prose(400, chance.random())))["status"] == "done"
        await device.settled()
        await owner.command("chat.delete", chat_id=chat)
        await owner.command("file.delete", file_id=file)
    done["visits"] += 1


async def keep_visiting(owner, seed, done):
    chance = random.Random(seed)
    while True:
        project = await owner.new_project()
        shared = [await owner.new_file(f"{number}.md", prose(2000), project) for number in range(3)]
        for _ in range(20):
            await visit(owner, project, shared, chance, done)
            await asyncio.sleep(PAUSE)


async def run():
    async with default_server() as workspace:
        server, done, samples = psutil.Process(workspace.server.pid), Counter(), []
        async with asyncio.TaskGroup() as group:
            visitors = [
                group.create_task(keep_visiting(await workspace.account(), seed, done))
                for seed in range(VISITORS)
            ]
            end = time.monotonic() + MINUTES * 60
            while time.monotonic() < end:
                await asyncio.sleep(5)
                workspace.model.requests.clear()
                samples.append((server.memory_info().rss / 2**20, server.num_fds()))
            for visitor in visitors:
                visitor.cancel()
        assert "Traceback" not in workspace.log, workspace.log
    quarter = len(samples) // 4
    quarters = [samples[start * quarter : (start + 1) * quarter] for start in range(4)]
    sizes, files = ([statistics.median(sample[n] for sample in part) for part in quarters] for n in range(2))
    yield Row(
        "Devices that came and went", f"{done['visits']:,}, with an answer each and {done['edits']:,} edits"
    )
    yield Row(
        "The server's memory in each 5 minutes",
        ", ".join(f"{size:.1f}" for size in sizes) + " MB",
        f"the last within {FLAT_MB} MB of the second",
        sizes[3] - sizes[1] < FLAT_MB,
    )
    yield Row("Its open files and sockets", ", ".join(f"{count:.0f}" for count in files))
