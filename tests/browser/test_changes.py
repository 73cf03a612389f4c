"""The agent's edit as it is written, the difference that it made, and a file's history."""

import pytest
from playwright.async_api import expect

from tests.browser.screen import button, chat_path
from tests.browser.test_canvas import PHONE, line, press, saved
from tests.browser.test_viewers import png
from tests.support.scripted_model import Hold, ToolCall

CARET = "() => { const { x, y } = getSelection().getRangeAt(0).getBoundingClientRect(); return [x, y] }"


@pytest.mark.parametrize("between", ["\n\n", " "], ids=["next paragraph", "same paragraph"])
async def test_ghost_text_grows_without_moving_a_typist_and_gives_way_to_the_edit(
    workspace, owner, chat, model, open_page, between
):
    before = f"# Plan\n\nOld sentence.{between}Mine"
    written = " ".join(f"word{n} 😀" for n in range(90)) + " halfway"
    file = await owner.new_file("plan.md", before)
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}")
    await line(page, "Mine").click()
    await press(page, "ControlOrMeta+End")
    await page.keyboard.type(" too")
    await saved(owner, file, f"{before} too")
    caret = await page.evaluate(CARET)

    edit = {"path": "plan.md", "old": "Old sentence.", "new": f"{written} and the rest, which comes later."}
    model.reply(ToolCall("edit_file", edit, hold=(hold := Hold()), after="halfway"))
    model.reply("Done.")
    await owner.say(chat, "Rewrite it")
    await expect(page.locator(".cm-ghost-text")).to_contain_text(written)
    await expect(page.locator(".cm-replaced")).to_have_text("Old sentence.")
    assert await page.evaluate(CARET) == pytest.approx(caret, abs=1.5)
    await page.keyboard.type(" and more")
    await saved(owner, file, f"{before} too and more")

    hold.release()
    await expect(line(page, "comes later")).to_be_visible()
    await expect(page.locator(".cm-ghost, .cm-replaced")).to_have_count(0)
    await saved(owner, file, f"# Plan\n\n{edit['new']}{between}Mine too and more")


async def test_agent_writing_out_of_sight_is_one_click_away(workspace, owner, chat, model, open_page):
    file = await owner.new_file("plan.md", "Start\n\n" + "Filler\n\n" * 300 + "Old ending.")
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}")
    await page.get_by_role("radio", name="Read").check()
    edit = {"path": "plan.md", "old": "Old ending.", "new": "A new ending, which is never finished at all."}
    model.reply(ToolCall("edit_file", edit, hold=Hold(), after="new ending"))
    await owner.say(chat, "Rewrite the end")
    await page.get_by_role("button", name="The agent is writing").click()
    await expect(page.locator(".cm-ghost-text")).to_be_in_viewport()

    await owner.command("turn.stop", chat_id=chat)
    await expect(page.locator(".cm-ghost, .cm-replaced")).to_have_count(0)
    await expect(line(page, "ending")).to_have_text("Old ending.")


async def test_turn_shows_as_a_difference_and_its_revert_keeps_later_words(
    workspace, owner, chat, model, open_page
):
    file = await owner.new_file("plan.md", "We leave on Monday by the early train.")
    model.reply(ToolCall("edit_file", {"path": "plan.md", "old": "Monday", "new": "Friday evening"}))
    model.reply("Done.")
    await owner.ask(chat, "Move the day")
    page = await open_page(workspace, owner, f"{chat_path(owner, chat)}?file={file}")
    await line(page, "Friday").click()
    await press(page, "End")
    await page.keyboard.type(" Bring lunch.")
    await saved(owner, file, "We leave on Friday evening by the early train. Bring lunch.")

    await button(page, "View changes").click()
    dialog = page.get_by_role("dialog", name="changes to plan.md")
    await expect(dialog.get_by_role("deletion")).to_have_text(["Monday"])
    await expect(dialog.get_by_role("insertion")).to_have_text(["Friday evening"])
    await button(dialog, "Revert").click()
    await expect(page.locator(".cm-content")).to_have_text(
        "We leave on Monday by the early train. Bring lunch."
    )


async def test_history_names_authors_shows_differences_and_restores_as_a_new_version(
    workspace, owner, chat, model, open_page
):
    file = await owner.new_file("plan.md", "The meeting is in the red room.")
    model.reply(ToolCall("edit_file", {"path": "plan.md", "old": "red", "new": "blue"}))
    model.reply("Done.")
    await owner.ask(chat, "Change the room")
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}")
    await line(page, "blue").click()
    await page.keyboard.type(" Come early.")
    await saved(owner, file, "The meeting is in the blue room. Come early.")

    await button(page, "Version history").click()
    history = page.get_by_role("region", name="Version history")
    versions = history.get_by_role("radiogroup", name="Versions").locator("label")
    await expect(versions).to_contain_text([f"Edited · {owner.name}", "Agent", f"Uploaded · {owner.name}"])
    await expect(history.get_by_role("insertion")).to_have_text(["Come early."])
    await history.get_by_role("radio", name="Version 1,").check()
    await history.get_by_role("radio", name="Since then").check()
    await expect(history.get_by_role("deletion")).to_have_text(["red"])
    await expect(history.get_by_role("insertion")).to_have_text(["blue", "Come early."])

    await button(history, "Restore").click()
    await expect(page.locator(".cm-content")).to_have_text("The meeting is in the red room.")
    await button(page, "Version history").click()
    await expect(versions).to_contain_text(["Restored", "Edited", "Agent", "Uploaded"])
    await press(page, "Escape")
    await expect(button(page, "Version history")).to_be_focused()


async def test_binary_versions_are_marked_viewed_downloaded_and_restored_on_a_phone(
    workspace, owner, open_page
):
    file = await owner.upload_file("logo.png", png(10, 10))
    for width in (20, 30):
        await owner.command(
            "file.replace", file_id=file, upload_id=await owner.upload(png(width, 10)), base=1
        )
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}", **PHONE)
    image = page.get_by_role("img", name="logo.png")
    await expect(image).to_have_js_property("naturalWidth", 30)

    await button(page, "File actions").tap()
    await page.get_by_role("menuitem", name="Version history").tap()
    await expect(page.get_by_role("radio", name="Diverged")).to_be_checked()
    await page.get_by_role("radio", name="Version 2,").check()
    await expect(image).to_have_js_property("naturalWidth", 20)
    async with page.expect_download() as started:
        await button(page, "Download this version").tap()
    assert (await (await started.value).path()).read_bytes() == png(20, 10)

    await button(page, "Restore").tap()
    await expect(page.locator("img[src$='version=4']")).to_have_js_property("naturalWidth", 20)
