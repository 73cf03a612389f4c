import pytest


@pytest.mark.parametrize("fault", ["full", "broken", "hung"])
async def test_work_is_delivered_from_memory_while_the_store_fails(node, wire, owner, fault):
    chat, file = await owner.new_chat(), await owner.new_file("a.md", "Kept.")
    browser = await node.browser(wire.url, owner, timing={"store": 300})
    await browser.fail(fault)
    tab = await browser.tab()
    await tab.shows(f"file:{file}", "Kept.")
    wire.unplug()
    await tab.type(f"file:{file}", " Added.", "Kept.")
    message = await tab.say(chat, "hello")
    await tab.reaches(work="at_risk")
    wire.plug_in()
    await tab.reaches(work="saved" if fault == "full" else "unknown", returned=[])
    assert await owner.file_text(file) == "Kept. Added."
    assert (await owner.messages(chat))[0]["id"] == message


@pytest.mark.parametrize("page_is_open", [True, False])
async def test_r2_a_wiped_store_deletes_nothing_on_the_server(browser, wire, owner, page_is_open):
    file = await owner.new_file("a.md", "Kept.")
    doc = f"file:{file}"
    tab = await browser.tab()
    await tab.shows(doc, "Kept.")
    wire.unplug()
    if page_is_open:
        await tab.type(doc, "New. ", "")
        await browser.wipe()
    else:
        await tab.close()
        await browser.wipe()
        tab = await browser.tab()
        await tab.reaches(doc, checked=True, ready=False)
        await tab.type(doc, "New. ", "")
    await tab.reaches(work="on_device")
    wire.plug_in()
    await tab.reaches(work="saved", returned=[])
    await tab.reaches(doc, synced=True)
    text = await owner.file_text(file)
    assert sorted(text.replace(" ", "").split(".")) == ["", "Kept", "New"]
    await tab.close()
    wire.unplug()
    await (await browser.tab()).shows(doc, text)


async def test_r3_100_reloads_add_nothing_to_the_store(browser, wire, owner):
    chat, file = await owner.new_chat(), await owner.new_file("a.md", "Some text.")
    await owner.say(chat, "hello")
    await owner.settled(chat)
    sizes, received = [], []
    wire.copies = lambda frame: received.append(frame.get("update")) or 1
    for _ in range(101):
        received.clear()
        tab = await browser.tab()
        docs = [f"file:{file}", f"draft:{owner.id}:{chat}"]
        await tab.keep([docs[1]])
        for doc in docs:
            await tab.reaches(doc, synced=True)
        await tab.close()
        sizes.append(await browser.size())
    assert sizes[0]["heads"] == 2
    assert sizes == [sizes[0]] * 101
    assert not any(received)
