import re

from playwright.async_api import expect

from tests.browser.screen import saved, say, sidebar, status_is
from tests.browser.test_offline import stored
from tests.support.waiting import until


async def test_link_to_a_canvas_needs_neither_the_chat_nor_the_grammars(workspace, owner, open_page):
    file = await owner.new_file("plan.md", "# Plan\n\n```python\nreturn 1\n```\n")
    page, held = await open_page(workspace, owner, None), []
    await page.route(
        re.compile(r"/assets/(Transcript|Markdown|languages)-.*\.js"), lambda route: held.append(route)
    )
    await page.goto(f"/p/{owner.project}/f/{file}", wait_until="commit")
    await expect(page.locator(".cm-content")).to_contain_text("return 1")
    await expect(sidebar(page).get_by_role("treeitem", name="plan.md")).to_be_visible()

    await until(lambda: any("languages" in route.request.url for route in held))
    await expect(page.locator(".code-keyword")).to_have_count(0)
    for route in held:
        await route.continue_()
    await expect(page.locator(".code-keyword")).to_have_text("return")


async def test_offline_start_in_an_unsent_chat_still_searches_what_is_held(network, owner, open_page):
    file = await owner.new_file("plan.md", "Sow the radishes.")
    page = await open_page(network, owner, f"/p/{owner.project}/f/{file}", service_workers="allow")
    await expect(page.locator(".cm-content")).to_contain_text("radishes")
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await saved(page)

    async def is_stored():
        return {f"file:{file}", f"project:{owner.project}"} <= {*await stored(page, owner, "heads")}

    await until(is_stored)
    network.cut()
    await page.goto("/")
    await say(page, "When to sow?")
    await status_is(page, "saved on this device")
    await page.reload()
    await status_is(page, "Offline")
    await page.keyboard.press("Control+k")
    await page.get_by_role("combobox", name="Search").fill("radishes")
    await expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(["plan.md"])
