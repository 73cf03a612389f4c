"""Adds parts to an answer with no lock and no replica, as updates for the group commit."""

from copy import copy

import msgspec

from plait.chats.pages import Post
from plait.chats.shape import Part
from plait_sync import map_updates
from plait_sync.client_ids import fresh_client_id
from plait_sync.map_updates import MapUpdate, Write
from plait_sync.updates import CLOCK_BITS, EDGE, decode_vector


class Scribe:
    """While a model writes, nobody changes its answer without moving the fence, which refuses these updates."""

    def __init__(self, answer: Post) -> None:
        """Make it last in its transaction: the answer's record must stay as it is here."""
        page, self._message = answer.page, copy(answer.message)
        self.page_id = page.id
        # A Yjs value names the one that it replaces, and pycrdt tells only the id of its latest write.
        page.messages.discard(self._message.id)
        answer.save()
        self.clocks = decode_vector(page.doc.get_state())
        own = page.doc.client_id
        self._values = {("messages", str(self._message.id)): own << CLOCK_BITS | self.clocks[own] - 1}
        self._client = self.new_writer()

    def new_writer(self) -> int:
        while (client := fresh_client_id()) in self.clocks:
            pass
        self.clocks[client] = 0
        return client

    def key(self, index: int) -> str:
        return f"{self._message.id}:{index}"

    def add(self, part: Part) -> tuple[int, bytes]:
        index, message = self._message.parts, self._message
        message.parts += 1
        return index, self._update(("parts", self.key(index), part), ("messages", str(message.id), message))

    def put(self, index: int, part: Part) -> bytes:
        """Replaces a part that `add` made."""
        return self._update(("parts", self.key(index), part))

    def _update(self, *records: tuple[str, str, object]) -> bytes:
        client, writes = self._client, []
        for root, key, record in records:
            id, replaced = client << CLOCK_BITS | self.clocks[client], self._values.get((root, key), EDGE)
            name = (root.encode(), key.encode()) if replaced == EDGE else None
            writes.append(Write(id, 1, replaced, name, msgspec.json.encode(record)))
            self._values[root, key] = id
            self.clocks[client] += 1
        return map_updates.encode(MapUpdate({client: writes}, {}))
