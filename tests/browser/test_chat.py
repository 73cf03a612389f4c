import re

from playwright.async_api import expect

from tests.browser.screen import (
    answers,
    asked,
    button,
    chat_of,
    chat_path,
    composer,
    questions,
    saved,
    say,
    sidebar,
    transcript,
)
from tests.support.scripted_model import Hold, Think
from tests.support.waiting import until


async def test_answer_streams_to_two_browsers_and_a_reload_shows_all_of_it(workspace, owner, open_page):
    workspace.model.reply(Think("Weighing it up."), "The first half, ", hold := Hold(), "and the second.")
    laptop, phone = await open_page(workspace, owner), await open_page(workspace, owner)
    await say(laptop, "Tell me in halves")
    await expect(answers(laptop)).to_contain_text("The first half,")
    await expect(composer(laptop)).to_be_focused()

    await sidebar(phone).get_by_role("link").filter(has=phone.get_by_role("img", name="Working")).click()
    await expect(answers(phone)).to_contain_text("The first half,")
    await laptop.reload()
    await expect(answers(laptop)).to_contain_text("The first half,")
    await expect(transcript(laptop)).to_contain_text("Writing")

    hold.release()
    for page in (laptop, phone):
        await expect(answers(page)).to_contain_text("The first half, and the second.")
        await expect(answers(page)).to_contain_text(re.compile(r"scripted · [\d,]+ tokens"))
        await expect(page.get_by_role("heading", level=1)).to_have_text("Generated title")
    await expect(phone.locator("[aria-live]", has_text="The answer is ready.")).to_be_attached()
    await expect(answers(phone)).not_to_contain_text("Weighing it up.")
    await button(phone, "Reasoning").click()
    await expect(answers(phone)).to_contain_text("Weighing it up.")


async def test_draft_follows_its_author_and_the_caret_stays_put(workspace, owner, open_page):
    chat = await owner.new_chat()
    laptop, phone = [await open_page(workspace, owner, chat_path(owner, chat)) for _ in range(2)]
    await composer(laptop).fill("Dear 😀 team")
    await expect(composer(phone)).to_have_value("Dear 😀 team")
    for _ in "team":
        await composer(laptop).press("ArrowLeft")
    await composer(phone).press("Home")
    await phone.keyboard.type("Привет! ")
    await expect(composer(laptop)).to_have_value("Привет! Dear 😀 team")
    await laptop.keyboard.type("whole ")
    await expect(composer(phone)).to_have_value("Привет! Dear 😀 whole team")

    await composer(phone).press("Enter")
    await expect(composer(laptop)).to_have_value("")
    await expect(answers(laptop)).to_contain_text("You said: Привет! Dear 😀 whole team")


async def test_sending_keeps_what_another_device_typed_meanwhile(workspace, network, owner, open_page):
    chat = await owner.new_chat()
    laptop = await open_page(workspace, owner, chat_path(owner, chat))
    phone = await open_page(network, owner, chat_path(owner, chat))
    await composer(laptop).fill("Send this.")
    await expect(composer(phone)).to_have_value("Send this.")
    network.cut()
    await composer(phone).press("End")
    await phone.keyboard.type("Keep this.")
    await composer(laptop).press("Enter")
    await expect(answers(laptop)).to_contain_text("You said: Send this.")
    network.restore()
    for page in (laptop, phone):
        await expect(composer(page)).to_have_value("Keep this.")


async def test_enter_that_confirms_composed_text_does_not_send(workspace, owner, open_page):
    page = await open_page(workspace, owner)
    await composer(page).click()
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    await devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    await devtools.send("Input.insertText", {"text": "日本"})
    # Safari's order: the composition is over, and the key still belongs to it.
    await devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    await page.keyboard.press("Shift+Enter")
    await page.keyboard.type("next line")
    await page.keyboard.press("Enter")
    await expect(answers(page)).to_contain_text("You said")
    assert await asked(owner, chat_of(page)) == ["日本\nnext line"]


async def test_on_a_phone_enter_breaks_the_line_and_nothing_overflows(workspace, owner, open_page):
    page = await open_page(
        workspace, owner, viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True
    )
    await say(page, "x" * 200)
    await page.keyboard.type("second")
    await button(page, "Send").tap()
    await expect(answers(page)).to_contain_text("second")
    assert await asked(owner, chat_of(page)) == ["x" * 200 + "\nsecond"]
    assert await transcript(page).evaluate("box => box.scrollWidth <= box.clientWidth")
    await button(page, "Open sidebar").tap()
    await sidebar(page).get_by_role("link", name="New chat").tap()
    await expect(sidebar(page)).to_be_hidden()


