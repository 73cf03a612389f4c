"""A device that was offline: how soon it shows a chat, and how soon its work is on the server."""

import asyncio
import json
import os
import shutil
import time
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from playwright.async_api import async_playwright
from websockets.asyncio.client import connect

from ops.bench.measuring import default_server, long_chat, within
from tests.bridge.phone import Phone, build_bundle
from tests.bridge.queued import Queued
from tests.browser.network import Network
from tests.browser.screen import asked, saved, status_is
from tests.support.waiting import until

CHROMIUM = os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")
REPEATS = 3
MESSAGES = 2000
CHATS, FILES = 10, 20
# Notes the first frame that shows a text, counted from the start of the navigation.
WATCH_FOR = """(text) => {
  window.shown = new Promise((resolve) => {
    const look = () => (document.body?.textContent.includes(text) ? resolve(performance.now()) : requestAnimationFrame(look))
    look()
  })
}"""
STORE_WORK = """async ([person, entries]) => {
  const opening = indexedDB.open(`plait:${person}`)
  await new Promise((resolve) => (opening.onsuccess = resolve))
  const tx = opening.result.transaction('outbox', 'readwrite')
  for (const entry of entries) {
    if (entry.update) entry.update = Uint8Array.fromBase64(entry.update)
    tx.objectStore('outbox').put(entry)
  }
  await new Promise((resolve) => (tx.oncomplete = resolve))
  opening.result.close()
}"""
DRAIN = """async () => {
  const start = performance.now()
  dispatchEvent(new Event('online'))
  while (!document.querySelector('nav').textContent.includes('Saved on the server'))
    await new Promise((resolve) => setTimeout(resolve, 10))
  return (performance.now() - start) / 1000
}"""


async def cold_starts(launch, network, owner):
    path = f"/p/{owner.project}/c/{await long_chat(owner, MESSAGES)}"
    context = await launch()
    await context.add_cookies([{"name": "plait_session", "value": owner.token, "url": network.url}])
    page = await context.new_page()
    await page.goto(path)
    await page.get_by_text(f"Message {MESSAGES}.").wait_for()
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await page.wait_for_timeout(1000)
    await context.close()
    network.cut()
    seconds = []
    for _ in range(REPEATS):
        context = await launch()
        page = await context.new_page()
        await page.add_init_script(f"({WATCH_FOR})('Message {MESSAGES}.')")
        await (await context.new_cdp_session(page)).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        # The browser's own start-up would otherwise compete for the CPU.
        await page.wait_for_timeout(1000)
        await page.goto(path, wait_until="commit")
        seconds.append(await page.evaluate("shown") / 1000)
        await context.close()
    network.restore()
    return within("Offline cold start to a readable chat, CPU 4 times slower", seconds, 1000)


async def backlog(owner, messages):
    """1,000 operations, and a check that they arrived. Messages are asides, so that no answer competes."""
    project, work = await owner.new_project(), Queued()
    chats = [await owner.new_chat(project) for _ in range(CHATS)]
    files = [await owner.new_file(f"{number}.md", project=project) for number in range(FILES)]
    for number in range(1000 - messages):
        work.type(f"file:{files[number % FILES]}", "word ")
    for number in range(messages):
        chat = chats[number % CHATS]
        work.command("message.send", chat, chat_id=chat, text=f"Message {number}", aside=True)

    async def check():
        assert sum([len(await asked(owner, chat)) for chat in chats]) == messages
        assert sum([(await owner.file_text(file)).count("word") for file in files]) == 1000 - messages

    return work.entries, check


@asynccontextmanager
async def plain_chromium():
    """Gives its debugging address. It outlives Playwright's connection to it."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = ["--headless", "--no-sandbox", "--lang=en-US", "--window-size=1280,860"]
        options += ["--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"]
        process = await asyncio.create_subprocess_exec(CHROMIUM, *options, stdout=DEVNULL, stderr=DEVNULL)
        try:
            port = Path(profile, "DevToolsActivePort")
            await until(lambda: port.exists() and port.read_text())
            yield f"127.0.0.1:{port.read_text().split()[0]}"
        finally:
            process.terminate()
            await process.wait()


async def go_offline_with(entries, context, network, owner):
    """Returns the id of a page that has these entries in its outbox."""
    await context.add_cookies([{"name": "plait_session", "value": owner.token, "url": network.url}])
    (page,) = context.pages
    await page.goto(network.url)
    await saved(page)
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    network.cut()
    await page.evaluate(STORE_WORK, [owner.id, entries])
    await page.reload()
    await status_is(page, "saved on this device")
    return (await (await context.new_cdp_session(page)).send("Target.getTargetInfo"))["targetInfo"][
        "targetId"
    ]


async def by_socket(playwright, network, messages, owner):
    entries, check = await backlog(owner, messages)
    async with plain_chromium() as address:
        # Playwright has the browser report every frame of a socket to it, which takes longer than the app does.
        async with await playwright.chromium.connect_over_cdp(f"http://{address}") as browser:
            page = await go_offline_with(entries, browser.contexts[0], network, owner)
        async with connect(f"ws://{address}/devtools/page/{page}", proxy=None) as debugger:
            await asyncio.sleep(1)  # for the page to finish starting
            network.restore()
            drain = {"expression": f"({DRAIN})()", "awaitPromise": True}
            await debugger.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": drain}))
            seconds = json.loads(await debugger.recv())["result"]["result"]["value"]
    await check()
    return seconds


async def in_background(bundle, messages, owner):
    entries, check = await backlog(owner, messages)
    phone = await Phone(bundle, bundle.parent).pair(owner)
    await phone.wake()
    phone.queue(owner, entries)
    start = time.monotonic()
    assert (await phone.wake())["left"] == 0
    seconds = time.monotonic() - start
    await check()
    return seconds


async def run():
    async with default_server() as site, Network(site.port) as network, async_playwright() as playwright:
        with TemporaryDirectory() as folder:

            def launch():
                return playwright.chromium.launch_persistent_context(
                    Path(folder, "profile"), base_url=network.url, locale="en-US", executable_path=CHROMIUM
                )

            yield await cold_starts(launch, network, await site.account())
            bundle = build_bundle(Path(folder, "bundle"))
            for messages, mix in ((100, "900 edits and 100 messages"), (1000, "all messages")):
                measure = f"1,000 queued operations drained, {mix}"
                seconds = await by_socket(playwright, network, messages, await site.account())
                yield within(f"{measure}, by the socket", [seconds], 2000)
                seconds = await in_background(bundle, messages, await site.account())
                yield within(f"{measure}, in the background", [seconds], 2000)
