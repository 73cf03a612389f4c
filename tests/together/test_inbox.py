import asyncio
from uuid import UUID, uuid4

from msgspec import convert

from plait.chats import notices
from plait.chats.chat import Chat
from plait.inbox import entries
from plait.inbox.shape import InboxEntry
from tests.support.account import records
from tests.support.scripted_model import Fail, Hold, ToolCall
from tests.support.tool_cards import QUESTION, Card, order
from tests.support.waiting import until
from tests.together.indexes import inbox, is_open, kinds, listing


async def test_cards_go_to_those_who_can_act_and_settle_for_all(owner, editor, viewer, chat, model):
    model.reply(QUESTION)
    model.reply(order())
    await owner.say(chat, "Order something")
    card = await Card.shown(owner, chat, "question")
    (question,) = await inbox(editor)
    assert (question["kind"], question["text"]) == ("question", "Which?")
    assert question["message"]["id"] == card.answer["id"] and await is_open(editor, question)
    assert (await kinds(owner), await kinds(viewer)) == (["question"], [])

    await card.reply(owner, {"kind": "skip"})
    card = await Card.shown(owner, chat, "approval")
    (approval,) = await inbox(editor)
    assert (approval["kind"], approval["text"]) == ("approval", "place_order")
    assert await is_open(editor, approval) and not await is_open(editor, question)
    await card.decide(owner, "deny")
    assert not await is_open(editor, approval)


async def test_a_card_that_is_partly_decided_stays_open_and_notifies_once(
    owner, editor, project, chat, model
):
    model.reply(order("tea"), order("cake"))
    await owner.say(chat, "Order both")
    card = await Card.shown(owner, chat, "approval")
    (entry,) = await inbox(editor)
    await owner.command("tool.decide", **card.target, parts=card.parts[1:], decision="deny")
    await until(lambda: is_open(editor, entry))
    assert await inbox(editor) == [entry]
    await owner.command("turn.stop", chat_id=chat)
    assert not await is_open(editor, entry)


async def test_a_quick_answer_is_no_news_but_a_failure_is(owner, editor, chat, model):
    await owner.ask(chat, "Hello")
    assert await inbox(owner) == []
    model.reply(Fail(400, "Out of credit"))
    answer = await editor.ask(chat, "Hello")
    (entry,) = await inbox(editor)
    assert (entry["kind"], entry["message"]["id"]) == ("failed", answer["id"])
    assert "Out of credit" in entry["text"] and await inbox(owner) == []


async def test_work_of_many_steps_is_reported(owner, chat, model):
    for step in range(notices.LONG_STEPS):
        model.reply(ToolCall("search_files", {"query": f"word {step}"}))
    model.reply("Nothing found.")
    await owner.ask(chat, "Search")
    assert [(entry["kind"], entry["text"]) for entry in await inbox(owner)] == [
        ("finished", "Nothing found.")
    ]


async def test_long_work_is_reported_to_everyone_who_asked(workspace, owner, editor, viewer, chat, model):
    model.reply("Working ", Hold())
    model.reply(hold := Hold(), "Done.")
    await owner.say(chat, "Begin")
    await owner.last(chat, lambda answer: answer["text"])
    await editor.say(chat, "And more")
    await until(lambda: len(model.requests) == 2)
    async with (await workspace.engine()).transaction() as tx:
        aged = await Chat.load(tx, UUID(chat))
        aged.head.turn.worked += notices.LONG_SECONDS
        await aged.save()
    hold.release()
    await owner.settled(chat)
    assert [await kinds(account) for account in (owner, editor, viewer)] == [["finished"], ["finished"], []]


async def test_read_state_reaches_other_devices_and_no_other_person(owner, editor, viewer, chat):
    phone = await editor.connect()
    index = await phone.open(f"person:{editor.id}")
    ids = [await owner.say(chat, f"@{editor.name} @{viewer.name} {n}", aside=True) for n in range(2)]
    first, second = (entry["id"] for entry in await inbox(editor))
    await viewer.command("inbox.remove", entries=[first, second])
    await editor.command("inbox.read", entries=[first, str(uuid4())])
    await phone.until(lambda: records(index, "inbox").get(ids[0], {}).get("read"))
    assert not records(index, "inbox")[ids[1]]["read"]
    await editor.command("inbox.remove", entries=[first])
    await phone.until(lambda: list(records(index, "inbox")) == ids[1:])
    assert [entry["read"] for entry in await inbox(viewer)] == [False, False]


async def test_a_late_read_leaves_a_newer_entry_unread(owner, chat, model):
    for _ in range(2):
        old = await inbox(owner)
        model.reply(Fail(400))
        await owner.ask(chat, "Hello")
    await owner.command("inbox.read", entries=[old[0]["id"]])
    assert [entry["read"] for entry in await inbox(owner)] == [False]


async def test_a_full_inbox_drops_read_entries_first_and_then_the_oldest(workspace, owner, editor, chat):
    await owner.say(chat, f"@{editor.name} first", aside=True)
    (first,) = await inbox(editor)
    async with (await workspace.engine()).transaction() as tx:
        stored = await entries.of(tx, editor.id)
        for n in range(1, entries.MAX_ENTRIES):
            stored[n] = convert(first | {"at": n, "text": str(n), "read": n >= 180}, InboxEntry)
    await owner.say(chat, f"@{editor.name} last", aside=True)
    texts = [entry["text"].split()[-1] for entry in await inbox(editor)]
    assert texts == [*map(str, range(31, 180)), "first", "last"]


async def test_entries_go_with_their_chat(owner, editor, project, chat):
    other = await owner.new_chat(project)
    for id in (chat, other):
        await owner.say(id, f"@{editor.name} look", aside=True)
    await owner.command("chat.delete", chat_id=chat)
    assert [entry["chat"] for entry in await inbox(editor)] == [other]


async def test_a_viewer_loses_cards_and_a_leaver_loses_everything(owner, editor, project, chat, model):
    elsewhere = await owner.new_chat(await owner.new_project(editor=editor))
    await owner.say(elsewhere, f"@{editor.name} hello", aside=True)
    model.reply(QUESTION)
    await owner.say(chat, f"@{editor.name} the secret plan")
    await Card.shown(owner, chat, "question")
    assert await kinds(editor) == ["mention", "mention", "question"]
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    assert await kinds(editor) == ["mention", "mention"]
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    assert [entry["chat"] for entry in await inbox(editor)] == [elsewhere]


async def test_mentions_racing_across_projects_and_with_a_removal_all_commit(owner, editor, viewer):
    projects = [await owner.new_project(editor=editor, admin=viewer) for _ in range(3)]
    chats = [await owner.new_chat(project) for project in projects]
    names = [f"@{account.name}" for account in (owner, editor, viewer)]
    sends = [
        author.say(chat, " ".join(names[::order]), aside=True)
        for _ in range(3)
        for chat in chats
        for author, order in ((owner, 1), (editor, -1))
    ]
    removal = owner.command("member.set", project_id=projects[0], user=viewer.name, role=None)
    await asyncio.gather(*sends[:9], removal, *sends[9:])
    assert sorted(entry["chat"] for entry in await inbox(viewer)) == sorted(chats[1:] * 6)
    assert len(await inbox(editor)) == 9
    assert (await listing(owner, projects[0], chats[0]))["written"]["number"] == 6
