"""Gestures, the notch and the keyboard. WebKit's Linux port has none of them, so most of this is Chromium's."""

import asyncio

from playwright.async_api import expect

from tests.browser.screen import asked, chat_path, composer
from tests.phone.handset import ANSWER, CANVAS, COMPOSER, FIND, ITEM, QUESTION, SIDEBAR, labelled

MENU = "[role=menu]"
# As iOS does it: the page keeps its size, and the part above the keyboard is panned.
RAISE_KEYBOARD = """([height, offsetTop]) => {
  for (const [name, value] of Object.entries({ height, offsetTop }))
    Object.defineProperty(visualViewport, name, { value, configurable: true })
  visualViewport.dispatchEvent(new Event('resize'))
}"""
NEXT_TOUCH_STARTS_NO_TIMER = """() => {
  const real = setTimeout
  addEventListener('pointerdown', () => { window.setTimeout = () => 0 }, { capture: true, once: true })
  addEventListener('touchstart', () => { window.setTimeout = real }, { capture: true, once: true })
}"""
WITHIN = f"""([selector, text, left, top, right, bottom]) => {{
  const box = ({FIND})(selector, text)?.getBoundingClientRect()
  return box?.left >= left && box.top >= top && box.right <= right && box.bottom <= bottom
}}"""


async def lies_within(phone, box, selector, text=""):
    await phone.until(WITHIN, [selector, text, *box])


async def finger(phone):
    devtools = await phone.page.context.new_cdp_session(phone.page)

    async def do(what, *point):
        points = [dict(zip("xy", point, strict=True))] if point else []
        await devtools.send("Input.dispatchTouchEvent", {"type": f"touch{what}", "touchPoints": points})

    return do


async def long_press(phone, *point):
    do = await finger(phone)
    await do("Start", *point)
    await phone.sees(MENU)
    await do("End")


async def test_long_press_opens_the_menus_of_messages_chats_and_files(touch, owner, chat, model):
    await owner.new_file("seeds.md")
    model.reply("A row of beans.\n\n" * 40)
    await owner.ask(chat, "What to plant?")
    other = await owner.new_chat()
    await owner.command("chat.rename", chat_id=other, title="Compost")
    await touch.open(chat_path(owner, chat))
    await touch.sees(f"{ANSWER} p")

    # The answer's own menu button is now far below the screen.
    await touch.aim(QUESTION)
    await long_press(touch, 60, 300)
    await lies_within(touch, (0, 290, 360, 600), MENU)
    assert await touch.flaws() == []
    await touch.tap(ITEM, "Select text")
    await touch.until("() => getSelection().toString().trim().startsWith('A row of beans.')")
    await long_press(touch, *await touch.aim(f"{QUESTION} p"))
    await touch.tap(ITEM, "Edit")
    await touch.write(f"{QUESTION} textarea", "!")
    await touch.tap("button", "Save")
    await touch.sees(ANSWER, "You said")
    assert await asked(owner, chat) == ["What to plant?!"]

    await touch.tap(labelled("Open sidebar"))
    await long_press(touch, *await touch.aim(f"{SIDEBAR} a", "Compost"))
    await touch.tap(ITEM, "Pin")
    await touch.sees(SIDEBAR, "PinnedCompost")
    await long_press(touch, *await touch.aim("[role=treeitem] a", "seeds.md"))
    await touch.tap(ITEM, "Move to trash")
    await touch.sees_no("[role=treeitem]", "seeds.md")
    assert touch.page.url.endswith(chat)

    do = await finger(touch)
    x, y = await touch.aim(f"{SIDEBAR} {labelled('Chat actions')}")
    # On a slow machine the finger would rest for long enough to press.
    await touch.run(NEXT_TOUCH_STARTS_NO_TIMER)
    await asyncio.gather(do("Start", x, y), do("Move", x - 40, y))
    for step in range(2, 5):
        await do("Move", x - 40 * step, y)
    assert await touch.page.locator(MENU).count() == 0
    await do("End")
    await touch.sees_no(SIDEBAR)


