"""A chat as a device shows it, read from its documents over a real socket."""

from pycrdt import Text

from tests.support.account import records
from tests.support.waiting import until


def said(messages):
    return [message["text"] for message in messages]


def statuses(messages):
    return [message["status"] for message in messages]


def cards(message):
    return [part for part in message["parts"] if part["type"] == "tool"]


class Transcript:
    @classmethod
    async def open(cls, account, chat, url=None):
        self = cls()
        self.chat, self.client, self.pages = chat, await account.connect(url), {}
        self.head = await self.client.open(f"chat:{chat}")
        return self

    @property
    def state(self):
        return records(self.head, "head")["head"]

    @property
    def phase(self):
        return (self.state["turn"] or {}).get("phase")

    async def texts(self):
        texts, ref = [], self.state["leaf"]
        while ref:
            page = self.pages[ref["page"]] = await self.client.open(f"page:{self.chat}:{ref['page']}")
            message, parts = records(page, "messages").get(ref["id"]), records(page, "parts")
            if message is None:
                return None
            keys = [f"{ref['id']}:{index}" for index in range(message["parts"])]
            written = [
                parts[k]["text"] + str(page.doc.get(k, type=Text)) for k in keys if parts[k]["type"] == "text"
            ]
            texts.insert(0, "\n\n".join(written))
            ref = message["parent"]
        return texts

    async def shows(self, expected):
        async def matches():
            return await self.texts() == expected

        try:
            await until(matches)
        except AssertionError:
            assert await self.texts() == expected
