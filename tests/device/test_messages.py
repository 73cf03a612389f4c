from uuid import uuid4

import pytest

from tests.device.browsers import Node, essentials
from tests.support.scripted_model import Hold
from tests.support.waiting import until


async def said(account, chat):
    return [message["text"] for message in await account.messages(chat) if message["role"] == "user"]


async def catches_up(tab, account, chat):
    await account.settled(chat)
    expected = essentials(await account.messages(chat))

    async def same():
        return await tab.transcript(chat) == expected

    await until(same)
    return expected


async def test_m2_message_resent_after_a_lost_ack_appears_once(browser, wire, owner):
    chat = await owner.new_chat()
    lost = wire.lose_next("done")
    tab = await browser.tab()
    message = await tab.say(chat, "once")
    await tab.reaches(work="saved", returned=[])
    assert lost == [{"type": "done", "id": message}]
    assert [m["text"] for m in await catches_up(tab, owner, chat)] == ["once", "You said: once"]


async def test_work_from_an_offline_cold_start_arrives_once_after_the_browser_was_closed(
    browser, wire, owner
):
    old_file = await owner.new_file("old.md", "Read offline.")
    tab = await browser.tab()
    await tab.shows(f"file:{old_file}", "Read offline.")
    await tab.close()
    wire.unplug()

    tab = await browser.tab()
    await tab.shows(f"file:{old_file}", "Read offline.")
    await tab.type(f"file:{old_file}", " Edited too.", "offline.")
    chat, file, project = str(uuid4()), str(uuid4()), {"project_id": owner.project}
    await tab.send(
        {"type": "chat.create", "chat_id": chat} | project, {"lane": chat, "creates": [f"chat:{chat}"]}
    )
    await tab.say(chat, "from the train")
    await tab.send(
        {"type": "file.create", "file_id": file, "path": "new.md"} | project, {"creates": [f"file:{file}"]}
    )
    await tab.type(f"file:{file}", "Привет 😀", "")
    await tab.reaches(work="on_device", link="offline")
    await tab.crash()

    wire.plug_in()
    tab = await browser.tab()
    await tab.reaches(work="saved", returned=[])
    assert await said(owner, chat) == ["from the train"]
    assert await owner.file_text(file) == "Привет 😀"
    assert await owner.file_text(old_file) == "Read offline. Edited too."


@pytest.mark.parametrize("locks", [True, False])
@pytest.mark.parametrize("closed", [0, 1])
async def test_two_offline_tabs_both_send_and_one_is_closed(node, wire, owner, closed, locks):
    chat = await owner.new_chat()
    wire.unplug()
    browser = await node.browser(wire.url, owner, locks=locks)
    tabs = [await browser.tab(), await browser.tab()]
    for tab, text in zip(tabs, ["first", "second"], strict=True):
        await tab.reaches(work="on_device" if text == "second" else "saved")
        await tab.say(chat, text)
        await tab.reaches(work="on_device")
    await tabs.pop(closed).crash()
    wire.plug_in()
    await tabs[0].reaches(work="saved", returned=[])
    assert await said(owner, chat) == ["first", "second"]


async def test_the_same_draft_sent_from_two_offline_devices_is_one_message(node, wire, owner):
    chat = await owner.new_chat()
    draft = f"draft:{owner.id}:{chat}"
    laptop, phone = [await (await node.browser(wire.url, owner)).tab() for _ in range(2)]
    await laptop.type(draft, "Started here", "")
    await phone.shows(draft, "Started here")
    await phone.type(draft, ", finished there 😀", "here")
    await laptop.shows(draft, "Started here, finished there 😀")
    wire.unplug()
    for tab in (laptop, phone):
        await tab.sendDraft(draft, chat)
    await phone.type(draft, "Next", "")
    wire.plug_in()
    for tab in (laptop, phone):
        await tab.reaches(work="saved", returned=[])
        await tab.shows(draft, "Next")
    assert await said(owner, chat) == ["Started here, finished there 😀"]


async def test_r3_a_device_seven_turns_behind_sends_and_no_turn_disappears(browser, wire, owner):
    chat = await owner.new_chat()
    await owner.say(chat, "turn 0")
    tab = await browser.tab()
    await catches_up(tab, owner, chat)
    wire.unplug()
    await tab.say(chat, "turn 8")
    for turn in range(1, 8):
        await owner.say(chat, f"turn {turn}")
        await owner.settled(chat)
    wire.plug_in()
    await tab.reaches(work="saved")
    shown = [message["text"] for message in await catches_up(tab, owner, chat)]
    assert shown == [text for turn in range(9) for text in (f"turn {turn}", f"You said: turn {turn}")]


