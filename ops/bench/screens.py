"""Every screen that lists things, on a small workspace and on a large one. It prints each, and tables the slowest."""

import asyncio
import os
import re
import shutil
import statistics
from uuid import UUID, uuid4

from playwright.async_api import async_playwright

from ops.bench.browser import ONLY_LOOPBACK
from ops.bench.measuring import default_server
from ops.bench.report import Row
from ops.bench.seeding import LARGE, SMALL, seed
from ops.bench.stopwatch import Stopwatch
from plait.projects import indexes
from tests.browser.screen import button, composer, sidebar, submit, visit

CHANGES = 10
TYPED = "the quick brown fox jumps"
CHAT_ROW = "nav [data-row]"
PAGES = {
    "Archive": ("main [data-row]", "Restore"),
    "Trash": ("main [data-row]", "Restore"),
    "Members": ("main li", "editor"),
    "Tasks": ("main li", "Task"),
    "Schedules": ("main li", "Schedule"),
    "Agents": ("main li", "Agent"),
    "Skills": ("main li", "skill-"),
}
SETTINGS = {
    "Tools": ("main section", "The agent asks every time"),
    "Models": ("main section", "scripted"),
    "Outside tools": ("main section[aria-label*=MCP]", ""),
    "Vault": ("main section[aria-label=Vault] :is(li, .border-dashed)", ""),
    "Appearance": ("main section[aria-label=Appearance]", ""),
    "Notifications": ("main section[aria-label=Notifications]", ""),
    "Devices and tokens": ("main li", "This device"),
    "Sign-in": ("main input[type=password]", ""),
    "Import and export": ("main section[aria-label^=Import]", ""),
    "Usage": ("main dl", "Requests"),
    "Limits": ("main li", "editor"),
    "Audit log": ("main li", "Delet"),
    "Administration": ("main li [aria-label*=editor]", ""),
}
STARTS = {"First sign-in on a new device, to the list of chats": 1000, "A warm start, to a chat": 500}
SCREEN_MS = 200
COSTS = ["someone else's change to a chat", "someone else's new file", "a key in the composer"]
FRAME_MS = 17


