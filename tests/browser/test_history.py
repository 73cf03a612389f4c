import zipfile

from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, choose, composer, saved, sidebar, visit
from tests.support.samples import zipped
from tests.support.scripted_model import Think, ToolCall
from tests.transfer.exports import encoded, exchange


async def test_a_person_imports_reads_and_exports_their_history(workspace, owner, open_page):
    page = await open_page(workspace, owner, "/settings/import")

    async def choose_file(data):
        await expect(button(page, "Choose a file")).to_be_enabled()
        file = {"name": "export.zip", "mimeType": "application/zip", "buffer": data}
        await page.locator("input[type=file]").last.set_input_files(file)

    await choose_file(b"not an export")
    await expect(page.get_by_role("alert")).to_contain_text("This cannot be imported")
    export = encoded(exchange("a", "Why?", "**Because.**", title="Reasons"), {"title": "Torn", "mapping": 1})
    await choose_file(zipped({"conversations.json": export}))
    await expect(page.get_by_text("1 chat added.")).to_be_visible()
    await page.reload()
    await expect(page.get_by_role("listitem").filter(has_text="Torn")).to_contain_text("damaged")

    async with page.expect_download() as archive:
        await button(page, "Download archive").click()
    with zipfile.ZipFile(await (await archive.value).path()) as opened:
        assert "plait.json" in opened.namelist()

    await sidebar(page).get_by_role("link", name="Reasons").click()
    await expect(answers(page).locator("strong")).to_have_text("Because.")
    async with page.expect_download() as markdown:
        await choose(page, button(page.get_by_role("main"), "Chat actions"), "Download as Markdown")
    assert "\n**Because.**\n" in (await (await markdown.value).path()).read_text()


async def test_a_person_corrects_memory_and_sees_what_a_move_shares(
    workspace, owner, project, chat, model, open_page
):
    model.reply(
        Think("They are vegan."), ToolCall("remember", {"where": "personal", "text": "Eats no dairy"})
    )
    model.reply("Noted.")
    await owner.ask(chat, "Plan a lunch")
    page = await open_page(workspace, owner)
    await visit(page, "Memory")
    personal = page.get_by_role("region", name="Personal memory")
    await expect(personal).to_contain_text("Eats no dairy")
    await button(page.get_by_role("region", name="Project brief"), "Write").click()
    await page.locator(".cm-content").fill("Answer in verse")
    await page.go_back()
    await expect(page.get_by_role("region", name="Project brief")).to_contain_text("Answer in verse")
    await saved(page)
    await owner.ask(chat, "Thanks")
    assert "Answer in verse" in model.requests[-1].system

    await owner.command("chat.rename", chat_id=chat, title="Lunch")
    await page.goto(chat_path(owner, chat))
    await choose(page, button(page.get_by_role("main"), "Chat actions"), "Move to project…")
    dialog = page.get_by_role("dialog")
    await expect(dialog).to_contain_text("Plan a lunch")
    await expect(dialog).not_to_contain_text("dairy")
    await dialog.get_by_role("checkbox").uncheck()
    await expect(dialog).to_contain_text("Your personal memory is quoted in 1 place")
    await expect(dialog).to_contain_text("They are vegan.")
    await dialog.get_by_role("checkbox").check()
    await button(dialog, "Move").click()
    await expect(page).to_have_url(workspace.url + chat_path(owner, chat, project))
    await expect(composer(page)).to_be_visible()
    await expect(answers(page).first).to_contain_text("Noted.")
    assert "vegan" not in str(await owner.messages(chat))
