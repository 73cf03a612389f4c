from playwright.async_api import expect

from tests.browser.screen import (
    answers,
    button,
    chat_path,
    choose,
    questions,
    saved,
    say,
    sidebar,
    status_is,
    visit,
)


def row(page, name):
    return sidebar(page).get_by_role("link", name=name)


async def name_it(page, name):
    await page.get_by_role("dialog").get_by_role("textbox").fill(name)
    await page.keyboard.press("Enter")


async def test_chat_is_renamed_pinned_archived_and_deleted_on_every_device(workspace, owner, open_page):
    path = chat_path(owner, await owner.new_chat())
    page, other = [await open_page(workspace, owner, path) for _ in range(2)]
    menu = button(page.get_by_role("main"), "Chat actions")
    await choose(page, menu, "Rename")
    await name_it(page, "Garden")
    await choose(page, menu, "Pin")
    await expect(sidebar(other)).to_contain_text("PinnedGarden")
    await choose(page, menu, "Archive")
    await expect(row(other, "Garden")).to_have_count(0)
    await visit(page, "Archive")
    await button(page, "Restore").click()
    await expect(page.get_by_text("The archive is empty")).to_be_visible()
    await row(page, "Garden").click()
    await choose(page, menu, "Delete")
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(other.get_by_text("This chat cannot be opened")).to_be_visible()


async def test_answer_is_unread_until_any_device_shows_it(workspace, owner, open_page):
    chat = await owner.new_chat()
    page = await open_page(workspace, owner)
    await owner.say(chat, "Hello")
    unread = sidebar(page).get_by_role("img", name="Unread")
    await expect(unread).to_be_visible()
    await open_page(workspace, owner, chat_path(owner, chat))
    await expect(unread).to_have_count(0)


async def test_search_finds_a_message_with_no_network(workspace, network, owner, open_page):
    page = await open_page(network, owner)
    await say(page, "Где растёт ёлка (a+b)?")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Generated title")
    await expect(answers(page)).to_contain_text("tokens")
    await saved(page)
    await page.goto("/")
    await row(page, "Generated title").click()
    await expect(answers(page)).to_contain_text("tokens")
    network.cut()
    await status_is(page, "Offline")
    await page.keyboard.press("Control+k")
    await page.get_by_role("combobox", name="Search").fill("ЕЛКА (a+b")
    await expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("Enter")
    await expect(questions(page)).to_have_attribute("data-linked", "")


async def test_project_and_files_made_offline_arrive(workspace, network, owner, open_page):
    page = await open_page(network, owner, service_workers="allow")
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await saved(page)
    network.cut()
    await choose(page, sidebar(page).get_by_role("button", name="Project:"), "New project")
    await name_it(page, "Allotment")
    for name in ("seeds", "weeds"):
        await button(sidebar(page), "New file").click()
        await name_it(page, name)
    await row(page, "weeds.md").hover()
    await choose(page, button(sidebar(page), "File actions").last, "Move to trash")
    await say(page, "When to sow?")
    await expect(row(page, "When to sow?")).to_be_visible()
    await status_is(page, "saved on this device")

    network.restore()
    await saved(page)
    other = await open_page(workspace, owner, page.url)
    await expect(answers(other)).to_contain_text("You said: When to sow?")
    await expect(button(other, "Project: Allotment")).to_be_visible()
    await expect(row(other, ".md")).to_have_text(["seeds.md"])
    await visit(other, "Trash")
    await button(other, "Restore").click()
    await expect(row(page, ".md")).to_have_text(["seeds.md", "weeds.md"])


async def test_russian_browser_gets_russian_with_its_plurals(workspace, owner, open_page):
    for number in range(2):
        await owner.new_file(f".{number}.md", "")
    page = await open_page(workspace, owner, locale="ru-RU")
    await expect(page.get_by_role("treeitem", name="2 скрытых объекта")).to_be_visible()
    await expect(page.locator("html")).to_have_attribute("lang", "ru")
