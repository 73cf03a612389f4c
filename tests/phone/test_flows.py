"""The main flows, each in WebKit and in Chromium with touch."""

from tests.browser.screen import asked, chat_path
from tests.phone.handset import ANSWER, CANVAS, COMPOSER, QUESTION, labelled
from tests.support.scripted_model import Hold, ToolCall
from tests.support.waiting import until

TABS = "nav[aria-label] > button"
AT_BOTTOM = """() => {
  const { scrollHeight, clientHeight, scrollTop } = document.querySelector('[aria-label=Messages]')
  return scrollTop > 0 && scrollHeight - clientHeight - scrollTop < 2
}"""
# Safari ends the composition first, so only the key code tells its Enter from one that is meant for the page.
CONFIRM_AS_SAFARI = """() => {
  const field = document.activeElement
  field.dispatchEvent(new CompositionEvent('compositionstart', { bubbles: true }))
  field.dispatchEvent(new CompositionEvent('compositionend', { bubbles: true }))
  const key = { key: 'Enter', keyCode: 229, isComposing: false, bubbles: true, cancelable: true }
  return field.dispatchEvent(new KeyboardEvent('keydown', key))
}"""
PASTE_FILE = """() => {
  const clipboardData = new DataTransfer()
  clipboardData.items.add(new File(['Sow in April'], 'sowing.txt', { type: 'text/plain' }))
  document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
}"""
# Keeps every transaction going, as a slow disk would.
KEEP_STORE_BUSY = """() => {
  const begin = IDBDatabase.prototype.transaction
  IDBDatabase.prototype.transaction = function (...options) {
    const transaction = begin.apply(this, options)
    const ask = () => transaction.objectStore('heads').count().addEventListener('success', ask)
    ask()
    window.writing ||= transaction.mode === 'readwrite'
    return transaction
  }
}"""

# An answer is drawn before it is stored. A transaction waits for those ahead of it, which may each start another.
AFTER_WRITES = """async () => {
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) })
  for (const { name } of await indexedDB.databases()) {
    const store = await done(indexedDB.open(name))
    if (store.objectStoreNames.contains('heads'))
      for (const _ of [1, 2, 3]) await done(store.transaction('heads').objectStore('heads').count())
    store.close()
  }
}"""


async def test_message_is_sent_and_its_answer_streams_into_view(phone, model):
    model.reply("A row of beans.\n\n" * 25, "Halfway ", hold := Hold(), "and the rest.")
    await phone.open("/")
    await phone.say("What to plant?")
    await phone.sees(f"{ANSWER}[aria-busy=true]", "Halfway")
    await phone.until(AT_BOTTOM)
    hold.release()
    await phone.sees(f"{ANSWER}[aria-busy=false]", "Halfway and the rest.")
    await phone.until(AT_BOTTOM)
    assert (await model.request(0)).messages[-1].text == "What to plant?"
    assert await phone.run("(field) => document.activeElement.matches(field)", COMPOSER)


async def test_enter_that_confirms_composed_text_does_nothing_else(phone, owner, chat):
    await owner.new_file("tokyo.md")
    await phone.open(chat_path(owner, chat))
    await phone.write(COMPOSER, "to")
    assert await phone.run(CONFIRM_AS_SAFARI)
    await phone.type(" @to")
    await phone.sees("[role=option]", "tokyo.md")
    assert await phone.run(CONFIRM_AS_SAFARI)
    await phone.type("day")
    await phone.sees_no("[role=option]")
    await phone.press("Enter")
    if phone.touch:
        await phone.type("too")
        await phone.tap(labelled("Send"))
    await phone.sees(ANSWER, "You said")
    assert await asked(owner, chat) == ["to @today\ntoo" if phone.touch else "to @today"]


async def test_canvas_is_edited_with_the_agent_and_its_tab_marks_what_is_unseen(phone, owner, chat, model):
    file = await owner.new_file("list.md", "Milk\n\nBread")
    model.reply(ToolCall("read_file", {"path": "list.md"}))
    model.reply(hold := Hold(), ToolCall("edit_file", {"path": "list.md", "old": "Milk", "new": "Oat milk"}))
    await phone.open(f"{chat_path(owner, chat)}?file={file}")
    await phone.sees(CANVAS, "Bread")
    await phone.tap(TABS, "Chat")
    await phone.say("Make it vegan")
    await hold.reached()
    await phone.tap(TABS, "list.md")
    await phone.tap(".cm-line", "Bread")
    await phone.until("(canvas) => document.activeElement.matches(canvas)", CANVAS)
    await phone.type(" and")
    hold.release()
    await phone.type(" jam")

    async def merged():
        return await owner.file_text(file) == "Oat milk\n\nBread and jam"

    await until(merged)
    await phone.sees(CANVAS, "Oat milk")
    await phone.tap(TABS, "Chat")
    await phone.sees_no(labelled("Changed"))
    await owner.request("PUT", f"/api/files/{file}/content", data=b"Tea")
    await phone.tap(labelled("Changed"))
    await phone.sees(CANVAS, "Tea")
    await phone.sees_no(labelled("Changed"))


async def test_message_and_attachment_made_offline_outlive_the_page_and_arrive_once(
    phone, network, owner, chat
):
    path = chat_path(owner, chat)
    await phone.open(path)
    await phone.sees("h2", "No messages")
    await phone.write(COMPOSER, "Read this")
    network.passes_websockets = False
    network.cut()
    await phone.sees("main", "Offline")
    await phone.run(PASTE_FILE)
    await phone.tap(labelled("Send"))
    await phone.sees(QUESTION, "sowing.txt")
    await phone.sees("main", "saved on this device")

    await phone.leave()
    network.restore()
    await phone.open(path)
    await phone.sees(QUESTION, "Read this")
    assert await asked(owner, chat) == []
    network.passes_websockets = True
    await phone.run("() => dispatchEvent(new Event('online'))")
    await phone.sees(ANSWER, "You said")
    assert await asked(owner, chat) == ["Read this"]
    [file] = [id for id, entry in (await owner.files()).items() if entry["path"].endswith("sowing.txt")]
    assert await owner.file_bytes(file) == b"Sow in April"


async def test_page_left_in_the_middle_of_a_write_does_not_lock_the_store(webkit, network, owner, chat):
    await webkit.open(chat_path(owner, chat))
    await webkit.sees("h2", "No messages")
    await webkit.run(KEEP_STORE_BUSY)
    await webkit.write(COMPOSER, "a")
    await webkit.until("() => window.writing")

    await webkit.open("/")
    await webkit.write(COMPOSER, "Still here")
    network.cut()
    await webkit.tap(labelled("Send"))
    await webkit.sees("main", "saved on this device")


async def test_tabs_share_one_store_and_the_app_starts_with_no_network(webkit, network, owner, chat):
    path = chat_path(owner, chat)
    await webkit.open(path)
    await webkit.say("Beans")
    await webkit.sees(f"{ANSWER}[aria-busy=false]", "You said: Beans")
    await webkit.until("() => navigator.serviceWorker.controller?.state === 'activated'")
    await webkit.run(AFTER_WRITES)
    network.cut()
    await webkit.open(path)
    await webkit.sees("main", "Offline")
    async with webkit.another_tab():
        await webkit.open(path)
        await webkit.sees(ANSWER, "You said: Beans")
        await webkit.say("Peas")
        await webkit.sees("body", "saved on this device")
    await webkit.sees(QUESTION, "Peas")
    network.restore()
    await webkit.run("() => dispatchEvent(new Event('online'))")
    await webkit.sees(ANSWER, "You said: Peas")
    assert await asked(owner, chat) == ["Beans", "Peas"]
