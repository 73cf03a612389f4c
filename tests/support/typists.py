"""People who type into a file, connected or not."""

from plait_sync.client_ids import new_doc
from plait_sync.text import SharedText


def type_after(text, anchor, words):
    at = str(text).index(anchor) + len(anchor)
    text.splice(at, at, words)


class Typist:
    @classmethod
    async def open(cls, account, file):
        self = cls()
        self.device = await account.connect()
        self.replica = await self.device.open(f"file:{file}")
        return self

    async def type(self, anchor, words):
        await self.device.until(lambda: anchor in str(self.replica.text))
        type_after(self.replica.text, anchor, words)
        await self.device.settled()

    async def sees(self, expected):
        await self.device.until(lambda: str(self.replica.text) == expected)

    def go_offline(self):
        """From here on, `type_offline` works on the text as it is now, and tells nobody."""
        self._apart = new_doc(self.replica.doc.get_update())

    def type_offline(self, anchor, words):
        type_after(SharedText(self._apart), anchor, words)

    async def come_back(self):
        self.replica.doc.apply_update(self._apart.get_update())
        await self.device.settled()

    def select(self, passage):
        start = str(self.replica.text).index(passage)
        spans = self.replica.text.spans(start, start + len(passage))
        return {"file_id": self.replica.id.removeprefix("file:"), "text": passage, "spans": spans}
