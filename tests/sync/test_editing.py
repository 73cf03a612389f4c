import pytest

from plait_sync.frames import Resync, Saved
from plait_sync.gate import MAX_UPDATE_BYTES
from tests.gate import forge
from tests.sync.inside import locked, log_length, stored_text
from tests.sync.line import Line, kinds


async def test_e1_an_edit_needs_a_subscription(workspace, owner, doc, author):
    line, update = await Line.open(owner), author.splice(0, 0, "early")
    assert (await line.edit(doc, update)).problem.retry
    assert await log_length(workspace, doc) == 0
    await line.subscribe(doc)
    assert await line.edit(doc, update) == Saved(doc, 2)


async def test_e2_saved_covers_every_earlier_edit(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    for index in range(600):
        await line.post(doc, author.splice(index, index, "x"))
    seq = 0
    while seq < 600:
        seq = (await line.next(Saved)).seq
        assert len(await stored_text(workspace, doc)) >= seq


async def test_e2_large_and_small_edits_keep_their_order(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    for size in (1, 100_000, 1, 1, 100_000, 1):
        seq = await line.post(doc, author.splice(0, 0, "x" * size))
    await line.saved(seq)
    assert await stored_text(workspace, doc) == author.text()


async def test_e3_an_edit_that_changes_nothing_is_saved_even_from_a_viewer(
    workspace, owner, viewer, doc, author
):
    update = author.splice(0, 0, "once")
    for account in (owner, owner, viewer):
        assert await (await Line.open(account, doc)).edit(doc, update) == Saved(doc, 1)
    assert await log_length(workspace, doc) == 1


async def test_e3_a_repeat_is_not_saved_before_its_original(workspace, owner, doc, author):
    first, second = await Line.open(owner, doc), await Line.open(owner, doc)
    update = author.splice(0, 0, "once")
    async with locked(workspace, doc):
        for line in (first, second):
            await line.post(doc, update)
            assert await line.so_far() == []
        first.socket.transport.abort()
    await second.saved(1)
    assert await stored_text(workspace, doc) == "once"


async def test_e4_an_edit_after_a_gap_is_asked_for_again(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, author.splice(0, 0, "one "))
    vector = author.vector()
    author.splice(4, 4, "two ")
    assert await line.edit(doc, author.splice(8, 8, "three")) == Resync(doc, 2, vector)
    assert await log_length(workspace, doc) == 1
    assert await line.edit(doc, author.since(vector)) == Saved(doc, 3)
    assert await stored_text(workspace, doc) == "one two three"


async def test_e4_the_vector_counts_only_what_is_committed(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    async with locked(workspace, doc):
        await line.post(doc, author.splice(0, 0, "one "))
        vector = author.vector()
        author.splice(4, 4, "two ")
        await line.post(doc, author.splice(8, 8, "three"))
        assert await line.so_far() == []
    assert await line.next(Resync, Saved) == Resync(doc, 2, vector)
    assert await line.next(Saved) == Saved(doc, 1)


@pytest.mark.parametrize(
    ("update", "code"),
    [
        (forge.update((2, 0, forge.item("x" * MAX_UPDATE_BYTES))), "too_large"),
        (forge.update((2, 0, forge.item("x", root="other"))), "invalid"),
        (forge.nested_arrays(40_000), "invalid"),
        (forge.update(deleted=[(1, (1, 1))]), "invalid"),
        (b"\x01\x01", "invalid"),
    ],
    ids=["size", "another root", "deep values", "half an emoji", "cut short"],
)
async def test_e5_a_bad_edit_is_rejected_and_the_document_goes_on(workspace, owner, doc, update, code):
    line = await Line.open(owner, doc)
    await line.edit(doc, forge.update((1, 0, forge.item("a😀b"))))
    problem = (await line.edit(doc, update)).problem
    assert (problem.code, problem.retry) == (code, False)
    assert await line.edit(doc, forge.update((1, 4, forge.item("c", (1, 3))))) == Saved(doc, 3)
    assert await stored_text(workspace, doc) == line.text(doc) == "a😀bc"


async def test_e5_viewers_write_nothing_and_nobody_edits_a_chat(owner, viewer, project, doc, author):
    chat, update = f"chat:{await owner.new_chat(project)}", author.splice(0, 0, "forged")
    watcher = await Line.open(owner, doc, chat)
    for account, target in [(viewer, doc), (owner, chat)]:
        assert (await (await Line.open(account, target)).edit(target, update)).problem.code == "forbidden"
    assert kinds(await watcher.so_far()) == []


async def test_an_edit_may_build_on_text_that_the_server_wrote(owner, file, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, author.splice(0, 0, "typed"))
    await owner.request("PUT", f"/api/files/{file}/content", data=b"typed and uploaded")
    await line.so_far()
    author.apply(line.updates(doc)[-1])
    assert await line.edit(doc, author.splice(18, 18, "!")) == Saved(doc, 2)
    assert await owner.file_text(file) == "typed and uploaded!"
