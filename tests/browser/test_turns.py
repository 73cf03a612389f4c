import re

from playwright.async_api import expect

from tests.browser.screen import (
    answers,
    button,
    chat_path,
    composer,
    questions,
    say,
    sidebar,
    transcript,
)
from tests.support.scripted_model import Fail, Hold, ToolCall


async def test_writing_during_an_answer_interrupts_it(workspace, owner, open_page):
    workspace.model.reply("Paris is ", Hold())
    workspace.model.reply("Rome, then.")
    page = await open_page(workspace, owner)
    await say(page, "Plan a trip")
    await expect(answers(page)).to_contain_text("Paris is")
    await say(page, "Make it Rome")
    await expect(answers(page)).to_contain_text([re.compile("Paris is.*Interrupted"), "Rome, then."])


async def test_escape_on_another_device_stops_the_answer_and_continue_goes_on(workspace, owner, open_page):
    workspace.model.reply("Once upon ", Hold())
    workspace.model.reply("a time.")
    laptop = await open_page(workspace, owner)
    await say(laptop, "Tell a story")
    await expect(answers(laptop)).to_contain_text("Once upon")
    phone = await open_page(workspace, owner, laptop.url)
    await expect(button(phone, "Stop")).to_be_visible()
    await composer(phone).press("Escape")
    await expect(answers(laptop)).to_contain_text(re.compile("Once upon.*Stopped"))
    await button(laptop, "Continue").click()
    await expect(transcript(phone)).to_contain_text("a time.")


async def test_failed_answer_shows_its_retries_and_cause(workspace, owner, open_page):
    for _ in range(3):
        workspace.model.reply(Fail(503, "Overloaded", retry_after=0))
    page = await open_page(workspace, owner)
    await say(page, "Anyone there?")
    await expect(answers(page).get_by_role("alert")).to_contain_text("The model could not answer.")
    await expect(answers(page).get_by_text("Trying again.")).to_have_count(2)
    await button(page, "Continue").click()
    await expect(transcript(page)).to_contain_text("You said")


async def test_failure_and_working_folder_are_named_in_russian(workspace, owner, chat, open_page):
    workspace.model.reply(ToolCall("create_file", {"path": "plan.md", "content": "Go."}))
    workspace.model.reply("It is in `plan.md`. ", Fail(400, "No."))
    page = await open_page(workspace, owner, f"/p/{owner.project}/c/{chat}", locale="ru-RU")
    await page.get_by_role("textbox").fill("Plan")
    await page.keyboard.press("Enter")
    answer = page.get_by_role("article", name="Ответ")
    await expect(answer.get_by_role("alert")).to_contain_text("Попробуйте другую модель. Ответ: No.")
    await expect(answer.get_by_role("listitem")).to_contain_text("Чаты/")
    await expect(answer.locator(".markdown-chip")).to_have_text("plan.md")


async def test_question_card_survives_a_reload_and_keeps_its_answer(workspace, owner, open_page):
    asking = [
        {"question": "Which city?", "options": [{"label": "Oslo"}, {"label": "Rome"}]},
        {"question": "Which month?"},
    ]
    workspace.model.reply(ToolCall("ask_user", {"questions": asking}))
    workspace.model.reply("Rome in May.", ToolCall("suggest_replies", {"replies": ["Book it"]}))
    page = await open_page(workspace, owner)
    await say(page, "Plan a trip")
    await expect(sidebar(page).get_by_role("img", name="Waiting for a reply")).to_be_visible()
    await page.get_by_role("radio", name="Rome").check()
    await page.reload()
    await button(page, "Decide the rest for me").click()
    await expect(answers(page).get_by_role("definition")).to_have_text(["Rome", "Left to the agent"])
    await button(page, "Book it").click()
    await expect(answers(page).last).to_contain_text("You said: Book it")


WATCH_CARD = """() => new MutationObserver(() => {
    const allow = [...document.querySelectorAll('button')].find(one => one.textContent === 'Allow')
    window.bornAsleep ??= allow?.disabled
}).observe(document.body, {childList: true, subtree: true})"""


async def test_like_actions_share_one_approval_card_that_starts_asleep(workspace, owner, open_page):
    for name in ("a.md", "b.md"):
        await owner.new_file(name, "old")
    workspace.model.reply(*(ToolCall("delete_file", {"path": name}) for name in ("a.md", "b.md")))
    workspace.model.reply("Both are gone.")
    page = await open_page(workspace, owner)
    await page.evaluate(WATCH_CARD)
    await say(page, "Tidy up")
    card = page.get_by_role("region", name="Approval needed: Delete file (2 actions)")
    await expect(card.locator("pre")).to_contain_text(['"a.md"', '"b.md"'])
    assert await page.evaluate("window.bornAsleep") is True
    await button(card, "Allow").click()
    await expect(page.get_by_role("list", name="What changed").get_by_role("listitem")).to_have_count(2)
    await expect(sidebar(page)).to_contain_text("No files yet")


