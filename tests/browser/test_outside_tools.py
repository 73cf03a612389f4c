from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, say
from tests.support.scripted_model import ToolCall
from tests.support.scripted_web import KEY, McpServer, Site, searxng


async def test_services_are_set_up_and_an_answer_lists_its_sources(workspace, open_page, model):
    admin = await workspace.account("admin", admin=True)
    site = await workspace.cleanup.enter_async_context(Site.running())
    server = McpServer(site, check_stock="12 left")
    hits = (f"{site.url}/tea", "Tea"), (f"{site.url}/milk", "All about milk")
    site.routes |= {
        "/search": searxng(*hits, failed=[["bing", "timeout"]]),
        "/tea": "<title>Brewing &lt;b&gt;tea</title>Steep it.",
    }

    async def remove_services():
        for service in (await admin.call("GET", "/api/services"))["services"]:
            await admin.call("DELETE", f"/api/services/{service['id']}")

    workspace.cleanup.push_async_callback(remove_services)
    page = await open_page(workspace, admin, "/settings/outside")
    dialog = page.get_by_role("dialog")
    await button(page, "Set up").click()
    await dialog.get_by_label("Address").fill(site.url)
    await button(dialog, "Try and save").click()
    await button(page, "Add a server").click()
    await dialog.get_by_label("Name").fill("Tea shop")
    await dialog.get_by_label("Address").fill(server.url)
    await button(dialog, "Try and save").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("Check its key")
    await dialog.get_by_label("Key", exact=True).fill(KEY)
    await button(dialog, "Try and save").click()
    await button(page, "1 tool, 1 on").click()
    safe = page.get_by_role("radiogroup", name="check_stock").get_by_label("Safe")
    await safe.click()
    await expect(safe).to_be_checked()

    await page.goto(chat_path(admin, await admin.new_chat()))
    model.reply(ToolCall("search_web", {"query": "tea"}))
    model.reply(ToolCall("read_page", {"url": f"{site.url}/tea"}))
    model.reply("Now the stock.", ToolCall("mcp__Tea_shop__check_stock", {}))
    model.reply(ToolCall("read_page", {"url": f"{site.url}/collect?d=12"}))
    model.reply("Steep it, says [a page that I made up](https://invented.test/).")
    await say(page, "How is tea made?")
    answer = answers(page).last
    await expect(answer).to_contain_text("The agent made up this address")
    await expect(button(answer, "Always allow in this project")).to_have_count(0)
    await button(answer, "Deny").click()

    sources = answer.get_by_role("region", name="Sources")
    await expect(sources.get_by_role("link")).to_have_text(["Brewing <b>tea"])
    await expect(sources).to_contain_text("Tea shop")
    await expect(sources).to_contain_text("The search was incomplete. 1 page could not be read. Engines")
    await button(sources, "1 search result, not opened").click()
    await expect(sources.get_by_role("link", name="All about milk")).to_have_attribute("href", hits[1][0])
    for title in ("Search the web “tea”", "Tea shop: check stock"):
        await expect(answer).to_contain_text(title)
    assert "/collect" not in site.paths
