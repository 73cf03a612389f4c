import re

import pytest
from playwright.async_api import expect

from tests.browser.screen import (
    answers,
    asked,
    button,
    chat_of,
    chat_path,
    choose,
    composer,
    questions,
    saved,
    say,
    sidebar,
    status_is,
)
from tests.browser.test_teams import STORED
from tests.support.scripted_model import Hold
from tests.support.waiting import until

ON_DEVICE = "saved on this device"

STORED_KEYS = """async ([person, table]) => {
    const result = request => new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result)
        request.onerror = () => reject(request.error)
    })
    const database = await result(indexedDB.open(`plait:${person}`))
    return result(database.transaction(table).objectStore(table).getAllKeys()).finally(() => database.close())
}"""


async def stored(page, account, table):
    return await page.evaluate(STORED_KEYS, [str(account.id), table])


async def test_work_from_a_cold_offline_start_arrives_once(workspace, network, owner, open_page, tmp_path):
    old, notes = await owner.new_chat(), await owner.new_file("notes.md", "Start.")
    await owner.say(old, "Remember this")
    await owner.settled(old)

    def start(account=None, path="/"):
        return open_page(network, account, path, profile=tmp_path, service_workers="allow")

    page = await start(owner)
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await saved(page)

    async def kept():
        return {f"page:{old}:0", f"file:{notes}"} <= set(await stored(page, owner, "heads"))

    await until(kept)
    await page.context.close()

    network.cut()
    page = await start(path=chat_path(owner, old))
    await expect(answers(page)).to_contain_text("You said: Remember this")
    await sidebar(page).get_by_role("link", name="New chat").click()
    await say(page, "Written in a tunnel")
    await expect(questions(page)).to_contain_text("Not sent yet")
    chat = chat_of(page)
    await sidebar(page).get_by_role("link", name="notes.md").click()
    await page.get_by_role("textbox", name="notes.md").click()
    await page.keyboard.press("Control+End")
    await page.keyboard.type(" More.")
    await status_is(page, ON_DEVICE)
    await page.context.close()

    page = await start(owner, chat_path(owner, chat))
    await expect(questions(page)).to_contain_text("Not sent yet")
    network.restore()
    await expect(answers(page)).to_contain_text("You said: Written in a tunnel")
    await saved(page)
    assert await asked(owner, chat) == ["Written in a tunnel"]
    assert await owner.file_text(notes) == "Start. More."


async def test_two_offline_tabs_both_send_and_one_is_closed(workspace, network, owner, open_page):
    chat = await owner.new_chat()
    first = await open_page(network, owner, chat_path(owner, chat))
    await saved(first)
    second = await first.context.new_page()
    await second.goto(first.url)
    await saved(second)
    network.cut()
    await say(first, "From the first")
    await expect(questions(second)).to_contain_text("From the first")
    await expect(composer(second)).to_have_value("")
    await say(second, "From the second")
    await status_is(first, ON_DEVICE)
    await first.close()
    network.restore()
    await saved(second)
    assert await asked(owner, chat) == ["From the first", "From the second"]


async def test_one_draft_sent_from_two_offline_devices_makes_one_chat(workspace, network, owner, open_page):
    laptop, phone = [await open_page(network, owner) for _ in range(2)]
    await composer(laptop).fill("Only once")
    await expect(composer(phone)).to_have_value("Only once")
    network.cut()
    for page in (laptop, phone):
        await composer(page).press("Enter")
        await expect(questions(page)).to_contain_text("Not sent yet")
    network.restore()
    for page in (laptop, phone):
        await saved(page)
        await expect(answers(page)).to_contain_text("You said: Only once")
        await expect(questions(page)).to_have_count(1)
    assert chat_of(laptop) == chat_of(phone)
    assert await asked(owner, chat_of(phone)) == ["Only once"]


RECORD_STATUS = """nav => {
    window.statuses = []
    new MutationObserver(() => statuses.push(nav.textContent))
        .observe(nav, {subtree: true, childList: true, characterData: true})
}"""