@pytest.mark.parametrize("noticed_by", ["wake", "clock", "heartbeat"])
async def test_c4_a_silent_socket_is_replaced(node, wire, owner, noticed_by):
    chat = await owner.new_chat()
    hour = 3_600_000
    timing = {"quiet": 100, "pong": 1000} if noticed_by == "heartbeat" else {"quiet": hour, "pong": hour}
    tab = await (await node.browser(wire.url, owner, timing=timing)).tab()
    await tab.reaches(f"chat:{chat}", synced=True)
    wire.silence()
    await owner.say(chat, "while it slept")
    await owner.settled(chat)
    await tab.say(chat, "into the void")
    if noticed_by == "wake":
        await tab.wake()
    elif noticed_by == "clock":
        await node.shift_clock(600)
    await tab.reaches(work="saved")
    await catches_up(tab, owner, chat)
    assert await said(owner, chat) == ["while it slept", "into the void"]


async def test_order_is_arrival_when_clocks_are_an_hour_apart(workspace, node, owner):
    chat = await owner.new_chat()
    behind = await Node.start()
    try:
        await node.shift_clock(1800)
        await behind.shift_clock(-1800)
        tabs = [await (await each.browser(workspace.url, owner)).tab() for each in (node, behind)]
        for number in range(4):
            await tabs[number % 2].say(chat, str(number))
            await tabs[number % 2].reaches(work="saved")
        for tab in tabs:
            await catches_up(tab, owner, chat)
        assert await said(owner, chat) == ["0", "1", "2", "3"]
        assert await tabs[0].now() == pytest.approx(await tabs[1].now(), abs=300)
    finally:
        await behind.stop()


async def test_a_clock_set_back_does_not_reorder_the_outbox(node, browser, wire, owner):
    chat = await owner.new_chat()
    wire.unplug()
    for number in range(3):
        tab = await browser.tab()
        await tab.say(chat, str(number))
        await tab.close()
        await node.shift_clock(-3600)
    wire.plug_in()
    await (await browser.tab()).reaches(work="saved")
    assert await said(owner, chat) == ["0", "1", "2"]


@pytest.mark.parametrize("frame_arrives", [False, True])
async def test_r6_an_answer_cut_at_every_frame_only_ever_shows_a_prefix(
    workspace, node, wire, owner, frame_arrives
):
    chat = await owner.new_chat()
    await owner.say(chat, "hello")
    tab = await (await node.browser(wire.url, owner, timing={"retryLongest": 20})).tab()
    await catches_up(tab, owner, chat)
    page = f"page:{chat}:0"
    await tab.record(page)

    def cut_at_updates(frame):
        if frame["type"] != "update":
            return 1
        if frame_arrives:
            wire.cut_after_this()
        return int(frame_arrives)

    wire.copies = cut_at_updates
    words = [f"слово{number}😀 " for number in range(20)]
    holds = [Hold() for _ in words]
    workspace.model.reply(*[step for pair in zip(words, holds, strict=True) for step in pair])
    before = wire.connections
    await owner.say(chat, "go on")
    for word, hold in zip(words, holds, strict=True):

        async def shown(word=word):
            return any(word.strip() in message["text"] for message in await tab.transcript(chat))

        await until(shown)
        await until(lambda before=before: wire.connections > before)
        await tab.reaches(page, synced=True)
        before = wire.connections
        hold.release()

    answer = (await catches_up(tab, owner, chat))[-1]
    assert answer["text"] == "".join(words)
    texts = [shown["text"] for shown in (await tab.history())[answer["id"]]]
    assert all(answer["text"].startswith(text) for text in texts)
    assert texts == sorted(texts, key=len)
    assert len(set(texts)) >= len(words)


async def test_m3_a_refused_creation_comes_back_with_its_text(workspace, browser, owner):
    stranger = await workspace.account("stranger")
    tab = await browser.tab()
    file = str(uuid4())
    command = {"type": "file.create", "file_id": file, "project_id": stranger.project, "path": "a.md"}
    await tab.send({"type": "chat.create"}, {"lane": file})
    await tab.send(command, {"lane": file, "creates": [f"file:{file}"]})
    await tab.type(f"file:{file}", "my words", "")
    await tab.reaches(work="saved")
    returned = (await tab.view())["returned"]
    assert [row["problem"]["code"] for row in returned] == ["invalid", "not_found", "not_found"]
    assert (returned[1]["command"], returned[2]["text"]) == (command, "my words")


async def test_half_an_emoji_in_a_message_is_accepted(browser, owner):
    chat = await owner.new_chat()
    tab = await browser.tab()
    await tab.say(chat, "cut \ud83d")
    await tab.reaches(work="saved", returned=[])
    assert await said(owner, chat) == ["cut \ufffd"]