async def test_tool_that_is_always_allowed_asks_only_once(workspace, owner, open_page):
    for item in ("tea", "milk"):
        workspace.model.reply(ToolCall("place_order", {"item": item}))
    workspace.model.reply("Both are ordered.")
    page = await open_page(workspace, owner)
    await say(page, "Order both")
    await button(page, "Always allow in this project").click()
    await expect(answers(page)).to_contain_text("Both are ordered.")
    await expect(page.get_by_role("button", name=re.compile("Place order.*Done"))).to_have_count(2)


async def test_tool_runs_fold_and_what_changed_opens_beside_the_chat(workspace, owner, open_page):
    steps = [{"text": "Draft", "status": "done"}, {"text": "Review", "status": "pending"}]
    workspace.model.reply(
        ToolCall("update_plan", {"steps": steps}),
        ToolCall("read_file", {"path": "missing.md"}),
        ToolCall("create_file", {"path": "trip.md", "content": "Pack a towel."}),
    )
    workspace.model.reply("Written.")
    page = await open_page(workspace, owner)
    await say(page, "Write it down")
    await expect(page.get_by_role("region", name="Plan")).to_contain_text("1 of 2")
    await button(page, "3 steps 1 failed").click()
    await button(page, "Create file trip.md Done").click()
    await expect(answers(page)).to_contain_text("Pack a towel.")

    await page.get_by_role("list", name="What changed").get_by_role("button", name="trip.md").click()
    await expect(page.get_by_role("textbox", name="trip.md")).to_have_text("Pack a towel.")
    await page.keyboard.press("Control+j")
    await expect(transcript(page)).to_be_hidden()
    await page.keyboard.press("Control+j")
    await expect(answers(page)).to_contain_text("Written.")


async def test_unread_messages_can_be_edited_or_withdrawn_while_a_tool_runs(workspace, owner, open_page):
    workspace.model.reply(ToolCall("look_up", {"item": "tea"}))
    workspace.outside.reply("Searching the shelves", Hold())
    page = await open_page(workspace, owner)
    await say(page, "Find tea")
    await expect(answers(page)).to_contain_text("Searching the shelves")
    for text in ("Gren tea", "And cake"):
        await say(page, text)
        await expect(questions(page).last).to_contain_text(re.compile(f"{text}.*Not read yet"))
    await button(questions(page).last, "Withdraw").click()
    await expect(composer(page)).to_have_value("And cake")
    await button(questions(page).last, "Edit message").click()
    await page.get_by_role("textbox", name="Edit message").fill("Green tea")
    await button(page, "Save").click()
    await expect(questions(page).last).to_contain_text(re.compile("Green tea.*Not read yet"))

    await button(answers(page), "Cancel").click()
    await expect(answers(page).first).to_contain_text("Cancelled")
    await expect(answers(page).last).to_contain_text("You said: Green tea")


async def test_viewer_reads_along_and_cannot_write(workspace, owner, open_page):
    viewer = await workspace.account("viewer")
    project = await owner.new_project(viewer=viewer)
    chat = await owner.new_chat(project)
    page = await open_page(workspace, viewer, chat_path(viewer, chat, project))
    await owner.say(chat, "For the record")
    await expect(page.get_by_role("article", name=owner.name)).to_contain_text("For the record")
    await expect(answers(page)).to_contain_text("tokens")
    await expect(page.get_by_text("You can read this project, but not write in it.")).to_be_visible()
    await expect(composer(page)).to_have_count(0)
    await expect(button(page, "Regenerate")).to_have_count(0)


async def test_message_refused_after_a_demotion_goes_back_to_its_author(workspace, network, owner, open_page):
    editor = await workspace.account("editor")
    project = await owner.new_project(editor=editor)
    chat = await owner.new_chat(project)
    page = await open_page(network, editor, chat_path(editor, chat, project))
    await expect(transcript(page)).to_contain_text("No messages yet")
    await expect(composer(page)).to_be_visible()
    network.cut()
    await say(page, "Words worth keeping")
    await expect(questions(page)).to_contain_text("Not sent yet")
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    network.restore()
    returned = page.get_by_role("alert").filter(has_text="Your message was not sent.")
    await expect(returned).to_contain_text("Words worth keeping")
    await page.reload()
    await button(returned, "Put back in the draft").click()
    await expect(composer(page)).to_have_value("Words worth keeping")
    await expect(returned).to_have_count(0)
    assert await owner.messages(chat) == []


async def test_on_a_phone_the_file_tab_gets_a_dot_when_the_agent_edits_it(workspace, owner, chat, open_page):
    file = await owner.new_file("list.md", "Milk")
    workspace.model.reply(ToolCall("read_file", {"path": "list.md"}))
    workspace.model.reply(ToolCall("edit_file", {"path": "list.md", "old": "Milk", "new": "Oat milk"}))
    workspace.model.reply("Changed.")
    path = f"{chat_path(owner, chat)}?file={file}"
    page = await open_page(workspace, owner, path, viewport={"width": 390, "height": 800})
    await expect(page.get_by_role("textbox", name="list.md")).to_have_text("Milk")
    await button(page, "Chat").click()
    await expect(button(page, "list.md")).to_be_visible()
    await say(page, "Make it vegan")
    await button(page.get_by_role("navigation"), "list.md Changed").click()
    await expect(page.get_by_role("textbox", name="list.md")).to_contain_text("Oat milk")
    await expect(page.get_by_role("img", name="Changed")).to_have_count(0)
