import asyncio
from pathlib import Path

import docx
import pytest
from playwright.async_api import expect

from tests.browser.screen import button, choose, visit
from tests.publishing.boards import png, publish
from tests.support.waiting import until


@pytest.fixture
async def listener():
    """A port that notes every connection, with or without a request."""
    connections = []

    def note(_, writer):
        connections.append(writer.get_extra_info("peername"))
        writer.close()

    async with await asyncio.start_server(note, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", connections


async def test_board_shows_pages_and_drawings_but_runs_and_calls_nothing(workspace, owner, browser, listener):
    url, connections = listener
    script = f"document.documentElement.setAttribute('ran', 1); fetch('{url}/fetch')"
    page_html = f"""<link rel="preconnect" href="{url}"><link rel="stylesheet" href="{url}/css">
        <meta http-equiv="refresh" content="0; url={url}/refresh"><script>{script}</script>
        <style>@import "{url}/import"; h1 {{ color: rgb(1, 2, 3); background: url({url}/background) }}</style>
        <h1>Hello</h1><img src="{url}/image" onerror="{script}"><img src="a.png" alt="own">
        <iframe src="{url}/frame"></iframe>"""
    drawing = f"""<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="{script}">
        <image href="{url}/svg" width="9" height="9"/></svg>"""
    await owner.upload_file("a.png", png())
    files = {"a.html": page_html, "a.svg": drawing, "a.md": f"![far]({url}/md) ![own](a.png)\n\n{page_html}"}
    ids = [await owner.new_file(path, text) for path, text in files.items()]
    _, link = await publish(owner, *ids, audience="project")

    # Not `open_page`: the browser logs an error for each request that it blocks.
    async with await browser.new_context(base_url=workspace.url) as context:
        await context.add_cookies([{"name": "plait_session", "value": owner.token, "url": workspace.url}])
        page = await context.new_page()
        await page.goto(f"{link}/files/a.html")
        frame = page.frame_locator("iframe")
        await expect(frame.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
        await expect(frame.get_by_alt_text("own")).to_have_js_property("naturalWidth", 40)
        await expect(frame.locator("[ran]")).to_have_count(0)
        for name in ("a.md", "a.svg"):
            await page.get_by_role("link", name="Report").click()
            await page.get_by_role("link", name=name).click()
            await expect(page.locator("img")).to_have_js_property("naturalWidth", 40)
        assert await page.evaluate("origin") == "null"
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Download").click()
        assert Path(await (await download.value).path()).read_text() == drawing
        assert connections == []

        # Outside a board the same page does reach the listener.
        await page.goto(f"{workspace.url}/healthz")
        await page.set_content(page_html.replace("refresh", "none"), wait_until="commit")
        await until(lambda: connections)


async def test_file_is_exported_and_published_and_a_revoked_link_stops_at_once(workspace, owner, open_page):
    file = await owner.new_file("Plan.md", "Words")
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}", service_workers="allow")
    await page.locator(".cm-content").press("End")
    await page.keyboard.type(" just typed")
    async with page.expect_download() as started:
        await choose(page, button(page, "Download as"), "Word (DOCX)")
    download = await started.value
    assert download.suggested_filename == "Plan.docx"
    assert docx.Document(str(await download.path())).paragraphs[0].text == "Words just typed"

    await button(page, "Publish").click()
    await page.get_by_role("radio", name="Anyone with the link").check()
    await button(page.get_by_role("dialog"), "Publish").click()
    link = await page.get_by_role("textbox", name="Link").input_value()
    await page.keyboard.press("Escape")
    outsider = await open_page(workspace, None, link)
    await expect(outsider.get_by_role("article")).to_have_text("Words just typed")

    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    await visit(page, "Boards")
    async with page.context.expect_page() as opened:
        await page.get_by_role("main").get_by_role("link", name="Plan").click()
    await expect((await opened.value).get_by_role("article")).to_have_text("Words just typed")

    await choose(page, button(page, "Actions for Plan"), "Revoke")
    await button(page.get_by_role("dialog"), "Revoke").click()
    await expect(page.get_by_text("Nothing is published yet")).to_be_visible()
    assert (await outsider.goto(link)).status == 404
    await expect(outsider.get_by_role("heading")).to_have_text("This page is not available")
