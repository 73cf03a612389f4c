"""Recorded typing passes the gate, keystroke by keystroke."""

import pytest

from plait_sync.client_ids import new_doc
from plait_sync.gate import Admitted
from plait_sync.text import SharedText
from tests.gate.sessions import Server
from tests.gate.traces import ONE_AUTHOR, TWO_AUTHORS, read_trace, typed_alone, typed_together


def assert_ends_on(text, server, yjs):
    doc = new_doc(*server.log)
    assert str(SharedText(doc)) == text
    assert yjs.load(server.log)[0] == text
    server.restart()
    assert server.outline.admit(doc.get_update(), writable=False) == Admitted(b"")


@pytest.mark.parametrize("name", ONE_AUTHOR)
def test_one_author_typing_in_yjs(name, yjs):
    trace, server = read_trace(name), Server()
    for update in typed_alone(trace, yjs):
        assert server.offer(update)
    assert_ends_on(trace["endContent"], server, yjs)


def test_two_authors_typing_at_once_in_pycrdt(yjs):
    trace, server = read_trace(TWO_AUTHORS), Server()
    for update, _, _ in typed_together(trace):
        assert server.offer(update)
    assert_ends_on(trace["endContent"], server, yjs)
