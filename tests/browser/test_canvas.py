from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.async_api import expect

from tests.support.scripted_model import Hold
from tests.support.waiting import until

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def open_file(workspace, open_page):
    async def open_file(account, file, project=None, **options):
        page = await open_page(workspace, account, f"/p/{project or account.project}/f/{file}", **options)
        await expect(page.locator(".cm-content")).to_be_visible()
        return page

    return open_file


@pytest.fixture
async def team(workspace, owner):
    """A shared project with an empty file, and a function that adds a member in a role."""
    project, file = str(uuid4()), str(uuid4())
    await owner.command("project.create", project_id=project, name="Team")
    await owner.command("file.create", file_id=file, project_id=project, path="notes.md")

    async def join(role):
        member = await workspace.account(role)
        await owner.command("member.set", project_id=project, user=member.name, role=role)
        return member

    return project, file, join


def line(page, text):
    return page.locator(".cm-line", has_text=text)


async def saved(account, file, text):
    """Waits for the server to hold `text`, and shows the difference if it never does."""

    async def matches():
        return await account.file_text(file) == text

    with suppress(AssertionError):
        await until(matches)
    assert await account.file_text(file) == text


async def press(page, *keys):
    for key in keys:
        await page.keyboard.press(key)


async def select_line(page, text):
    await line(page, text).click()
    await press(page, "Home", "Shift+End")


async def test_two_people_edit_together_see_cursors_and_undo_only_their_own(owner, team, open_file):
    project, file, join = team
    editor = await join("editor")
    first, second = await open_file(owner, file, project), await open_file(editor, file, project)
    await first.locator(".cm-content").click()
    await first.keyboard.insert_text("Привет 😀 world")
    await line(second, "world").click()
    await press(second, "End", *["ArrowLeft"] * 6, "Backspace")
    await second.keyboard.insert_text("👩‍🔬")
    await expect(first.locator(".cm-content")).to_have_text("Привет 👩‍🔬 world")

    await press(second, "End", *["Shift+ArrowLeft"] * 5)
    await expect(first.locator(".cm-peer-selection")).to_have_text("world")
    await expect(first.locator(".cm-peer-caret")).to_have_text(editor.name)
    await expect(second.locator(".cm-peer-caret")).to_have_text(owner.name)
    await expect(first.get_by_role("img", name=f"Also here: {editor.name}")).to_be_visible()

    await press(first, "ControlOrMeta+z")
    await expect(second.locator(".cm-content")).to_have_text("👩‍🔬")
    await press(first, "ControlOrMeta+Shift+Z")
    await saved(owner, file, "Привет 👩‍🔬 world")
    await second.close()
    await expect(first.locator(".cm-peer-caret")).to_have_count(0)


async def test_rewrite_arrives_while_typing_below_and_nothing_else_changes(workspace, owner, open_file):
    before, sentence, after = "\ufeff# План 😀\r\n\r\nKeep this. ", "It are bad.", "\r\n\r\nLast line"
    file = await owner.new_file("draft.md", before + sentence + after)
    workspace.model.reply("It is ", hold := Hold(), "good.")
    page = await open_file(owner, file)
    await line(page, "Keep this").click()
    await press(page, "End", *["Shift+ArrowLeft"] * len(sentence), "ControlOrMeta+Enter")
    await page.get_by_role("textbox", name="How should this change?").fill("Fix it")
    await press(page, "Enter")

    await hold.reached()
    await expect(page.locator(".cm-peer-caret")).to_have_text("Agent")
    await press(page, "ControlOrMeta+End")
    await page.keyboard.type(" grows\nwhile")
    hold.release()
    await page.keyboard.type(" it")
    await expect(line(page, "Keep this")).to_have_text("Keep this. It is good.")
    await page.keyboard.type(" works")
    await saved(owner, file, f"{before}It is good.{after} grows\r\nwhile it works")
    asked = workspace.model.requests[0].messages[-1].text
    assert "Fix it" in asked
    assert sentence in asked


