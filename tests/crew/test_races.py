"""Commands land at random on chats whose subagents and tasks are writing to the same files."""

import asyncio
import random
from contextlib import suppress
from uuid import uuid4

import pytest

from tests.crew.cast import ASSISTANT, asker, delegate, start_task
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import QUESTION, outcomes
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.together.indexes import fetched

DEADLOCKS = "SELECT sum(deadlocks) FROM pg_stat_database"


def improvise(rng, request):
    if request.messages[-1].role == "tool" and rng.random() < 0.7:
        return ["Done."]
    files = rng.sample(["a.md", "b.md"], 2)
    if asker(request) == ASSISTANT:
        return [*(delegate(str(uuid4()), files=files) for _ in range(3)), start_task(str(uuid4()))]
    edit = ToolCall("edit_file", {"path": files[0], "old": "", "new": "x"})
    create = ToolCall("create_file", {"path": f"{uuid4()}.md", "content": "x"})
    return [rng.choice([edit, edit, create, QUESTION, delegate(str(uuid4()))])]


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 12), *(pytest.param(seed, 80, marks=pytest.mark.soak) for seed in range(1, 6))]
)
async def test_nothing_deadlocks_or_is_left_running(workspace, owner, model, seed, rounds):
    rng = random.Random(seed)
    model.respond = lambda request: improvise(rng, request)
    for path in ["a.md", "b.md"]:
        await owner.new_file(path, "Start")

    async def entries():
        return await fetched(owner, f"project:{owner.project}", "chats")

    async def meddle(chat, rng):
        for _ in range(rounds):
            await owner.say(chat, "Go")
            for _ in range(3):
                busy = [id for id, entry in (await entries()).items() if entry["state"] != "idle"]
                target = rng.choice([chat, *busy])
                with suppress(Refused, IndexError):
                    last = {"chat_id": target, "message_id": (await owner.messages(target))[-1]["id"]}
                    match rng.randrange(5):
                        case 0:
                            await owner.command("turn.stop", chat_id=target)
                        case 1:
                            await owner.command("tool.cancel", **last, part=rng.randrange(3))
                        case 2:
                            await owner.command("tool.answer", **last, part=0, replies=[{"kind": "skip"}])
                        case 3:
                            await owner.say(target, "Also this")

    deadlocks, chats = await workspace.sql(DEADLOCKS), [await owner.new_chat() for _ in range(2)]
    await asyncio.gather(*(meddle(chat, random.Random(f"{seed} {n}")) for n, chat in enumerate(chats)))
    model.respond = lambda _: ["Done."]

    async def at_rest():
        """Only what waits on a person needs help to end."""
        now = await entries()
        for id, entry in now.items():
            if entry["state"] == "waiting":
                await owner.command("turn.stop", chat_id=id)
        news = await workspace.sql(
            "SELECT FROM chats WHERE project = $1 AND (news OR open_task)", owner.project
        )
        return not news and all(entry["state"] == "idle" for entry in now.values())

    await until(at_rest)
    # The last report may have come between the reading of the entries and that of the news.
    ended = await entries()
    answers = [message for chat in chats for message in await owner.messages(chat)]
    assert not {"pending", "running"} & {status for answer in answers for status in outcomes(answer)}
    assert not [answer["cause"] for answer in answers if answer["cause"]]
    assert all(ended[card["child"]]["outcome"] for it in answers for card in cards(it) if card["child"])
    assert len(ended) > len(chats)
    assert await workspace.sql(DEADLOCKS) == deadlocks
