"""What the benchmarks share: a server with its defaults, sample content, and clocks."""

import random
import statistics
import time
from uuid import UUID, uuid4

import psutil

from ops.bench.report import Row
from plait.chats.chat import AGENT, Chat
from plait.chats.shape import TextPart
from plait_sync.frames import Person
from tests.support.workspace import Workspace

VOCABULARY = "the a river city plan of to and quietly measure light twelve garden report under winter make"
WORDS = VOCABULARY.split()


def default_server(*arguments, **env):
    test_only = (
        "SEARCH",
        "RETRY_SECONDS",
        "TAKEOVER_SECONDS",
        "VERSION_SECONDS",
        "TEST_FAULTS",
        "TEST_OUTSIDE",
    )
    unset = dict.fromkeys([*(f"PLAIT_{name}" for name in test_only), "PYTHONDONTWRITEBYTECODE"])
    return Workspace.running(*arguments, **unset | env)


def prose(characters, seed=0):
    rng, paragraphs, size = random.Random(seed), [], 0
    while size < characters:
        paragraphs.append(" ".join(rng.choices(WORDS, k=min(60, characters // 5))).capitalize() + ".")
        size += len(paragraphs[-1]) + 2
    return "\n\n".join(paragraphs)


def message_text(number):
    return f"{prose(500 if number % 2 else 80, number)} Message {number + 1}."


async def long_chat(account, messages):
    """Written straight into the database: asking for each answer would take minutes."""
    id, person = await account.new_chat(), Person(account.id, account.name)
    for start in range(0, messages, 100):
        async with (await account.workspace.engine()).transaction() as tx:
            chat = await Chat.load(tx, UUID(id))
            for number in range(start, min(messages, start + 100)):
                text = message_text(number)
                post = await chat.append(uuid4(), AGENT if number % 2 else person, [TextPart(text=text)])
                post.message.status = "done"
                post.save()
            chat.head.titled, chat.listing["title"] = True, f"Chat of {messages}"
            await chat.save()
    return id


def memory_mb(pid):
    """Proportional set size, which counts the pages that PostgreSQL's processes share once."""
    root = psutil.Process(pid)
    return sum(process.memory_full_info().pss for process in (root, *root.children(recursive=True))) / 2**20


async def timed(work):
    start = time.monotonic()
    await work
    return time.monotonic() - start


def percentile(values, share):
    return sorted(values)[int((len(values) - 1) * share)]


def ms(seconds):
    return f"{statistics.median(seconds) * 1000:,.1f} ms (worst {max(seconds) * 1000:,.0f})"


def within(measure, seconds, limit_ms):
    return Row(measure, ms(seconds), f"under {limit_ms:,} ms", statistics.median(seconds) * 1000 < limit_ms)