FILL_DISK = """() => {
    IDBObjectStore.prototype.put = () => { throw new DOMException('The disk is full', 'QuotaExceededError') }
}"""

CLOSE_STORE = """() => {
    IDBDatabase.prototype.transaction = () => { throw new DOMException('It is closing', 'InvalidStateError') }
}"""


@pytest.mark.parametrize("fault", [FILL_DISK, CLOSE_STORE], ids=["full", "closed"])
async def test_failing_store_never_says_saved_and_the_work_still_arrives(
    workspace, network, owner, open_page, fault
):
    chat = await owner.new_chat()
    page = await open_page(network, owner, chat_path(owner, chat))
    await saved(page)
    network.cut()
    await status_is(page, "Offline")
    await page.evaluate(fault)
    await sidebar(page).evaluate(RECORD_STATUS)
    await say(page, "Only in memory")
    await expect(page.get_by_role("alert")).to_contain_text("Keep this tab open")
    await status_is(page, "Not saved yet")
    assert not [text for text in await page.evaluate("statuses") if re.search("(?i)saved on", text)]
    network.restore()
    await expect(answers(page)).to_contain_text("You said: Only in memory")
    await saved(page)


# Polling the store would race with the wipe, and Chromium then never answers.
NOTE_STORED = """() => {
    const noted = (window.storedSince = new Set())
    const put = IDBObjectStore.prototype.put
    IDBObjectStore.prototype.put = function (value, ...rest) {
        if (this.name === 'outbox') this.transaction.addEventListener('complete', () => noted.add(value.key))
        return put.call(this, value, ...rest)
    }
}"""


async def test_wiped_store_gets_its_unsent_work_back_and_deletes_nothing(
    workspace, network, owner, open_page
):
    chat = await owner.new_chat()
    await owner.say(chat, "Before")
    page = await open_page(network, owner, chat_path(owner, chat))
    await expect(answers(page)).to_contain_text("tokens")
    await saved(page)
    network.cut()
    await say(page, "After")
    await status_is(page, ON_DEVICE)
    unsent = await stored(page, owner, "outbox")
    devtools = await page.context.new_cdp_session(page)
    await page.evaluate(NOTE_STORED)
    await devtools.send("Storage.clearDataForOrigin", {"origin": network.url, "storageTypes": "indexeddb"})
    await page.wait_for_function("keys => keys.every(key => storedSince.has(key))", arg=unsent)
    await page.close()
    network.restore()
    page = await page.context.new_page()
    await page.goto(chat_path(owner, chat))
    await expect(answers(page)).to_contain_text(["You said: Before", "You said: After"])
    assert await asked(owner, chat) == ["Before", "After"]


async def test_proxy_that_blocks_websockets_is_named(network, owner, open_page):
    network.passes_websockets = False
    page = await open_page(network, owner)
    notice = page.get_by_text("probably blocking WebSockets")
    await expect(notice).to_be_visible()
    network.passes_websockets = True
    await saved(page)
    await expect(notice).to_have_count(0)


async def test_signing_out_warns_of_unsent_work_and_erases_the_store(network, owner, open_page):
    network.passes_websockets = False
    page = await open_page(network, owner)
    await say(page, "Never sent")
    await choose(page, sidebar(page).get_by_role("button", name=owner.name), "Sign out")
    await button(page, "Erase and sign out").click()
    await expect(button(page, "Sign in")).to_be_visible()
    assert await page.evaluate("indexedDB.databases()") == []


