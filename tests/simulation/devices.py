"""The two clients behind one face. A seat is where a person acts: a browser's tab, or the Python client."""

from contextlib import AsyncExitStack
from uuid import uuid4

from pycrdt import Map, Text

from plait_sync.client import Client
from tests.device.browsers import transcript
from tests.support.waiting import until

# A silent socket, a frozen leader and a closed tab's work are all noticed within a run.
TIMING = {"quiet": 1500, "pong": 3000, "rollCall": 1000, "review": 2000}
# All tabs share one thread. When it lags, no computer has slept.
TIMING |= {"slept": 600_000}


class TabSeat:
    def __init__(self, browser, wire, docs):
        self.wire = wire
        self._browser, self._docs = browser, docs
        self._histories = []

    def __getattr__(self, name):
        return getattr(self._tab, name)

    async def open(self):
        self._tab = await self._browser.tab()
        for doc in self._docs:
            await self._tab.read(doc)
        await self._tab.record(self._docs.page)

    async def close(self):
        await self._tab.crash()
        await self._tab.forget()

    async def restart(self):
        """The tab dies as soon as it has said that its work is safe."""
        await self._browser.fail(None)

        async def is_safe():
            return (await self._tab.view())["work"] in ("saved", "on_device")

        await until(is_safe)
        self._histories = await self.histories()
        await self.close()
        await self.open()

    async def fail_store(self, fault):
        await self._browser.fail(fault)

    async def submit(self, command, lane):
        return await self._tab.send(command, {"lane": lane} if lane else {})

    async def send_draft(self, doc, chat):
        return await self._tab.sendDraft(doc, chat)

    async def is_saved(self):
        return (await self._tab.view())["work"] == "saved"

    async def refusals(self):
        return (await self._tab.view())["returned"]

    async def histories(self):
        return [*self._histories, await self._tab.history()]


class PythonSeat:
    def __init__(self, account, wire, docs):
        self.wire = wire
        self._account, self._docs = account, docs
        self._stack = AsyncExitStack()
        self._commands, self._returned = [], []

    async def open(self):
        client = Client(
            f"{self.wire.url.replace('http', 'ws')}/sync",
            self._account.token,
            retry_seconds=0.02,
            exit_seconds=None,
        )
        self._client = await self._stack.enter_async_context(client)
        for doc in self._docs:
            await client.open(doc)

    async def close(self):
        await self._stack.aclose()

    async def restart(self):
        """Its outbox is in memory, so it leaves only when all is saved, and starts only when it has a server."""
        if self._client.is_online and await self.is_saved():
            self._returned += self._client.returned
            self.wire.plug_in()
            self.wire.cut()
            await self.close()
            await self.open()

    async def wake(self):
        """It has no wake of its own, and its keep-alive takes longer than a run."""
        if self.wire.is_silent:
            self.wire.cut()

    async def type(self, doc, words, anchor):
        text = self._client.replicas[doc].text
        at = str(text).find(anchor)
        at = 0 if at < 0 else at + len(anchor)
        text.splice(at, at, words)

    async def erase(self, doc, words):
        text = self._client.replicas[doc].text
        at = str(text).find(words)
        if at >= 0:
            text.splice(at, at + len(words), "")
        return at >= 0

    async def submit(self, command, lane):
        id = str(uuid4())
        self._commands.append(self._client.send(command | {"id": id}, lane=lane))
        return id

    async def send_draft(self, doc, chat):
        draft = self._client.replicas[doc].text
        if not (text := str(draft)):
            return None
        spans = draft.spans(0, len(text))
        draft.splice(0, len(text), "")
        command = {
            "type": "message.send",
            "chat_id": chat,
            "text": text,
            "draft": {"doc": doc, "spans": spans},
        }
        return {"id": await self.submit(command, chat), "text": text, "spans": spans}

    async def is_saved(self):
        replicas = self._client.replicas.values()
        return all(done.done() for done in self._commands) and all(each.is_saved for each in replicas)

    async def refusals(self):
        failed = [done.exception() for done in self._commands if done.exception()]
        return failed + self._returned + self._client.returned

    async def histories(self):
        return []

    async def text(self, doc):
        return str(self._client.replicas[doc].text)

    async def transcript(self, chat):
        return await transcript(self._roots, chat)

    async def _roots(self, doc):
        doc = self._client.replicas[doc].doc
        maps = {name: dict(doc.get(name, type=Map)) for name in ("head", "messages", "parts")}
        return maps | {key: str(doc.get(key, type=Text)) for key in maps["parts"]}
