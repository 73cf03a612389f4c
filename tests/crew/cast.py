"""Scripts several agents at once. Their requests come in any order, so each is answered by who is asking."""

import re
from collections import defaultdict, deque
from uuid import uuid4

from tests.support.scripted_model import ToolCall
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.together.indexes import fetched

ASSISTANT = "Plait"


def delegate(task, **arguments):
    return ToolCall("delegate", {"title": task, "task": task, **arguments})


def start_task(task, **arguments):
    return ToolCall("start_task", {"title": task, "task": task, **arguments})


def asker(request):
    """A custom agent by its name, any other subagent or task by the last line of its brief, or the assistant."""
    if named := re.search(r"Here you are (.+), an agent", request.system):
        return named[1]
    if re.search(r"# You are a (subagent|background task)", request.system):
        return request.messages[0].text.splitlines()[-1]
    return ASSISTANT


class Cast:
    def __init__(self, model):
        self._replies, self.requests = defaultdict(deque), defaultdict(list)
        model.respond = self._respond

    def reply(self, who, *steps):
        self._replies[who].append(steps)

    def _respond(self, request):
        who = asker(request)
        self.requests[who].append(request)
        return self._replies[who].popleft() if self._replies[who] else [f"{who} is done."]

    async def request(self, who, number=0):
        await until(lambda: len(self.requests[who]) > number)
        return self.requests[who][number]


async def new_agent(account, name, project=None, instructions="", **settings):
    """As the project's index shows it."""
    id, project = str(uuid4()), project or account.project
    await account.command(
        "agent.create",
        project_id=project,
        agent_id=id,
        settings={"name": name, **settings},
        instructions=instructions,
    )
    return (await fetched(account, f"project:{project}", "agents"))[id]


async def new_folder(account, path, project=None):
    id = str(uuid4())
    await account.command(
        "file.create", file_id=id, project_id=project or account.project, path=path, kind="folder"
    )
    return id


async def pin(account, chat, mode, *agents):
    await account.command("chat.pin_agents", chat_id=chat, agent_ids=[it["id"] for it in agents], mode=mode)


async def head(account, chat):
    return (await fetched(account, f"chat:{chat}", "head"))["head"]


async def children(account, chat, count=1):
    """Those of the last answer, once there are so many."""

    def begun(answer):
        return [card["child"] for card in cards(answer) if card["child"]]

    return begun(await account.last(chat, lambda answer: len(begun(answer)) >= count))


async def stored(account, chat):
    """The records of a short chat's messages, oldest first. They hold more than the HTTP route shows."""
    return sorted(
        (await fetched(account, f"page:{chat}:0", "messages")).values(), key=lambda it: it["number"]
    )


async def task_report(account, chat, number=0):
    async def arrived():
        found = [it for it in await account.messages(chat) if it["aside"] and it["role"] == "assistant"]
        return len(found) > number and found[number]

    return await until(arrived)


def speakers(messages):
    return [message["author"] for message in messages if message["role"] == "assistant"]