async def test_answer_and_draft_outlive_a_killed_server(own_workspace, open_page):
    owner = await own_workspace.account("owner")
    own_workspace.model.reply("Before the crash ", Hold())
    own_workspace.model.reply("and after it.")
    page = await open_page(own_workspace, owner)
    await say(page, "Keep going")
    await expect(answers(page)).to_contain_text("Before the crash")
    await own_workspace.kill()
    await composer(page).fill("Typed while it was down")
    await status_is(page, ON_DEVICE)
    await own_workspace.start()
    await expect(answers(page)).to_contain_text("Before the crash and after it.")
    await saved(page)
    other = await open_page(own_workspace, owner, page.url)
    await expect(answers(other)).to_contain_text("Before the crash and after it.")
    await expect(composer(other)).to_have_value("Typed while it was down")


async def test_draft_in_a_chat_deleted_meanwhile_is_handed_back(network, owner, chat, open_page):
    page = await open_page(network, owner, chat_path(owner, chat))
    await saved(page)
    network.cut()
    await composer(page).fill("Half a thought")
    await sidebar(page).get_by_role("link", name="New chat").first.click()
    await owner.command("chat.delete", chat_id=chat)
    network.restore()
    await expect(page.get_by_role("alert")).to_contain_text(
        re.compile("Its chat was deleted.*Half a thought")
    )
    await button(page, "Put back in the draft").click()
    await expect(composer(page)).to_have_value("Half a thought")
    await expect(page.get_by_role("alert")).to_have_count(0)


async def test_only_unsent_work_outlasts_a_session_that_ended_elsewhere(network, owner, chat, open_page):
    page = await open_page(network, owner, chat_path(owner, chat))

    async def copies():
        return [doc for doc in await page.evaluate(STORED, owner.id) if not doc.startswith("draft:")]

    async def holds_chat():
        return f"chat:{chat}" in await copies()

    await saved(page)
    await until(holds_chat)
    network.cut()
    await say(page, "Still mine")
    await status_is(page, ON_DEVICE)
    await owner.call("DELETE", "/api/session")
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(page.get_by_text(f"holds work that {owner.name} has not sent")).to_be_visible()
    assert await copies() == []
    await page.get_by_label("Name").fill(owner.name)
    await page.get_by_label("Password", exact=True).fill(owner.password)
    await page.keyboard.press("Enter")
    await expect(answers(page)).to_contain_text("You said: Still mine")


async def test_app_of_another_protocol_version_asks_to_be_reloaded(workspace, owner, open_page):
    page = await open_page(workspace, owner, None)
    await page.add_init_script("""window.WebSocket = class extends WebSocket {
        constructor(url) { super(String(url).replace(/protocol=\\d+/, 'protocol=0')) }
    }""")
    await page.goto("/")
    await expect(page.get_by_text("The server runs another version of Plait.")).to_be_visible()
    await expect(button(page, "Reload")).to_be_visible()


SCRIPTS = """() => performance.getEntriesByType('resource')
    .map(entry => entry.name).filter(name => name.endsWith('.js'))"""

CACHED_BYTES = """async () => {
    const cache = await caches.open((await caches.keys()).find(name => name.includes('precache')))
    const bodies = await Promise.all((await cache.matchAll()).map(response => response.blob()))
    return bodies.reduce((sum, body) => sum + body.size, 0)
}"""


@pytest.mark.parametrize("at_chat", [False, True])
async def test_first_visit_stays_within_its_download_budget(workspace, owner, chat, open_page, at_chat):
    await owner.ask(chat, "Hello")
    path = chat_path(owner, chat) if at_chat else "/"
    page = await open_page(workspace, owner, path, service_workers="allow")
    await expect(answers(page).get_by_text("You said: Hello") if at_chat else composer(page)).to_be_visible()
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    scripts = await page.evaluate(SCRIPTS)
    # Browsers take brotli only over HTTPS and from their own machine.
    for encoding in ("br", "gzip"):
        size, headers = 0, {"accept-encoding": encoding}
        for url in scripts:
            async with workspace.http.get(url, headers=headers, auto_decompress=False) as response:
                size += response.content_length
        assert 0 < size < 350_000, encoding
    # Uncompressed, with the editor and settings but no diagrams or maths.
    assert await page.evaluate(CACHED_BYTES) < 2_500_000
