"""Two nodes on one database."""

import asyncio

from plait_sync import bus
from plait_sync.frames import Announce, Closed, Peers, Update
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript
from tests.support.waiting import until
from tests.sync.inside import InnerNode
from tests.sync.line import Line, kinds

LISTENERS = f"""FROM pg_stat_activity WHERE query = 'LISTEN "{bus.CHANNEL}"'"""


async def test_two_servers_share_edits_answers_and_presence_and_outlive_their_listeners(
    workspace, owner, editor, project, doc, model
):
    url = f"ws://{await workspace.start_node()}/sync"
    workspace.cleanup.push_async_callback(workspace.stop, workspace.processes[-1])
    here, there = await owner.connect(), await editor.connect(url)
    mine, theirs = await here.open(doc), await there.open(doc)
    chat = await owner.new_chat(project)
    transcript = await Transcript.open(editor, chat, url)
    model.reply("One ", hold := Hold(), "two")
    await there.send({"type": "message.send", "chat_id": chat, "text": "Count"})
    await transcript.shows(["Count", "One "])

    assert len(await workspace.sql(f"SELECT pg_terminate_backend(pid, 30000) {LISTENERS}")) >= 2
    hold.release()
    for _ in range(50):
        mine.text.append("a")
        theirs.text.append("b")
    await transcript.shows(["Count", "One two"])
    await until(lambda: str(mine.text) == str(theirs.text) and len(str(mine.text)) == 100)

    # Presence travels only on the bus, so its arrival shows that both listen again.
    for sender, receiver in [(mine, theirs), (theirs, mine)]:
        await until(lambda s=sender, r=receiver: s.announce({}) or s.doc.client_id in r.peers)


async def test_a_node_that_hears_nothing_on_the_bus_is_only_late(
    workspace, owner, editor, project, doc, author, monkeypatch
):
    monkeypatch.setattr(bus, "listen", lambda *_: asyncio.Event().wait())
    url = (await InnerNode.start(workspace)).url
    writer, deaf = await Line.open(owner, doc), await Line.open(editor, doc, url=url)
    await writer.send(Announce(doc, 7, "{}"))
    await writer.next(Peers)
    await writer.edit(doc, author.splice(0, 0, "late"))
    await deaf.next(Update)
    assert deaf.text(doc) == "late"
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    assert not (await deaf.next(Closed)).problem.retry
    await editor.call("DELETE", "/api/session")
    assert await deaf.close_code() == 4401
    assert "peers" not in kinds(deaf.received)


async def test_an_edit_sent_through_two_nodes_at_once_is_there_once(workspace, owner, file, doc, author):
    lines = [await Line.open(owner, doc, url=url) for url in (None, (await InnerNode.start(workspace)).url)]
    for index in range(20):
        update = author.splice(index, index, "x")
        assert kinds(await asyncio.gather(*(line.edit(doc, update) for line in lines))) == ["saved"] * 2
    assert await owner.file_text(file) == "x" * 20


async def test_nodes_send_news_only_once_they_know_of_each_other(own_workspace):
    await own_workspace.stop()
    await own_workspace.postgres.start()
    try:
        first = (await InnerNode.start(own_workspace)).engine.bus
        await until(lambda: not first.news_of(["site"]))
        second = (await InnerNode.start(own_workspace)).engine.bus
        await until(lambda: second._has_greeted and first.news_of(["site"]) and second.news_of(["site"]))
    finally:
        await own_workspace.cleanup.aclose()
        await own_workspace.postgres.stop()
