"""Outbox entries, as a device that was offline has stored them. An edit's update is in base64."""

import base64
from itertools import count
from uuid import uuid4

from pycrdt import Text

from plait_sync.client_ids import new_doc


class Queued:
    def __init__(self):
        self.entries, self._order, self._docs = [], count(1), {}

    def _add(self, kind, **fields):
        self.entries.append({"kind": kind, "key": str(uuid4()), "order": next(self._order), **fields})

    def command(self, type, lane=None, creates=(), after=(), after_docs=(), **fields):
        id = str(uuid4())
        waits = {"afterCommands": list(after), "afterDocs": list(after_docs), "uploads": []}
        about = {
            "id": id,
            "command": {"type": type, **fields},
            "bytes": 100,
            "at": 0,
            "creates": list(creates),
        }
        self._add("command", **about, **waits, **({"lane": lane} if lane else {}))
        return id

    def type(self, doc, text):
        """Each call is one edit, after the last to that document."""
        replica = self._docs.setdefault(doc, new_doc())
        before, content = replica.get_state(), replica.get("content", type=Text)
        content += text
        self._add("edit", doc=doc, update=base64.b64encode(replica.get_update(before)).decode())
