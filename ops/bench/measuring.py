"""What the benchmarks share: a server with its defaults, sample content, and clocks."""

import random
import statistics
import time
from contextlib import suppress
from uuid import UUID, uuid4

import psutil

from plait.chats.chat import AGENT, Chat
from plait.chats.shape import TextPart
from plait_sync.frames import Person
from tests.support.workspace import Workspace

VOCABULARY = "the a river city plan of to and quietly measure light twelve garden report under winter make"
WORDS = VOCABULARY.split()


def default_server(*arguments, **env):
    test_only = ("RETRY_SECONDS", "TAKEOVER_SECONDS", "TEST_FAULTS", "TEST_OUTSIDE")
    return Workspace.running(*arguments, **{f"PLAIT_{name}": None for name in test_only}, **env)


def prose(characters, seed=0):
    rng, paragraphs, size = random.Random(seed), [], 0
    while size < characters:
        paragraphs.append(" ".join(rng.choices(WORDS, k=min(60, characters // 5))).capitalize() + ".")
        size += len(paragraphs[-1]) + 2
    return "\n\n".join(paragraphs)


async def long_chat(account, messages):
    """Written straight into the database: asking for each answer would take minutes."""
    id, person = await account.new_chat(), Person(account.id, account.name)
    for start in range(0, messages, 100):
        async with (await account.workspace.engine()).transaction() as tx:
            chat = await Chat.load(tx, UUID(id))
            for number in range(start, min(messages, start + 100)):
                text = f"{prose(500 if number % 2 else 80, number)} Message {number + 1}."
                post = await chat.append(uuid4(), AGENT if number % 2 else person, [TextPart(text=text)])
                post.message.status = "done"
                post.save()
            chat.head.titled, chat.listing["title"] = True, f"Chat of {messages}"
            await chat.save()
    return id


def processes(*pids):
    roots = [psutil.Process(pid) for pid in pids]
    return {process for root in roots for process in (root, *root.children(recursive=True))}


def cpu_seconds(*pids):
    total = 0
    for process in processes(*pids):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def memory_mb(*pids):
    """Proportional set size, which counts the pages that PostgreSQL's processes share once."""
    return sum(process.memory_full_info().pss for process in processes(*pids)) / 2**20


async def timed(work):
    start = time.monotonic()
    await work
    return time.monotonic() - start


def percentile(values, share):
    return sorted(values)[int((len(values) - 1) * share)]


def ms(seconds):
    return f"{statistics.median(seconds) * 1000:,.1f} ms (worst {max(seconds) * 1000:,.0f})"
