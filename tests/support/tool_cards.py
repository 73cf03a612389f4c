"""Finds a tool's card in a chat, and presses its buttons."""

from uuid import uuid4

from tests.support.scripted_model import ToolCall
from tests.support.transcript import cards

QUESTION = ToolCall(
    "ask_user", {"questions": [{"question": "Which?", "options": [{"label": "Tea"}, {"label": "Coffee"}]}]}
)


def order(item="tea"):
    return ToolCall("place_order", {"item": item})


def look_up(item="tea"):
    return ToolCall("look_up", {"item": item})


def outcomes(message):
    return [card["status"] for card in cards(message)]


def changes(message):
    return [(change["action"], change["name"]) for change in message["changes"]]


def results(request):
    return [message for message in request.messages if message.role == "tool"]


class Card:
    """The calls of the last answer that have one status."""

    @classmethod
    async def shown(cls, account, chat, status):
        self = cls()
        self.answer = await account.last(chat, lambda answer: status in outcomes(answer))
        self.target = {"chat_id": chat, "message_id": self.answer["id"]}
        self.parts = [i for i, part in enumerate(self.answer["parts"]) if part.get("status") == status]
        self.call = self.answer["parts"][self.parts[0]]
        return self

    def decision(self, decision="allow"):
        id = str(uuid4())
        return {"id": id, "type": "tool.decide", **self.target, "parts": self.parts, "decision": decision}

    async def decide(self, account, decision="allow"):
        await account.command(**self.decision(decision))

    async def reply(self, account, *replies):
        await account.command("tool.answer", **self.target, part=self.parts[0], replies=replies)

    async def cancel(self, account):
        await account.command("tool.cancel", **self.target, part=self.parts[0])


async def approve(account, chat, decision="allow"):
    card = await Card.shown(account, chat, "approval")
    await card.decide(account, decision)
    return card
