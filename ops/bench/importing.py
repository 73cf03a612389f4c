"""A large ChatGPT export, as the ZIP that people download, while another person chats."""

import asyncio
import json
import random
import time
import zipfile
from uuid import UUID

import psutil

from ops.bench.measuring import default_server, memory_mb, prose, within
from ops.bench.report import Row
from ops.bench.server import first_token
from tests.transfer.exports import chatgpt, node

MEGABYTES = 200
# What a real export says of every message, and nothing reads.
METADATA = {
    "request_id": "9" * 20,
    "finish_details": {"type": "stop", "stop_tokens": [200002]},
    "citations": [],
}


def write_export(path):
    """Returns how many conversations and messages it has."""
    rng, size, chats, messages = random.Random(0), 0, 0, 0
    questions, answers = ([prose(length, seed) for seed in range(50)] for length in (150, 1200))
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("conversations.json", "w") as member:
        while size < MEGABYTES * 10**6:
            ids = [str(UUID(int=rng.getrandbits(128))) for _ in range(2 * rng.choice([1, 2, 4, 8, 16, 60]))]
            nodes = [
                node(id, ids[n - 1] if n else "root", role, rng.choice(texts), at=n + 1, **METADATA)
                for n, id in enumerate(ids)
                for role, texts in [("assistant", answers) if n % 2 else ("user", questions)]
            ]
            text = json.dumps(chatgpt(ids[0], f"Conversation {chats}", *nodes))
            size += member.write(f"{',' if chats else '['}{text}".encode())
            chats, messages = chats + 1, messages + len(ids)
        member.write(b"]")
    return chats, messages


async def run():
    async with default_server() as workspace:
        owner, other = await workspace.account(), await workspace.account("editor")
        chats, messages = write_export(path := workspace.folder / "export.zip")
        await other.ask(chat := await other.new_chat(), "Warm up")
        server, sizes, seen, tokens = psutil.Process(workspace.server.pid), [], set(), []

        async def send():
            with path.open("rb") as file:
                response = await owner.request("POST", "/api/import", data=file)
            return await response.json(), time.monotonic() - start

        start, cpu = time.monotonic(), sum(server.cpu_times()[:2])
        sending = asyncio.create_task(send())
        while not sending.done():
            tokens += await first_token(other, chat, 1)
            sizes.append((server.memory_info().rss / 2**20, await asyncio.to_thread(memory_mb, server.pid)))
            seen.add((await owner.call("GET", "/api/import"))["chats"])
            await asyncio.wait([sending], timeout=1)
        report, seconds = sending.result()
        assert (report["chats"], report["skipped"]) == (chats, 0), report
        cpu, (alone, whole) = sum(server.cpu_times()[:2]) - cpu, map(max, zip(*sizes, strict=True))
        measure = f"Importing {MEGABYTES} MB: {chats:,} conversations, {messages:,} messages"
        yield Row(measure, f"{seconds:.0f} s ({cpu:.0f} s of the server's CPU)", "under 120 s", seconds < 120)
        peak = f"{whole:.0f} MB (the server's own process: {alone:.0f})"
        yield Row("Peak memory, with PostgreSQL", peak, "under 500 MB", whole < 500)
        yield Row(
            "Different figures of progress, asking each second", str(len(seen)), "over 2", len(seen) > 2
        )
        yield within("Added time to another person's first token meanwhile", tokens, 200)
        start = time.monotonic()
        report, seconds = await send()
        assert report["unchanged"] == chats, report
        yield Row("Importing it again, which adds nothing", f"{seconds:.0f} s")
