"""The TypeScript client, run in Node and driven from here."""

import asyncio
import itertools
import json
from pathlib import Path

from tests.support.waiting import until

# Retries come quickly. A silent socket or a frozen leader is given up on as in the product; a slow store is not.
TIMING = {"retryFirst": 20, "retryLongest": 500, "storeRetry": 100, "batch": 50, "store": 600_000}


class Node:
    def __init__(self, process):
        self._process = process
        self._numbers = itertools.count()
        self._answers = {}
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def start(cls):
        pipe = asyncio.subprocess.PIPE
        driver = Path(__file__).with_name("driver.ts")
        return cls(await asyncio.create_subprocess_exec("node", driver, stdin=pipe, stdout=pipe, limit=2**26))

    async def stop(self):
        self._process.stdin.close()
        await self._reader
        assert await self._process.wait() == 0, "The client threw; see the captured output."

    async def browser(self, url, account, *, locks=True, timing=None, token=None):
        address = {"url": f"{url.replace('http', 'ws', 1)}/sync", "person": account.id}
        options = address | {
            "token": token or account.token,
            "locks": locks,
            "timing": TIMING | (timing or {}),
        }
        return Browser(self, await self.call(0, "browser", options))

    async def shift_clock(self, seconds):
        await self.call(0, "shiftClock", seconds)

    async def call(self, handle, method, *values):
        assert not self._reader.done(), "Node has exited."
        number = next(self._numbers)
        self._answers[number] = answer = asyncio.get_running_loop().create_future()
        line = json.dumps({"call": number, "handle": handle, "method": method, "values": values}, default=str)
        self._process.stdin.write(f"{line}\n".encode())
        reply = await answer
        assert "error" not in reply, reply["error"]
        return reply["result"]

    async def _read(self):
        async for line in self._process.stdout:
            reply = json.loads(line)
            self._answer(reply["call"], reply)
        for number in list(self._answers):
            self._answer(number, {"error": "Node has exited."})

    def _answer(self, number, reply):
        if not (answer := self._answers.pop(number)).cancelled():
            answer.set_result(reply)


class _Remote:
    """Has the methods of its twin in driver.ts."""

    def __init__(self, node, handle):
        self._node = node
        self._handle = handle

    def __getattr__(self, method):
        return lambda *values: self._node.call(self._handle, method, *values)

    async def forget(self):
        await self._node.call(0, "forget", self._handle)


class Browser(_Remote):
    async def tab(self):
        return Tab(self._node, await self._node.call(self._handle, "tab"))


class Tab(_Remote):
    async def say(self, chat, text):
        return await self.send({"type": "message.send", "chat_id": chat, "text": text}, {"lane": chat})

    async def roots(self, doc):
        return (await self.read(doc))["roots"]

    async def text(self, doc):
        return (await self.roots(doc)).get("content", "")

    async def transcript(self, chat):
        return await transcript(self.roots, chat)

    async def reaches(self, doc=None, **expected):
        """Waits until the device's status, or a document's state, has these values."""

        async def reached():
            state = await (self.read(doc) if doc else self.view())
            return expected.items() <= state.items()

        await until(reached)

    async def shows(self, doc, text):
        async def shown():
            return await self.text(doc) == text

        await until(shown)


def _message_text(page, message):
    keys = [f"{message['id']}:{index}" for index in range(message["parts"])]
    parts = {key: json.loads(page["parts"][key]) for key in keys}
    return "".join(
        part.get("text", "") + page.get(key, "") for key, part in parts.items() if part["type"] == "text"
    )


async def transcript(roots_of, chat):
    """The messages that a device shows, oldest first, as far back as it has them."""
    head = (await roots_of(f"chat:{chat}")).get("head", {}).get("head", "{}")
    ref, pages, messages = json.loads(head).get("leaf"), {}, []
    while ref:
        if ref["page"] not in pages:
            pages[ref["page"]] = await roots_of(f"page:{chat}:{ref['page']}")
        page = pages[ref["page"]]
        if ref["id"] not in page.get("messages", {}):
            break
        message = json.loads(page["messages"][ref["id"]])
        messages.append(
            {key: message[key] for key in ("id", "role", "status")} | {"text": _message_text(page, message)}
        )
        ref = message["parent"]
    return messages[::-1]


def essentials(messages):
    """The HTTP API's messages, in the form that `transcript` gives."""
    return [{key: message[key] for key in ("id", "role", "status", "text")} for message in messages]
