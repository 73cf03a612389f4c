"""Recorded typing passes the gate, keystroke by keystroke."""

import gzip
import json
import os
from pathlib import Path

import pytest
from pycrdt import Text

from plait_sync.client_ids import new_doc
from plait_sync.gate import Admitted
from plait_sync.text import SharedText
from tests.gate.peers import PycrdtPeer, YjsPeer
from tests.gate.sessions import Server


def read_trace(name):
    if "PLAIT_TEST_DATA" not in os.environ:
        pytest.skip("PLAIT_TEST_DATA is not set")
    path = Path(os.environ["PLAIT_TEST_DATA"], "editing-traces", f"{name}.json.gz")
    return json.loads(gzip.decompress(path.read_bytes()))


def assert_ends_on(text, server, yjs):
    doc = new_doc(*server.log)
    assert str(SharedText(doc)) == text
    assert yjs.load(server.log)[0] == text
    server.restart()
    assert server.outline.admit(doc.get_update(), writable=False) == Admitted(b"")


@pytest.mark.parametrize(
    "name", ["sveltecomponent", "json-crdt-patch", pytest.param("seph-blog1", marks=pytest.mark.soak)]
)
def test_one_author_typing_in_yjs(name, yjs):
    trace, server, author = read_trace(name), Server(), YjsPeer(yjs, 3_000_000_000)
    for transaction in trace["txns"]:
        for start, removed, inserted in transaction["patches"]:
            # The traces have no surrogate pairs, so their code points are UTF-16 units.
            assert server.offer(author.ask("spliceUnits", start, start + removed, inserted))
    assert_ends_on(trace["endContent"], server, yjs)


def test_two_authors_typing_at_once_in_pycrdt(yjs):
    trace, server = read_trace("friendsforever"), Server()
    transactions = trace["txns"]
    authors, seen, updates = [PycrdtPeer(1), PycrdtPeer(2)], [set(), set()], []
    for index, transaction in enumerate(transactions):
        author, known = authors[transaction["agent"]], seen[transaction["agent"]]
        unseen, parents = set(), list(transaction["parents"])
        while parents:
            if (parent := parents.pop()) not in known:
                known.add(parent)
                unseen.add(parent)
                parents += transactions[parent]["parents"]
        for parent in sorted(unseen):
            author.apply(updates[parent])
        # The trace is ASCII, so its code points are pycrdt's bytes.
        text = author.doc.get("content", type=Text)
        with author.doc.transaction():
            for start, removed, inserted in transaction["patches"]:
                del text[start : start + removed]
                text.insert(start, inserted)
        updates.append(author.updates[-1])
        known.add(index)
        assert server.offer(updates[-1])
    assert_ends_on(trace["endContent"], server, yjs)
