"""The web app in Chromium. Times are taken inside the page."""

import os
import shutil
import time

from playwright.async_api import async_playwright

from ops.bench.measuring import default_server, long_chat, ms, percentile, prose
from ops.bench.server import many_files
from tests.browser.screen import composer
from tests.support.scripted_model import SAMPLE, Pace

# Follows a link inside the app, and resolves at the first frame that shows a text.
VISIT = """async ([path, text]) => {
  const start = performance.now()
  history.pushState(null, '', path)
  do await new Promise(requestAnimationFrame)
  while (!document.body.textContent.includes(text))
  return (performance.now() - start) / 1000
}"""
WATCH_KEYS = """() => {
  window.echoes = []
  addEventListener('keydown', (key) =>
    requestAnimationFrame(() => setTimeout(() => echoes.push(performance.now() - key.timeStamp))), true)
}"""
SCRIPT_BYTES = """() => performance.getEntriesByType('resource')
  .filter((entry) => entry.name.endsWith('.js')).reduce((sum, entry) => sum + entry.transferSize, 0)"""


async def key_echoes(page, field):
    await field.focus()
    await page.evaluate(WATCH_KEYS)
    await page.keyboard.type("the quick brown fox jumps over the lazy dog " * 2, delay=80)
    echoes = await page.evaluate("echoes")
    return f"p50 {percentile(echoes, 0.5):.0f} ms, p95 {percentile(echoes, 0.95):.0f} ms"


async def run():
    async with default_server() as workspace, async_playwright() as playwright:
        executable = os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=executable)
        owner = await workspace.account()
        home = f"/p/{owner.project}"

        async def new_device():
            context = await browser.new_context(
                base_url=workspace.url, service_workers="block", locale="en-US"
            )
            await context.add_cookies([{"name": "plait_session", "value": owner.token, "url": workspace.url}])
            page = await context.new_page()
            await page.goto(home)
            await composer(page).wait_for()
            return page

        async def opening(path, text):
            first, again = [], []
            for _ in range(3):
                page = await new_device()
                await page.wait_for_timeout(500)
                first.append(await page.evaluate(VISIT, [path, text]))
                await page.wait_for_timeout(1000)
                await page.evaluate(VISIT, [home, ""])
                await page.wait_for_timeout(500)
                again.append(await page.evaluate(VISIT, [path, text]))
                await page.context.close()
            return f"{ms(first)} on a new device; {ms(again)} again"

        starts = []
        for _ in range(3):
            await workspace.stop()
            start = time.monotonic()
            await workspace.start()
            page = await new_device()
            starts.append(time.monotonic() - start)
            size = await page.evaluate(SCRIPT_BYTES)
            await page.context.close()
        yield "Warm start to a usable page", ms(starts)
        yield "First-load JavaScript", f"{size / 1000:.0f} KB transferred"

        for count in (2000, 20_000):
            chat = await long_chat(owner, count)
            yield (
                f"Opening a chat of {count:,} messages",
                await opening(f"{home}/c/{chat}", f"Message {count}."),
            )
        canvas = f"{home}/f/{await owner.new_file('large.md', 'First words. ' + prose(1_000_000))}"
        yield "Opening a 1 MB canvas", await opening(canvas, "First words.")
        project = await many_files(owner, 10_000)
        yield "Listing a project of 10,000 files", await opening(f"/p/{project}", "folder 0")

        page = await new_device()
        await page.evaluate(VISIT, [canvas, "First words."])
        yield "A key to its frame in a 1 MB canvas", await key_echoes(page, page.locator(".cm-content"))
        await page.context.close()

        page, chat = await new_device(), await long_chat(owner, 2)
        await page.evaluate(VISIT, [f"{home}/c/{chat}", "Message 2."])
        workspace.model.reply(SAMPLE + prose(20_000) + "\n\nHalfway.\n\n", Pace(0.02), prose(20_000, 1))
        await owner.say(chat, "Write at length")
        await page.get_by_text("Halfway.").wait_for()
        await page.wait_for_timeout(3000)
        await (await page.context.new_cdp_session(page)).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        yield (
            "A key to its frame during a long answer, CPU 4 times slower",
            await key_echoes(page, composer(page)),
        )
        await browser.close()