async def test_preset_is_asked_by_touch_on_a_narrow_screen(workspace, owner, open_file):
    file = await owner.new_file("draft.md", "- A rather long sentence.\n\nEnd")
    workspace.model.reply("Short.")
    page = await open_file(owner, file, **PHONE)
    await select_line(page, "rather long")
    await page.get_by_role("button", name="Ask about the selection").tap()
    await expect(page.get_by_role("form", name="Ask about the selection")).to_be_in_viewport(ratio=1)
    await page.get_by_role("button", name="Shorten").tap()
    await saved(owner, file, "- Short.\n\nEnd")


async def test_formatting_shows_in_place_and_is_changed_by_key_toolbar_and_box(owner, open_file):
    file = await owner.new_file("notes.md", "# Title\n\nSome **bold** text\n\n- [ ] task\n\n---\n\nplain")
    page = await open_file(owner, file)
    await expect(line(page, "Title")).to_have_text("Title")
    await expect(line(page, "Some")).to_have_text("Some bold text")
    await page.locator(".cm-strong").click()
    await expect(line(page, "Some")).to_have_text("Some **bold** text")

    await press(page, "ControlOrMeta+b")
    await page.get_by_role("checkbox", name="task").check()
    await select_line(page, "plain")
    await page.get_by_role("button", name="Bulleted list").click()
    await press(page, "End")
    await page.keyboard.type("\nnext\n\nafter")
    await saved(owner, file, "# Title\n\nSome bold text\n\n- [x] task\n\n---\n\n- plain\n- next\n\nafter")


async def test_find_and_replace_in_a_code_file(owner, open_file):
    file = await owner.new_file("count.py", "# **old**\nold = 1\nprint(old)\n")
    page = await open_file(owner, file)
    await expect(page.locator(".code-comment")).to_have_text("# **old**")
    await page.get_by_role("button", name="Find and replace").click()
    await page.keyboard.type("old")
    await press(page, "Enter")
    await expect(page.locator("search output")).to_have_text("2 / 3")
    await page.get_by_label("Replace with").fill("new")
    await page.get_by_role("button", name="Replace all").click()
    await saved(owner, file, "# **new**\nnew = 1\nprint(new)\n")
    await press(page, "Escape")
    await expect(page.locator(".cm-content")).to_be_focused()


async def test_caret_holds_its_place_in_a_large_file_while_another_device_writes_above(owner, open_file):
    text = "## Section\n\nA paragraph with **some** words in it, and then a few more words.\n\n" * 12_500
    file = await owner.new_file("large.md", text)
    reader, writer = await open_file(owner, file), await open_file(owner, file)
    await line(reader, "A paragraph").first.click()
    await press(reader, "ControlOrMeta+End")
    await reader.keyboard.type("Mine")
    await expect(reader.locator(".cm-heading").last).to_be_in_viewport()
    top = (await line(reader, "Mine").bounding_box())["y"]

    await line(writer, "A paragraph").first.click()
    await press(writer, "ControlOrMeta+Home")
    await writer.keyboard.insert_text("Theirs\n\n" * 30)
    await press(writer, "ControlOrMeta+End")
    await expect(line(writer, "Mine")).to_be_visible()
    await press(writer, "ControlOrMeta+End", "ArrowUp")
    await writer.keyboard.insert_text("\nNearby\n")
    await expect(line(reader, "Nearby")).to_be_visible()
    assert (await line(reader, "Mine").bounding_box())["y"] == pytest.approx(top, abs=3)
    await reader.keyboard.type("!")
    await saved(owner, file, "Theirs\n\n" * 30 + text[:-1] + "\nNearby\n\nMine!")


async def test_viewer_cannot_change_the_file_and_loses_it_on_removal(owner, team, open_file):
    project, file, join = team
    viewer = await join("viewer")
    writer, page = await open_file(owner, file, project), await open_file(viewer, file, project)
    await writer.locator(".cm-content").click()
    await writer.keyboard.insert_text("- [ ] task\n\nwords")
    await expect(page.get_by_text("Read only")).to_be_visible()
    await page.get_by_role("checkbox", name="task").click(force=True)
    await line(page, "words").click()
    await press(page, "x", "ControlOrMeta+a", "ControlOrMeta+b", "Backspace")
    await expect(page.get_by_role("checkbox", name="task")).not_to_be_checked()
    await expect(page.locator(".cm-line")).to_have_text(["task", "", "words"])
    await expect(page.get_by_role("button", name="Ask about the selection")).to_have_count(0)

    await owner.command("member.set", project_id=project, user=viewer.name, role=None)
    await expect(page.locator(".cm-content")).to_have_count(0)


