"""Real typing, and text in every script, through real sockets."""

import random

import pytest

from plait_sync.frames import Update
from tests.gate.peers import PycrdtPeer, YjsPeer, YpyPeer, random_splice, y_py
from tests.gate.traces import ONE_AUTHOR, TWO_AUTHORS, read_trace, typed_alone, typed_together
from tests.sync.inside import compact
from tests.sync.line import Line


@pytest.mark.parametrize("name", ONE_AUTHOR)
async def test_one_authors_trace_reaches_its_end_content(name, owner, viewer, file, doc, yjs):
    trace, writer, reader = read_trace(name), await Line.open(owner, doc), await Line.open(viewer, doc)
    for update in typed_alone(trace, yjs):
        if (seq := await writer.post(doc, update)) % 1000 == 0:
            await writer.saved(seq)
    if seq % 1000:
        await writer.saved(seq)
    await reader.so_far()
    assert yjs.load(reader.updates(doc))[0] == trace["endContent"]
    assert (await Line.open(viewer, doc)).text(doc) == await owner.file_text(file) == trace["endContent"]


async def test_two_authors_trace_reaches_its_end_content_from_two_clients(owner, editor, file, doc, yjs):
    trace, lines = read_trace(TWO_AUTHORS), [await Line.open(owner, doc), await Line.open(editor, doc)]
    seqs, sent, saved = [], [0, 0], [0, 0]

    async def wait_for(author, seq):
        if saved[author] < seq:
            await lines[author].saved(seq)
            saved[author] = lines[author].received[-1].seq

    for update, author, heard in typed_together(trace):
        if heard:
            await wait_for(1 - author, seqs[max(heard)])
        sent[author] = await lines[author].post(doc, update)
        seqs.append(sent[author])
    for author in (0, 1):
        await wait_for(author, sent[author])
    for line in lines:
        await line.so_far()
        assert line.text(doc) == yjs.load(line.updates(doc))[0] == trace["endContent"]
    assert await owner.file_text(file) == trace["endContent"]


@pytest.mark.parametrize("seed", range(3))
async def test_emoji_cyrillic_cjk_and_combining_marks_read_the_same_everywhere(
    workspace, owner, file, doc, yjs, seed
):
    rng = random.Random(seed)
    peers = [YjsPeer(yjs, 4_000_000_000), PycrdtPeer(2), *([YpyPeer(3)] if y_py else [])]
    lines = [await Line.open(owner, doc) for _ in peers]
    for _ in range(40):
        for peer, line in zip(peers, lines, strict=True):
            await line.saved(await line.post(doc, peer.splice(*random_splice(rng, peer.text()))))
        for peer, line in zip(peers, lines, strict=True):
            await line.so_far()
            for frame in line.received:
                if isinstance(frame, Update):
                    peer.apply(frame.update)
            line.received.clear()
    await compact(workspace, doc)
    text = await owner.file_text(file)
    assert not text.isascii()
    assert {peer.text() for peer in peers} == {text}
    assert yjs.load((await Line.open(owner, doc)).updates(doc))[0] == text