async def test_message_over_the_limit_is_explained_and_kept(workspace, owner, open_page):
    page = await open_page(workspace, owner)
    text = "я" * 99 + " "
    await say(page, text * 1400)
    await expect(page.get_by_role("alert")).to_contain_text("273 KB, and the limit is 256 KB")
    await expect(button(page, "Send")).to_be_disabled()
    assert await composer(page).input_value() == text * 1400


async def test_slash_runs_commands_and_at_names_files(workspace, owner, open_page):
    await owner.new_file("budget.md", "")
    page = await open_page(workspace, owner, chat_path(owner, await owner.new_chat()))
    await saved(page)
    await expect(sidebar(page)).to_contain_text("budget.md")
    await say(page, "/rename Money matters")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Money matters")
    await say(page, "/mod")
    await page.get_by_role("menuitemradio", name="Auto").click()
    await expect(button(page, "Model: Auto")).to_be_visible()
    await say(page, "Read @bud")
    await expect(composer(page)).to_have_value("Read `budget.md` ")


async def test_view_follows_the_stream_only_at_the_bottom(workspace, owner, open_page):
    def paragraphs(name):
        return "".join(f"{name}{n}\n\n" for n in range(40))

    workspace.model.reply(
        paragraphs("a"), first := Hold(), paragraphs("b"), second := Hold(), paragraphs("c")
    )
    page = await open_page(workspace, owner)
    await say(page, "Go on at length")
    await expect(page.get_by_text("a39")).to_be_in_viewport()
    await transcript(page).evaluate("box => box.scrollTo(0, 100)")
    await expect(button(page, "Go to the latest")).to_be_visible()
    first.release()
    await expect(page.get_by_text("b39")).to_be_attached()
    assert await transcript(page).evaluate("box => box.scrollTop") == 100
    await button(page, "Go to the latest").click()
    second.release()
    await expect(page.get_by_text("c39").first).to_be_in_viewport()


async def test_long_chat_loads_older_pages_on_scroll_and_a_link_opens_at_its_message(
    workspace, owner, open_page
):
    chat = await owner.new_chat()
    for number in range(60):
        await owner.say(chat, f"Question {number}.")
        await owner.settled(chat)
    page = await open_page(
        workspace, owner, chat_path(owner, chat), permissions=["clipboard-read", "clipboard-write"]
    )
    await expect(answers(page).last).to_contain_text("Question 59.")
    await expect(answers(page).last).to_be_in_viewport()
    assert await questions(page).count() < 30

    while (count := await questions(page).count()) < 60:
        top = await questions(page).first.element_handle()
        before = await top.evaluate(
            "one => (one.closest('section').scrollTo(0, 0), one.getBoundingClientRect().top)"
        )
        await expect(questions(page)).not_to_have_count(count)

        async def held_still(top=top, before=before):
            return abs((await top.bounding_box())["y"] - before) < 2

        await until(held_still)
    await expect(questions(page)).to_contain_text([f"Question {number}." for number in range(60)])

    await button(questions(page).nth(20), "Copy link to message").click()
    await expect(page.get_by_text("Link copied.")).to_be_visible()
    other = await open_page(workspace, owner, await page.evaluate("navigator.clipboard.readText()"))
    await expect(questions(other).filter(has_text="Question 20.")).to_be_in_viewport()
    await button(other, "Go to the latest").click()
    await expect(answers(other).filter(has_text="Question 59.")).to_be_in_viewport()


async def test_regenerating_and_editing_keep_the_replaced_branches(workspace, owner, open_page):
    for text in ("First try.", "Second try.", "About dogs."):
        workspace.model.reply(text)
    page = await open_page(workspace, owner)
    await say(page, "Cats?")
    await expect(answers(page)).to_contain_text("First try.")
    link = f"{page.url}?message=0.{await answers(page).get_attribute('id')}"
    await button(page, "Regenerate").click()
    await expect(answers(page)).to_contain_text(re.compile("Second try.*2 / 2"))
    await button(page, "Previous branch").click()
    await expect(answers(page)).to_contain_text(re.compile("First try.*1 / 2"))

    await button(page, "Edit message").click()
    await page.get_by_role("textbox", name="Edit message").fill("Dogs?")
    await page.keyboard.press("Enter")
    await expect(answers(page)).to_contain_text("About dogs.")
    await expect(questions(page)).to_contain_text(re.compile("Dogs.*2 / 2"))

    await page.goto(link)
    await expect(answers(page)).to_contain_text("First try.")
    await button(page, "Switch to this branch").click()
    await expect(page).not_to_have_url(link)
    await expect(answers(page)).to_contain_text("First try.")
    assert await asked(owner, chat_of(page)) == ["Cats?"]