async def furnish(seeded, size):
    """Adds what the other pages list. Returns the newest chat."""
    owner, project = seeded.people[0], seeded.project
    async with (await owner.workspace.engine()).transaction() as tx:
        chats = await indexes.chats(tx, UUID(project))
        (chat, _), *others = sorted(chats.all().items(), key=lambda pair: -pair[1].updated)
        for id, entry in others[1::10]:
            entry.archived = True
            chats[id] = entry
        for id, entry in others[2::20]:
            entry.title, entry.parent, entry.task, entry.outcome = "Task", UUID(chat), True, "done"
            chats[id] = entry
    await owner.command("file.delete", file_id=await owner.new_file("Old.md", project=project))
    for number in range(size.people // 2):
        agent = {"agent_id": str(uuid4()), "settings": {"name": f"Agent {number}"}}
        await owner.command("agent.create", project_id=project, **agent)
        schedule = {"schedule_id": str(uuid4()), "prompt": f"Schedule {number}", "cron": "0 9 29 2 *"}
        await owner.command("schedule.create", chat_id=chat, zone="UTC", **schedule)
        skill = f"---\nname: skill-{number}\ndescription: Does a job.\n---\nDo it."
        await owner.new_file(f"skills/skill-{number}/SKILL.md", skill, project)
    return chat


async def starts(watch, seeded, chat):
    page, owner = watch.page, seeded.people[0]
    await page.goto(f"/p/{seeded.project}/c/{chat}")
    yield await watch.until(CHAT_ROW, "", submit(page, "Sign in", owner.name, owner.password))
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    # What the device keeps arrives and is stored.
    await page.wait_for_timeout(2000)
    yield statistics.median([await watch.loading(page.url, "article", "") for _ in range(3)])


async def costs(watch, seeded):
    page, other = watch.page, seeded.people[1]
    chat = await other.new_chat(seeded.project)

    async def repeat(change):
        for number in range(CHANGES):
            await change(f"Changed {number}")
            await asyncio.sleep(0.4)

    await page.wait_for_timeout(1000)
    for change in (
        lambda title: other.command("chat.rename", chat_id=chat, title=title),
        lambda name: other.new_file(f"{name}.md", project=seeded.project),
    ):
        yield await watch.cpu(repeat(change)) / CHANGES
    await sidebar(page).get_by_text(f"Changed {CHANGES - 1}", exact=True).wait_for()
    await composer(page).focus()
    yield await watch.cpu(page.keyboard.type(TYPED, delay=80)) / len(TYPED)
    await composer(page).fill("")


async def menus(watch):
    page, keys = watch.page, watch.page.keyboard

    async def chosen(opener, item, selector, text):
        await opener
        seconds = await watch.until(selector, text, page.get_by_role("menuitem", name=item).click())
        await keys.press("Escape")
        return seconds

    for key, text in (("@", "Agent"), ("/", "skill-")):
        yield f"`{key}`", await watch.until("[role=option]", text, composer(page).press(key))
        await composer(page).fill("")
    yield "Ctrl+K", await watch.until("[role=option]", "", keys.press("Control+k"))
    yield "search by name", await watch.until("[role=option] mark", "Note", keys.type("Note"))
    await keys.press("Escape")
    actions = button(page.get_by_role("main"), "Chat actions")
    yield "moving a chat", await chosen(actions.click(), "Move to project", "[role=dialog] form", "")
    area, folder = (page.get_by_role("treeitem", name=name, exact=True) for name in ("Area 0", "Folder 0"))
    yield "file tree", await watch.until("[role=treeitem]", "Folder 0", area.click())
    yield "a folder", await watch.until("[role=treeitem]", "Note", folder.click())
    yield "folder picker", await chosen(folder.click(button="right"), "Move to…", "[role=option]", "")


async def pages(watch):
    page = watch.page
    inbox = sidebar(page).get_by_role("link", name="Inbox")
    yield "Inbox", await watch.until("main li", "mentioned", inbox.click())
    for name, (selector, text) in PAGES.items():
        await sidebar(page).get_by_role("link", name="New chat").first.click()
        await sidebar(page).get_by_role("button", name=re.compile("^More ")).click()
        yield name, await watch.until(selector, text, page.get_by_role("menuitem", name=name).click())
    await visit(page, "Archive")
    yield "a chat", await watch.until("article", "", page.locator("main [data-row] a").first.click())


async def settings(watch, owner):
    page = watch.page
    await sidebar(page).get_by_role("button", name=owner.name).click()
    opening = page.get_by_role("menuitem", name="Settings").click()
    yield "Settings", await watch.until("main section", "scripted", opening)
    for name, (selector, text) in SETTINGS.items():
        link = page.get_by_role("main").get_by_role("link", name=name, exact=True)
        yield name, await watch.until(selector, text, link.click())


async def tour(browser, seeded, chat):
    """The seconds of each start and cost, and of each group's screens by name."""
    owner = seeded.people[0]
    viewport = {"width": 1440, "height": 900}
    context = await browser.new_context(base_url=owner.workspace.url, locale="en-US", viewport=viewport)
    watch = await Stopwatch.on(await context.new_page())
    found = dict(zip(STARTS, [seconds async for seconds in starts(watch, seeded, chat)], strict=True))
    found |= zip(COSTS, [seconds async for seconds in costs(watch, seeded)], strict=True)
    groups = {"menu or picker": menus(watch), "settings page": settings(watch, owner), "page": pages(watch)}
    found["screens"] = {
        group: {name: seconds async for name, seconds in screens} for group, screens in groups.items()
    }
    await context.close()
    return found


def row(measure, small, large, limit_ms):
    result = f"small {small * 1000:,.1f} ms, large {large * 1000:,.1f} ms"
    return Row(measure, result, f"under {limit_ms:,} ms", max(small, large) * 1000 < limit_ms)


async def run():
    found = []
    async with async_playwright() as playwright:
        executable = os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=executable, args=[ONLY_LOOPBACK])
        for size in (SMALL, LARGE):
            # Indexing what was seeded would take a core for minutes. The group `search` times the server's search.
            async with default_server(PLAIT_SEARCH="false") as workspace:
                seeded = await seed(workspace, size)
                found.append(await tour(browser, seeded, await furnish(seeded, size)))
        await browser.close()
    small, large = found
    for measure, limit in STARTS.items():
        yield row(measure, small[measure], large[measure], limit)
    for group, times in large["screens"].items():
        beside = small["screens"][group]
        for name in times:
            print(f"{name:24}{beside[name] * 1000:8.0f}{times[name] * 1000:8.0f} ms")
        name = max(times, key=times.get)
        yield row(f"The slowest {group} of {len(times)}: {name}", beside[name], times[name], SCREEN_MS)
    for what in COSTS:
        yield row(f"The main thread's CPU for {what}", small[what], large[what], FRAME_MS)
