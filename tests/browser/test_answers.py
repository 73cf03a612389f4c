"""What an answer shows of its turn's work."""

from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, questions, say, transcript
from tests.support.scripted_model import ToolCall


async def test_turn_is_reverted_by_file_and_then_whole(workspace, owner, open_page):
    edited = await owner.new_file("list.md", "Milk\n\nBread")
    await owner.new_file("old.md", "Old")
    workspace.model.reply(ToolCall("read_file", {"path": "list.md"}))
    workspace.model.reply(
        ToolCall("edit_file", {"path": "list.md", "old": "Milk", "new": "Oat drink"}),
        ToolCall("move_file", {"path": "old.md", "to": "/new.md"}),
        ToolCall(
            "create_file", {"path": "/logo.svg", "content": '<svg xmlns="http://www.w3.org/2000/svg"/>'}
        ),
    )
    workspace.model.reply("Done.")
    page = await open_page(workspace, owner)
    await say(page, "Tidy up")
    changes = page.get_by_role("list", name="What changed").get_by_role("listitem")
    await expect(changes).to_contain_text(["list.mdEdited", "new.mdMoved · was old.md", "logo.svgCreated"])
    await expect(button(page, "View logo.svg")).to_be_visible()
    await button(changes.first, "View changes").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Oat drink")
    await page.keyboard.press("Escape")

    await owner.request("PUT", f"/api/files/{edited}/content", data=b"Oat drink\n\nBread and jam")
    await button(changes.first, "Revert").click()
    await expect(changes.get_by_text("Reverted")).to_have_count(1)
    assert await owner.file_text(edited) == "Milk\n\nBread and jam"
    await button(page, "Revert all").click()
    await expect(changes.get_by_text("Reverted")).to_have_count(3)
    await expect(page.get_by_role("treeitem")).to_have_text(["list.md", "old.md"])
    await expect(button(page, "View logo.svg")).to_have_count(0)


async def test_script_card_shows_its_code_and_its_output_once(workspace, owner, open_page):
    workspace.model.reply(ToolCall("run_python", {"code": "print(6 * 7000)"}))
    workspace.model.reply("Worked out.")
    page = await open_page(workspace, owner)
    await say(page, "Multiply")
    await expect(answers(page)).to_contain_text("Worked out.")
    await page.get_by_role("button", name="Run Python").click()
    await expect(answers(page).get_by_role("code")).to_have_text("print(6 * 7000)")
    await expect(answers(page).get_by_text("42000")).to_have_count(1)


async def test_link_into_a_branch_resumed_pages_later_shows_the_rest(workspace, owner, chat, open_page):
    old = await owner.ask(chat, "First")
    await owner.command("answer.regenerate", chat_id=chat, message_id=old["id"], leaf=old["id"])
    await owner.settled(chat)
    # Each of these fills a page.
    for _ in range(2):
        workspace.model.reply("Noted.")
        await owner.ask(chat, "x" * (256 * 2**10))
    await owner.command("chat.switch", chat_id=chat, message_id=old["id"])
    await owner.ask(chat, "Resumed")
    page = await open_page(workspace, owner, f"{chat_path(owner, chat)}?message=0.{old['id']}")
    await expect(questions(page)).to_contain_text(["First", "Resumed"])
    await expect(answers(page).last).to_contain_text("You said: Resumed")
    await expect(transcript(page)).not_to_contain_text("This branch ends here")


async def test_links_in_an_answer_start_at_the_working_folder(workspace, owner, open_page):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>'
    made = {"chart.svg": drawing, "report.md": "Sales rose."}
    workspace.model.reply(*(ToolCall("create_file", {"path": at, "content": it}) for at, it in made.items()))
    workspace.model.reply("![Sales](chart.svg) See [the report](report.md).")
    page = await open_page(workspace, owner)
    await say(page, "Report")
    await expect(button(page, "Revert all")).to_be_visible()
    await expect(button(answers(page), "View Sales")).to_be_visible()
    await expect(answers(page).locator("img")).to_have_count(1)
    await button(answers(page), "the report").click()
    await expect(page.locator(".cm-content")).to_have_text("Sales rose.")
