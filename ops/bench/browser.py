"""The web app in Chromium. Times are taken inside the page."""

import os
import shutil
import statistics
import time
from functools import partial

from playwright.async_api import async_playwright

from ops.bench import peers
from ops.bench.measuring import default_server, long_chat, message_text, ms, percentile, prose, within
from ops.bench.report import Row, compared
from ops.bench.server import many_files
from ops.bench.stopwatch import Stopwatch
from tests.browser.screen import composer
from tests.support.scripted_model import SAMPLE, Pace

REPEATS = 3
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Follows a link inside the app, and resolves at the first frame that shows a text.
VISIT = """async ([path, text, byLink]) => {
  const start = performance.now()
  if (byLink) document.body.appendChild(Object.assign(document.createElement('a'), { href: path })).click()
  else history.pushState(null, '', path)
  do {
    await new Promise(requestAnimationFrame)
    if (performance.now() - start > 30000) throw new Error(`The page never showed: ${text}`)
  } while (!document.body.textContent.includes(text))
  return (performance.now() - start) / 1000
}"""
WATCH_KEYS = """() => {
  window.echoes = []
  addEventListener('keydown', (key) =>
    requestAnimationFrame(() => setTimeout(() => echoes.push(performance.now() - key.timeStamp))), true)
}"""
WATCH_FINISHED_BLOCKS = """() => {
  window.finished = [...[...document.querySelectorAll('.markdown')].at(-1).children].slice(0, -2)
  window.changed = new Set()
  const everything = { subtree: true, childList: true, characterData: true }
  for (const block of finished) new MutationObserver(() => changed.add(block)).observe(block, everything)
  return finished.length
}"""
CHANGED_BLOCKS = "() => finished.filter((block) => changed.has(block) || !block.isConnected).length"
SCRIPT_BYTES = """(seconds) => performance.getEntriesByType('resource')
  .filter((entry) => entry.name.endsWith('.js') && entry.startTime < seconds * 1000)
  .reduce((sum, entry) => sum + entry.transferSize, 0)"""


async def blank_device(browser, owner):
    url = owner.workspace.url
    context = await browser.new_context(base_url=url, service_workers="block", locale="en-US")
    await context.add_cookies([{"name": "plait_session", "value": owner.token, "url": url}])
    return await context.new_page()


async def plait_device(browser, owner):
    page = await blank_device(browser, owner)
    await page.goto(f"/p/{owner.project}")
    await composer(page).wait_for()
    return page


async def open_webui_device(browser, server):
    context = await browser.new_context(base_url=f"http://127.0.0.1:{server['port']}", locale="en-US")
    await context.add_init_script(f"localStorage.token = '{server['token']}'")
    page = await context.new_page()
    await page.goto("/")
    await page.locator("#chat-input").wait_for()
    return page


async def open_webui_chat(workspace, server, count):
    messages = {
        f"m{n}": {
            "id": f"m{n}",
            "parentId": f"m{n - 1}" if n else None,
            "childrenIds": [f"m{n + 1}"] if n + 1 < count else [],
            "content": message_text(n),
            "timestamp": n,
            **({"role": "assistant", "model": "scripted", "done": True} if n % 2 else {"role": "user"}),
        }
        for n in range(count)
    }
    chat = {
        "title": "Long",
        "models": ["scripted"],
        "history": {"messages": messages, "currentId": f"m{count - 1}"},
    }
    response = await workspace.http.post(
        f"http://127.0.0.1:{server['port']}/api/v1/chats/new",
        json={"chat": chat},
        headers={"authorization": f"Bearer {server['token']}"},
        raise_for_status=True,
    )
    return (await response.json())["id"]


async def opening(new_device, path, text, *, by_link=False):
    """The seconds that a place takes to show on a new device, and again after leaving it."""
    first, again = [], []
    for _ in range(REPEATS):
        page = await new_device()
        home = await page.evaluate("location.pathname")
        for times in (first, again):
            await page.wait_for_timeout(700)
            assert text not in await page.text_content("body")
            times.append(await page.evaluate(VISIT, [path, text, by_link]))
            await page.wait_for_timeout(400)
            await page.evaluate(VISIT, [home, "", by_link])
        await page.context.close()
    return first, again


async def starting(workspace, new_device):
    starts = []
    for _ in range(REPEATS):
        await workspace.stop()
        start = time.monotonic()
        await workspace.start()
        page = await new_device()
        starts.append(time.monotonic() - start)
        await page.context.close()
    yield within("Warm start to a usable page", starts, 3000)


