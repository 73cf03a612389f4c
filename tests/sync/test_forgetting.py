"""Deleted text leaves even a short log."""

from tests.operating.inside import clean
from tests.sync.inside import log_length, stored_text
from tests.sync.line import Line


async def test_upkeep_drops_deleted_text_from_a_short_log(workspace, owner, doc, author):
    line = await Line.open(owner, doc)
    await line.edit(doc, author.splice(0, 0, "Key: hunter2"))
    await line.edit(doc, author.splice(5, 12, ""))
    await clean(workspace)
    assert await log_length(workspace, doc) == 0
    ((state,),) = await workspace.sql("SELECT state FROM document_snapshots WHERE doc = $1", doc)
    assert b"hunter2" not in state
    assert await stored_text(workspace, doc) == "Key: "
