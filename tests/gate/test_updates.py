import random

import pytest
from pycrdt import Text

from plait_sync import client_ids, updates
from plait_sync.client_ids import new_doc
from plait_sync.problems import Refusal
from tests.gate import forge
from tests.gate.peers import PycrdtPeer, YjsPeer, random_text


@pytest.mark.parametrize("value", [0, 127, 128, 16383, 16384, 2**32, 2**53 - 1])
def test_numbers_and_bytes_read_back(value):
    out = bytearray(b"x" + updates.varint(value))
    assert out[1:] == forge.number(value)
    middle = len(out)
    updates.write_varbytes(out, b"y" * 200)
    assert updates.read_varint(out, 1) == (value, middle)
    assert updates.read_varbytes(bytes(out), middle) == (b"y" * 200, len(out))


def test_vectors_match_those_of_yjs(yjs):
    clocks = {7: 3, 2**53 - 1: 200, 0: 1}
    peer = YjsPeer(yjs, 1)
    for client, clock in clocks.items():
        peer.apply(updates.append_update("content", client, 0, "x" * clock))
    assert updates.encode_vector(clocks) == peer.vector()
    assert updates.decode_vector(peer.vector()) == clocks


@pytest.mark.parametrize(
    "vector",
    [
        b"",
        b"\0\0",
        b"\x80" * 100,
        forge.numbers(1, 5),
        forge.numbers(1, 2**53, 1),
        forge.numbers(1, 5, 2**31),
        forge.number(100_001) + b"\1\1" * 100_001,
    ],
    ids=["empty", "trailing", "endless", "cut short", "client", "clock", "clients"],
)
def test_malformed_vector_is_refused(vector):
    with pytest.raises(Refusal) as refusal:
        updates.decode_vector(vector)
    assert refusal.value.code == "invalid"


@pytest.mark.parametrize("text", ["a😀b", "a😀", "😀"])
def test_vector_inside_a_pair_leaves_the_document_whole(text):
    peer = PycrdtPeer(5)
    peer.splice(0, 0, text)
    state = peer.since()
    for clock in range(6):
        peer.since(updates.encode_vector({5: clock}))
    assert peer.since() == state


def test_appends_made_without_a_doc_read_as_one_text(yjs):
    rng = random.Random(0)
    tokens = [random_text(rng) for _ in range(256)]
    log = {"content": [], "часть:1": []}
    for root, appends in log.items():
        clock = 0
        for token in tokens:
            appends.append(updates.append_update(root, 2**32 - 1, clock, token))
            clock += updates.utf16_length(token)
        assert str(new_doc(updates.merge(appends)).get(root, type=Text)) == "".join(tokens)
    assert yjs.load(log["content"])[0] == "".join(tokens)


def test_fresh_ids_fit_32_bits_and_differ():
    ids = {client_ids.fresh_client_id() for _ in range(1000)}
    assert len(ids) > 990
    assert all(0 < client < 2**32 for client in ids)


def test_new_replica_avoids_an_id_in_the_document(monkeypatch):
    monkeypatch.setattr(client_ids, "fresh_client_id", iter([5, 6]).__next__)
    doc = new_doc(updates.append_update("content", 5, 0, "taken"))
    assert (doc.client_id, str(doc.get("content", type=Text))) == (6, "taken")
