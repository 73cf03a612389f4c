"""Recorded typing, as the updates that its authors' editors would have sent."""

import gzip
import json
import os
from pathlib import Path

import pytest
from pycrdt import Text

from tests.gate.peers import PycrdtPeer, YjsPeer

ONE_AUTHOR = ["sveltecomponent", "json-crdt-patch", pytest.param("seph-blog1", marks=pytest.mark.soak)]
TWO_AUTHORS = "friendsforever"


def read_trace(name):
    if "PLAIT_TEST_DATA" not in os.environ:
        pytest.skip("PLAIT_TEST_DATA is not set")
    path = Path(os.environ["PLAIT_TEST_DATA"], "editing-traces", f"{name}.json.gz")
    return json.loads(gzip.decompress(path.read_bytes()))


def typed_alone(trace, yjs):
    author = YjsPeer(yjs, 3_000_000_000)
    for transaction in trace["txns"]:
        for start, removed, inserted in transaction["patches"]:
            # The traces have no surrogate pairs, so their code points are UTF-16 units.
            yield author.ask("spliceUnits", start, start + removed, inserted)


def typed_together(trace):
    """Each update, with its author and the numbers of the other's updates that had just reached them."""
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
        yield updates[-1], transaction["agent"], unseen