async def first_loads(browser, owner):
    chat, file = await long_chat(owner, 2), await owner.new_file("first.md", "First words.")
    for name, place, text in (("chat", f"c/{chat}", "Message 2."), ("canvas", f"f/{file}", "First words.")):
        watch = await Stopwatch.on(await blank_device(browser, owner))
        seconds = await watch.loading(f"/p/{owner.project}/{place}", ".markdown, .cm-content", text)
        size = await watch.page.evaluate(SCRIPT_BYTES, seconds) / 1000
        await watch.page.context.close()
        yield Row(
            f"First-load JavaScript, by a link to a {name}", f"{size:.0f} KB", "under 350 KB", size < 350
        )


async def long_chats(browser, owner, new_device):
    async with peers.open_webui(owner.workspace.model.openai_url, key=owner.workspace.model.key) as server:
        path = f"/c/{await open_webui_chat(owner.workspace, server, 2000)}"
        device = partial(open_webui_device, browser, server)
        theirs = statistics.median((await opening(device, path, "Message 2000.", by_link=True))[0])
    yield Row("Open WebUI, opening 2,000 messages", f"{theirs * 1000:,.0f} ms")
    for count in (2000, 20_000):
        path = f"/p/{owner.project}/c/{await long_chat(owner, count)}"
        first, again = await opening(new_device, path, f"Message {count}.")
        ratio = theirs / statistics.median(first)
        yield compared(f"Opening {count:,} messages, uncached", ms(first), ratio, 5, "faster than that")
        yield within(f"Opening {count:,} messages, cached", again, 50)


async def key_echoes(page, field, measure, limit_ms):
    await field.focus()
    await page.evaluate(WATCH_KEYS)
    await page.keyboard.type("the quick brown fox jumps over the lazy dog " * 2, delay=60)
    echoes = await page.evaluate("echoes")
    p50, p95 = percentile(echoes, 0.5), percentile(echoes, 0.95)
    return Row(measure, f"p50 {p50:.0f} ms, p95 {p95:.0f} ms", f"p95 under {limit_ms} ms", p95 < limit_ms)


async def large_files(owner, new_device):
    file = await owner.new_file("large.md", "First words. " + prose(1_000_000))
    canvas = f"/p/{owner.project}/f/{file}"
    yield within("Opening a 1 MB canvas", (await opening(new_device, canvas, "First words."))[0], 300)
    page = await new_device()
    await page.evaluate(VISIT, [canvas, "First words."])
    yield await key_echoes(page, page.locator(".cm-content"), "A key to its frame in that canvas", 17)
    await page.context.close()
    path = f"/p/{await many_files(owner, 10_000)}"
    yield within("Listing a project of 10,000 files", (await opening(new_device, path, "folder 0"))[0], 300)


async def long_answer(owner, new_device):
    page, chat = await new_device(), await long_chat(owner, 2)
    await page.evaluate(VISIT, [f"/p/{owner.project}/c/{chat}", "Message 2."])
    owner.workspace.model.reply(SAMPLE + prose(20_000) + "\n\nHalfway.\n\n", Pace(0.02), prose(20_000, 1))
    await owner.say(chat, "Write at length")
    await page.get_by_text("Halfway.").wait_for()
    await page.wait_for_timeout(3000)
    finished = await page.evaluate(WATCH_FINISHED_BLOCKS)
    await (await page.context.new_cdp_session(page)).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    yield await key_echoes(
        page, composer(page), "A key to its frame during a long answer, CPU 4 times slower", 50
    )
    changed = await page.evaluate(CHANGED_BLOCKS)
    assert finished > 50 and (await owner.messages(chat))[-1]["status"] == "streaming"
    await owner.command("turn.stop", chat_id=chat)
    await page.context.close()
    yield Row("Finished blocks whose DOM changed meanwhile", f"{changed} of {finished}", "none", not changed)


async def run():
    async with default_server() as workspace, async_playwright() as playwright:
        executable = os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=executable, args=[ONLY_LOOPBACK])
        owner = await workspace.account()
        new_device = partial(plait_device, browser, owner)
        for rows in (
            starting(workspace, new_device),
            first_loads(browser, owner),
            # It goes before the large seeds, whose indexing would take the core that throttling leaves.
            long_answer(owner, new_device),
            long_chats(browser, owner, new_device),
            large_files(owner, new_device),
        ):
            async for row in rows:
                yield row
        await browser.close()