async def test_file_is_renamed_downloaded_trashed_and_restored(owner, open_file):
    text = "\ufeffone\r\ntwo 😀\r\n"
    file = await owner.new_file("a.md", text)
    page = await open_file(owner, file)
    await page.get_by_title("Rename file").click()
    await page.get_by_role("dialog").get_by_label("Name").fill("docs/b.md")
    await press(page, "Enter")
    async with page.expect_download() as started:
        await page.get_by_role("button", name="Download").click()
        await page.get_by_role("menuitem", name="Markdown").click()
    download = await started.value
    assert (download.suggested_filename, Path(await download.path()).read_bytes()) == ("b.md", text.encode())

    canvas = page.get_by_role("region", name="docs/b.md")
    await canvas.get_by_role("button", name="File actions").click()
    await page.get_by_role("menuitem", name="Move to trash").click()
    await expect(page.get_by_text("This file is in the trash")).to_be_visible()
    await expect(page.get_by_role("textbox", name="docs/b.md")).to_have_attribute("aria-readonly", "true")
    await canvas.get_by_role("button", name="Restore").click()
    await line(page, "two").click()
    await press(page, "End", "!")
    await saved(owner, file, "\ufeffone\r\ntwo 😀!\r\n")


async def test_unknown_file_says_that_it_is_not_available(workspace, owner, open_page):
    page = await open_page(workspace, owner, f"/p/{owner.project}/f/{uuid4()}")
    await expect(page.get_by_role("heading", name="This file is not available")).to_be_visible()


async def test_editor_goes_on_from_the_servers_text_after_an_offline_edit_is_refused(
    owner, team, network, open_page, open_file
):
    project, file, join = team
    editor = await join("editor")
    writer = await open_file(owner, file, project)
    page = await open_page(network, editor, f"/p/{project}/f/{file}")
    content = page.locator(".cm-content")
    await writer.locator(".cm-content").click()
    await writer.keyboard.insert_text("Shared")
    await line(page, "Shared").click()

    network.cut()
    await page.keyboard.type(" offline")
    await expect(content).to_have_text("Shared offline")
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(content).to_have_text("Shared")

    await owner.command("member.set", project_id=project, user=editor.name, role="editor")
    await expect(content).to_have_attribute("contenteditable", "true")
    await line(page, "Shared").click()
    await page.keyboard.type(" again")
    await expect(writer.locator(".cm-content")).to_have_text("Shared again")
    await expect(writer.locator(".cm-peer-caret")).to_have_text([editor.name])


async def test_file_missing_from_an_offline_device_opens_on_reconnecting(owner, network, open_page):
    known = await owner.new_file("known.md", "Here")
    page = await open_page(network, owner, f"/p/{owner.project}/f/{known}")
    await expect(line(page, "Here")).to_be_visible()
    network.cut()
    file = await owner.new_file("new.md", "Arrived")
    await page.evaluate("path => history.pushState(null, '', path)", f"/p/{owner.project}/f/{file}")
    await expect(page.get_by_role("heading", name="This file is not on this device")).to_be_visible()
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(line(page, "Arrived")).to_be_visible()


@pytest.mark.parametrize("composed", [False, True])
async def test_typing_across_lines_keeps_the_hidden_syntax_after_it(owner, open_file, composed):
    rest = " and **bold** with [a link](https://example.com/page)"
    file = await owner.new_file("notes.md", f"one\n\ntwo{rest}")
    page = await open_file(owner, file)
    await line(page, "one").click()
    await press(page, "Home", *["Shift+ArrowRight"] * len("one\n\ntwo"))
    if composed:
        keyboard = await page.context.new_cdp_session(page)
        await keyboard.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    await page.keyboard.insert_text("你")
    await saved(owner, file, f"你{rest}")
