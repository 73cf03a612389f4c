"""A question whose answer is a known text, which the model takes up wherever it was cut off."""

from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript, said, statuses
from tests.support.waiting import until

QUESTION = "Recite"


class Recital:
    """The model stops after each verse until `go_on`, in however many requests."""

    @classmethod
    async def prepare(cls, account, chat, verses=2):
        self = cls()
        self._account, self._chat = account, chat
        self._verses = ["".join(f"слово{verse}-{word}😀 " for word in range(5)) for verse in range(verses)]
        self._holds, self._told = [Hold() for _ in self._verses], 0
        self.text, self.device = "".join(self._verses), await Transcript.open(account, chat)
        self._replica = self.device.head.doc
        account.workspace.model.respond = self._respond
        return self

    def _respond(self, request):
        written = "".join(message.text for message in request.messages if message.role == "assistant")
        # It repeats its last word, as it is asked to.
        start, steps = written.rstrip().rfind(" ") + 1, []
        for verse, hold in zip(self._verses, self._holds, strict=True):
            if start < len(verse):
                steps += [verse[max(0, start) :], hold]
            start -= len(verse)
        return steps

    def ask(self, **fields):
        return self.device.client.send(
            {"type": "message.send", "chat_id": self._chat, "text": QUESTION, **fields}
        )

    async def verse_shown(self):
        await self.device.shows([QUESTION, "".join(self._verses[: self._told + 1])])

    def go_on(self):
        self._holds[self._told].release()
        self._told += 1

    def let_finish(self):
        for hold in self._holds:
            hold.release()

    async def ends_whole(self):
        self.let_finish()
        await self.device.shows([QUESTION, self.text])
        await until(lambda: self.device.state["turn"] is None)
        messages = await self._account.messages(self._chat)
        assert (said(messages), statuses(messages)) == ([QUESTION, self.text], ["done", "done"])
        assert self.device.head.doc is self._replica, "The device was shown something that the server lost."
