"""Yjs, pycrdt and y-py replicas behind one interface. Positions count code points."""

import json
import subprocess
from pathlib import Path

from pycrdt import Doc, Map

from plait_sync.text import SharedText
from plait_sync.updates import EMPTY_UPDATE

try:
    import y_py
except ImportError:  # It has no wheels past Python 3.12.
    y_py = None

WORDS = [
    "a",
    "to ",
    "\n",
    "привет",
    "漢字",
    "e\u0301",
    "😀",
    "👩‍👩‍👧",
    "𝒳y",
    "🇺🇦",
    "\ufeff",
    "\0",
    "\ufffd",
    "é",
]


def random_text(rng, most=3):
    return "".join(rng.choices(WORDS, k=rng.randint(0, most)))


def random_splice(rng, text):
    start = rng.choice([0, len(text), rng.randint(0, len(text)), rng.randint(0, len(text))])
    return start, min(len(text), start + rng.choice([0, 0, 0, 1, 2, 7])), random_text(rng)


class Yjs:
    """A Node process. Leaving its `with` block ends it."""

    def __enter__(self):
        self._process = subprocess.Popen(
            ["node", "--max-old-space-size=512", Path(__file__).with_name("yjs_peer.mjs")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        return self

    def __exit__(self, *error):
        self._process.communicate()

    def call(self, *request):
        self._process.stdin.write(json.dumps(request, default=bytes.hex).encode() + b"\n")
        self._process.stdin.flush()
        reply = json.loads(self._process.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def merge(self, updates):
        return bytes.fromhex(self.call("merge", updates))

    def load(self, updates, as_maps=False):
        """The text and state of a new replica given these updates."""
        text, state = self.call("load", updates, as_maps)
        return text, bytes.fromhex(state)


class YjsPeer:
    def __init__(self, yjs, client, name="peer"):
        self._yjs, self._name = yjs, name
        yjs.call("open", name, client)

    def ask(self, action, *parameters):
        return bytes.fromhex(self._yjs.call(action, self._name, *parameters))

    def text(self):
        return self._yjs.call("text", self._name)

    def apply(self, update):
        self._yjs.call("apply", self._name, update)

    def vector(self):
        return self.ask("vector")

    def since(self, vector=b"\0"):
        return self.ask("since", vector)

    def splice(self, start, end, new):
        return self.ask("splice", start, end, new)

    def set(self, root, key, value):
        return self.ask("set", root, key, value)

    def maps(self):
        return self._yjs.call("maps", self._name)


class PycrdtPeer:
    def __init__(self, client):
        self.doc = Doc(client_id=client)
        self.shared = SharedText(self.doc)
        self.apply, self.vector, self.since = self.doc.apply_update, self.doc.get_state, self.doc.get_update
        self.updates = updates = []
        self.doc.observe(lambda event: updates.append(event.update))

    def text(self):
        return str(self.shared)

    def splice(self, start, end, new):
        self.updates[:] = [EMPTY_UPDATE]
        self.shared.splice(start, end, new)
        return self.updates[-1]

    def set(self, root, key, value):
        self.updates[:] = [EMPTY_UPDATE]
        shared = self.doc.get(root, type=Map)
        if value is not None:
            shared[key] = value
        elif key in shared:
            del shared[key]
        return self.updates[-1]


class YpyPeer:
    def __init__(self, client):
        self._doc = y_py.YDoc(client)
        self._text = self._doc.get_text("content")

    def text(self):
        return str(self._text)

    def apply(self, update):
        y_py.apply_update(self._doc, update)

    def vector(self):
        return y_py.encode_state_vector(self._doc)

    def since(self, vector=b"\0"):
        return y_py.encode_state_as_update(self._doc, vector)

    def splice(self, start, end, new):
        text, before = self.text(), self.vector()
        offset = len(text[:start].encode())
        with self._doc.begin_transaction() as transaction:
            if end > start:
                self._text.delete_range(transaction, offset, len(text[start:end].encode()))
            if new:
                self._text.insert(transaction, offset, new)
        return self.since(before)
