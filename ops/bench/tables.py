"""A table of 20,000 rows by 20 columns: on the server, and in Chromium."""

import asyncio
import os
import random
import shutil
import time
from datetime import date, timedelta
from uuid import uuid4

from playwright.async_api import async_playwright

from ops.bench.browser import ONLY_LOOPBACK, VISIT, plait_device
from ops.bench.measuring import WORDS, default_server, ms, percentile, timed, within
from ops.bench.report import Row
from tests.browser.test_tables import enter
from tests.support.scripted_model import Pace, ToolCall
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.tables.sheets import Device, as_csv

ROWS = 20_000
GROUPED_SUM = """SELECT "Channel 1", count(*), sum("Amount 1") FROM t WHERE "Amount 1" > 50000 GROUP BY 1"""
SCROLL = """async () => {
  const grid = document.querySelector('[role=grid]')
  const frames = []
  for (let last = await new Promise(requestAnimationFrame); frames.length < 180; ) {
    grid.scrollTop += 64
    const now = await new Promise(requestAnimationFrame)
    frames.push(now - last)
    last = now
  }
  return frames
}"""


def sample():
    rng = random.Random(0)
    kinds = {
        "Name": lambda: " ".join(rng.choices(WORDS, k=3)),
        "Channel": lambda: rng.choice(["Web", "Partner", "Events", "Direct"]),
        "Amount": lambda: f"{rng.randrange(10**7) / 100:.2f}",
        "Closed": lambda: f"{date(2024, 1, 1) + timedelta(rng.randrange(1000)):%d.%m.%Y}",
        "Code": lambda: f"{rng.randrange(10**6):07}",
    }
    header = [f"{name} {number}" for number in range(1, 5) for name in kinds]
    rows = [[make() for _ in range(4) for make in kinds.values()] for _ in range(ROWS)]
    rows[0][0] = "The first row"
    return as_csv([header, *rows]).encode()


async def importing(owner, path, data, repeats):
    """The last table, and the seconds that each import took."""
    file, times = await owner.upload_file(path, data), []
    for _ in range(repeats):
        table = str(uuid4())
        times.append(await timed(owner.command("table.import", file_id=file, table_id=table, path="Deals")))
        # The new table is compacted meanwhile.
        await asyncio.sleep(1)
    return table, times


async def querying(owner, table):
    """The time on each call's card. The table changes before every one."""
    chat, device, times = await owner.new_chat(), await Device.open(owner, table), []
    path = (await owner.files())[table]["path"]
    for number in range(6):
        await device.set(5, "Amount 1", str(number))
        owner.workspace.model.reply(ToolCall("query_table", {"path": path, "sql": GROUPED_SUM}))
        (card,) = cards(await owner.ask(chat, "Sum it"))
        assert f"all {ROWS} rows" in card["result"], card
        times.append(card["ended"] - card["started"])
        await asyncio.sleep(1)
    return times


async def querying_cold(owner, table):
    """Nothing has the table open, and no query's process is waiting."""
    await owner.workspace.stop()
    await owner.workspace.start()
    await owner.ask(chat := await owner.new_chat(), "Hello")
    await asyncio.sleep(3)
    call = ToolCall("query_table", {"path": (await owner.files())[table]["path"], "sql": GROUPED_SUM})
    # Each piece of a call is about two tokens.
    owner.workspace.model.reply(Pace(0.04), call)
    (card,) = cards(await owner.ask(chat, "Sum it"))
    assert f"all {ROWS} rows" in card["result"], card
    return [card["ended"] - card["started"]]


async def in_browser(owner, table):
    async with async_playwright() as playwright:
        executable = os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=executable, args=[ONLY_LOOPBACK])
        opening, sent = [], []
        for number in range(3):
            page = await plait_device(browser, owner)
            page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
            await page.wait_for_timeout(700)
            opening.append(
                await page.evaluate(VISIT, [f"/p/{owner.project}/f/{table}", "The first row", False])
            )
            if number < 2:
                await page.context.close()
        yield within("Opening it on a new device", opening, 1000)
        await page.reload()
        await enter(page, 2, 3, "1234.50")
        edit = await until(lambda: next((frame for frame in sent if b"1234.50" in frame), None))
        yield Row(
            "The frame that a cell edit sends", f"{len(edit)} bytes", "under 200 bytes", len(edit) < 200
        )
        frames = await page.evaluate(SCROLL)
        slow = percentile(frames, 0.95)
        result = f"{percentile(frames, 0.5):.0f} ms (p95 {slow:.0f})"
        yield Row("A frame while scrolling 120 rows a second", result, "p95 under 34 ms", slow < 34)
        await browser.close()


async def run():
    async with default_server() as workspace:
        owner = await workspace.account()
        table, times = await importing(owner, "deals.csv", sample(), 2)
        yield within("Importing 20,000 rows by 20 columns from CSV", times, 5000)
        first, *rest = await querying(owner, table)
        yield within("A grouped sum by the agent, just after an edit", rest, 300)
        yield within("The same as the first query after an import", [first], 300)
        async for row in in_browser(owner, table):
            yield row
        address, start = f"{workspace.url}/api/tables/{table}/export?format=xlsx", time.monotonic()
        async with workspace.http.get(
            address, headers={"authorization": f"Bearer {owner.token}"}
        ) as response:
            workbook = await response.read()
        yield Row("Exporting it as XLSX", ms([time.monotonic() - start]))
        yield within("Importing that XLSX", (await importing(owner, "deals.xlsx", workbook, 1))[1], 5000)
        cold = await querying_cold(owner, table)
        yield within(
            "The first grouped sum after a restart, from a model that writes 50 tokens a second", cold, 300
        )