async def test_back_closes_the_drawer_and_leads_from_a_setting_to_the_list(phone, owner, chat):
    await phone.open("/inbox")
    await phone.sees("h1", "Inbox")
    await phone.go(chat_path(owner, chat))
    await phone.sees(COMPOSER)
    for close in (phone.back, lambda: phone.tap_at(345, 400)):
        await phone.tap(labelled("Open sidebar"))
        await phone.aim(f"{SIDEBAR} button", "More")
        assert await phone.flaws() == []
        await close()
        await phone.sees_no(SIDEBAR)
        assert await phone.run("() => location.pathname") == chat_path(owner, chat)
    await phone.back()
    await phone.sees("h1", "Inbox")

    await phone.tap(labelled("Open sidebar"))
    await phone.tap(f"{SIDEBAR} button", owner.name)
    await phone.tap(ITEM, "Settings")
    await phone.sees_no(SIDEBAR)
    await phone.tap("main nav a", "Appearance")
    await phone.sees_no("main nav")
    await phone.back()
    await phone.sees("main nav a", "Models")


async def test_composer_caret_and_dialog_stay_above_the_keyboard(phone, owner, chat):
    file = await owner.new_file("list.md", "\n\n".join(f"Line {number}." for number in range(10)))
    above = (0, 120, 360, 440)
    await phone.open(chat_path(owner, chat))
    await phone.write(COMPOSER, "Hi")
    await phone.run(RAISE_KEYBOARD, [320, 120])
    for part in ("main header", COMPOSER, labelled("Send")):
        await lies_within(phone, above, part)
    await phone.tap(labelled("Chat actions"))
    await phone.tap(ITEM, "Rename")
    await lies_within(phone, above, "[role=dialog]")
    await phone.press("Escape")

    await phone.run(RAISE_KEYBOARD, [740, 0])
    await phone.go(f"/p/{owner.project}/f/{file}")
    await phone.tap(".cm-line", "Line 9.")
    await phone.until("(canvas) => document.activeElement.matches(canvas)", CANVAS)
    await phone.run(RAISE_KEYBOARD, [320, 120])
    await lies_within(phone, above, ".cm-line", "Line 9.")


async def test_field_grows_with_its_text(webkit, owner, chat):
    await owner.ask(chat, "Beans")
    await webkit.open(chat_path(owner, chat))
    await webkit.tap(f"{QUESTION} {labelled('Edit message')}")
    await webkit.write(f"{QUESTION} textarea", " and peas" * 16)
    await webkit.until(
        """(field) => {
          const { clientHeight, scrollHeight } = document.querySelector(field)
          return clientHeight > 90 && clientHeight === scrollHeight
        }""",
        f"{QUESTION} textarea",
    )


async def test_controls_keep_clear_of_the_notch_upright_and_on_its_side(touch, owner, chat):
    devtools = await touch.page.context.new_cdp_session(touch.page)
    await touch.open(chat_path(owner, chat))
    for width, height, top, side, bottom in ((390, 844, 47, 0, 34), (844, 390, 0, 47, 21)):
        await touch.resize(width, height)
        insets = {"top": top, "left": side, "right": side, "bottom": bottom}
        await devtools.send("Emulation.setSafeAreaInsetsOverride", {"insets": insets})
        safe = (side, top, width - side, height - bottom)
        for name in ("Open sidebar", "Chat actions", "Send"):
            await lies_within(touch, safe, labelled(name))
        await touch.tap(labelled("Open sidebar"))
        await lies_within(touch, safe, SIDEBAR)
        chats = await touch.page.locator(f"{SIDEBAR} > :has([data-row])").bounding_box()
        assert chats["height"] > height / 2
        await touch.tap(f"{SIDEBAR} button", "More")
        await lies_within(touch, safe, MENU)
        await touch.back()
        await touch.sees_no(SIDEBAR)

    await touch.write(COMPOSER, "Hi")
    await touch.run(RAISE_KEYBOARD, [150, 0])
    await expect(composer(touch.page)).to_be_focused()
    for part in (COMPOSER, labelled("Send")):
        await lies_within(touch, (0, 0, 844, 150), part)
