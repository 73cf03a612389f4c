"""Search over many messages, through HTTP, with the built-in Meilisearch."""

import asyncio
import random
import time
from itertools import accumulate
from uuid import UUID, uuid4

from ops.bench.measuring import default_server, ms, percentile, timed, within
from ops.bench.report import Row
from plait.chats.chat import AGENT, Chat
from plait.chats.pages import MAX_MESSAGES, Page, Post
from plait.chats.shape import Head, Message, Ref, TextPart
from plait.projects import indexes
from plait.projects.shape import ChatEntry
from plait_sync.frames import Person
from tests.support.searching import found, search
from tests.support.waiting import until

MESSAGES, PROJECTS, QUERIES = 200_000, 4, 500
ALPHABETS = [("bcdfghklmnprstvw", "aeiou"), ("бвгдзклмнпрстхчш", "аеиоуя")]


class Language:
    """Made-up words, used as unevenly as real ones are."""

    def __init__(self, rng, consonants, vowels):
        syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
        words = {"".join(rng.choices(syllables, k=rng.randint(1, 5))) for _ in range(30_000)}
        self.rng, self.words = rng, sorted(sorted(words), key=lambda word: len(word) + 6 * rng.random())
        self.weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(self, words):
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=words))


async def write_chat(tx, person, project, texts, at):
    """One full page, written directly: `Chat.append` would take minutes."""
    id, leaf, rows = uuid4(), None, []
    await tx.sql.execute("INSERT INTO chats (id, project) VALUES ($1, $2)", id, project)
    page = Page(f"page:{id}:0", 0, await tx.open(f"page:{id}:0", create=True))
    for number, text in enumerate(texts, 1):
        role, author = ("user", person) if number % 2 else ("assistant", AGENT)
        post = Post(page, Message(uuid4(), number, leaf, role, author, "done", at + number))
        post.add(TextPart(text=text))
        rows.append((post.message.id, id, leaf.id if leaf else UUID(int=0), number, 0))
        leaf = Ref(post.message.id, 0)
    await tx.sql.copy_records_to_table("messages", records=rows)
    head = Head(project, person, leaf, pages=1, numbered=len(texts), titled=True)
    await Chat(tx, id, await tx.open(f"chat:{id}", create=True), head).save()
    (await indexes.chats(tx, project))[id] = ChatEntry(person.id, at, texts[0][:40])


async def seed(owner, rng):
    """Returns a sample of the texts."""
    languages = [Language(rng, *alphabet) for alphabet in ALPHABETS]
    projects = [UUID(await owner.new_project()) for _ in range(PROJECTS)]
    chats, sample = MESSAGES // MAX_MESSAGES, []
    for first in range(0, chats, 10):
        async with (await owner.workspace.engine()).transaction() as tx:
            project = rng.choice(projects)
            for number in range(first, first + 10):
                language = languages[number % 4 == 0]
                texts = [language.text(60 if turn % 2 else 12) for turn in range(MAX_MESSAGES)]
                at = time.time() - (chats - number) * 4 * 3600
                await write_chat(tx, Person(owner.id, owner.name), project, texts, at)
                sample.append(rng.choice(texts))
    return sample


def typed(rng, text):
    """One to three words of a message: whole, part of the way through the last, or with a typo."""
    words = text.split()
    start = rng.randrange(len(words) - 3)
    *others, last = words[start : start + rng.randint(1, 3)]
    ways = [last, last[: rng.randint(1, len(last))]]
    if len(last) > 5:
        ways.append(last[:2] + last[3] + last[2] + last[4:])
    return " ".join([*others, rng.choice(ways)])


async def run():
    rng = random.Random(0)
    async with default_server() as workspace:
        owner = await workspace.account()
        await found(owner, "nothing")
        began = time.monotonic()
        sample = await seed(owner, rng)

        async def is_indexed():
            await asyncio.sleep(0.5)
            return await workspace.sql(
                """SELECT FROM search_indexes WHERE ready AND through >= (SELECT max(id) FROM passages)
                AND (SELECT count(*) FROM search_sources) > $1 AND NOT (SELECT behind FROM search_state)""",
                MESSAGES // MAX_MESSAGES,
            )

        await until(is_indexed, 900)
        size = sum(file.stat().st_blocks for file in (workspace.data / "search").rglob("*")) * 512
        took = time.monotonic() - began
        yield Row(
            f"Writing and indexing {MESSAGES:,} messages", f"{took:.0f} s; an index of {size / 2**20:,.0f} MB"
        )

        times, answered = [], 0
        for query in [typed(rng, text) for text in rng.sample(sample, QUERIES)]:
            start = time.monotonic()
            answered += bool((await search(owner, query))["hits"])
            times.append(time.monotonic() - start)
        p95 = percentile(times, 0.95) * 1000
        yield Row("A search among them, 95th percentile", f"{p95:.1f} ms", "under 50 ms", p95 < 50)
        yield Row("The same, median", f"{ms(times)}; {answered} of {QUERIES} had hits")

        async def send_and_find(chat, word):
            await found(owner, word, await owner.say(chat, f"Where is {word}?"), kind="message", author="me")

        chat = await owner.new_chat()
        delays = []
        for number in range(10):
            delays.append(await timed(send_and_find(chat, f"needle{number}x")))
            await owner.settled(chat)
        yield within("From sending a message until it is found", delays, 2000)
