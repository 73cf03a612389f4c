import random

from playwright.async_api import expect

from plait.blobs.store import CHUNK_BYTES
from tests.browser.handing import drop, paste, pick, picture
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
    status_is,
    transcript,
)
from tests.support.scripted_model import Hold
from tests.support.waiting import until


def tray(page):
    return page.get_by_role("button", name="Remove ")


async def attach(page, files):
    await pick(button(page, "Attach files"), files)


async def attached(account, chat):
    """The name and bytes of each attachment that the server holds of a chat."""
    parts = [part for message in await account.messages(chat) for part in message["parts"]]
    return [
        (part["path"].rpartition("/")[2], await account.file_bytes(part["file"]))
        for part in parts
        if part["type"] == "file"
    ]


async def test_files_attach_by_button_paste_and_drop_while_the_agent_writes(workspace, owner, open_page):
    workspace.model.reply("Waiting ", Hold())
    page = await open_page(workspace, owner)
    await say(page, "Here they come")
    await expect(answers(page)).to_contain_text("Waiting")
    await attach(page, {"picked.md": b"Picked", "unwanted.md": b"No", "empty.md": b""})
    await paste(composer(page), {"pasted.md": "Pasted"})
    await drop(transcript(page), {"dropped.md": "Dropped"})
    await expect(tray(page)).to_have_count(5)
    await button(page, "Remove unwanted.md").click()
    await saved(page)
    await page.reload()
    await expect(tray(page)).to_have_count(4)
    await button(page, "Send").click()
    await questions(page).last.get_by_role("button", name="pasted.md 6 B").click()
    await expect(page.get_by_role("textbox", name="pasted.md")).to_have_text("Pasted")
    await expect(tray(page)).to_have_count(0)
    assert await attached(owner, chat_of(page)) == [
        ("picked.md", b"Picked"),
        ("empty.md", b""),
        ("pasted.md", b"Pasted"),
        ("dropped.md", b"Dropped"),
    ]


async def test_too_many_or_too_large_files_are_refused(workspace, owner, open_page, tmp_path):
    with (large := tmp_path / "film.mp4").open("wb") as file:
        file.truncate(100 * 2**20 + 1)
    page = await open_page(workspace, owner)
    await attach(page, large)
    await expect(page.get_by_text("film.mp4 was left out: a file can have up to 100 MB.")).to_be_visible()
    await attach(page, {f"{number}.md": b"x" for number in range(10)})
    await paste(composer(page), {"eleventh.md": "x"})
    await expect(page.get_by_text("A message can have up to 10 files")).to_be_visible()
    await expect(tray(page)).to_have_count(10)


async def test_attachment_sent_offline_arrives_once_after_a_restart(network, owner, open_page, tmp_path):
    data = random.Random(1).randbytes(300_000)
    (original := tmp_path / "scan.bin").write_bytes(data)

    def start(path="/"):
        return open_page(network, owner, path, profile=tmp_path / "profile", service_workers="allow")

    page = await start()
    await page.wait_for_function("() => navigator.serviceWorker.controller")
    await saved(page)
    network.cut()
    await attach(page, original)
    await say(page, "From the tunnel")
    await expect(questions(page)).to_contain_text("Waits for a connection")
    await status_is(page, "saved on this device")
    chat = chat_of(page)
    await page.context.close()
    original.unlink()

    page = await start(chat_path(owner, chat))
    await expect(questions(page)).to_contain_text("scan.bin")
    network.restore()
    await expect(answers(page)).to_contain_text("From the tunnel")
    await saved(page)
    assert await asked(owner, chat) == ["From the tunnel"]
    assert await attached(owner, chat) == [("scan.bin", data)]


async def test_interrupted_upload_holds_up_nothing_and_resumes_in_another_tab(
    workspace, owner, chat, open_page, tmp_path
):
    data = random.Random(2).randbytes(2 * CHUNK_BYTES + 1000)
    (original := tmp_path / "large.bin").write_bytes(data)
    passed, limit = [], CHUNK_BYTES

    async def carry(route):
        offset = int(route.request.url.rpartition("=")[2])
        if offset >= limit:
            await route.abort()
        else:
            passed.append(offset)
            await route.continue_()

    page = await open_page(workspace, owner, chat_path(owner, chat), profile=tmp_path / "profile")
    await page.context.route("**/api/uploads/*", carry)
    await attach(page, original)
    await say(page, "With the file")
    await expect(questions(page)).to_contain_text("Interrupted")
    await say(page, "Without it")
    await expect(answers(page)).to_contain_text("You said: Without it")
    await status_is(page, "Saving")
    await button(page, "Cancel sending").click()
    await expect(composer(page)).to_have_value("With the file")
    await button(page, "Send").click()

    other = await page.context.new_page()
    await other.goto(page.url)
    await expect(other.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "49")
    await page.close()
    original.unlink()
    limit = len(data)
    await saved(other)
    assert await asked(owner, chat) == ["Without it", "With the file"]
    assert await attached(owner, chat) == [("large.bin", data)]
    assert passed.count(0) == 1


async def test_refused_message_gives_its_files_back(network, owner, chat, open_page):
    page = await open_page(network, owner, chat_path(owner, chat))
    await expect(transcript(page)).to_contain_text("No messages yet")
    network.cut()
    await attach(page, {"only copy.md": b"Precious"})
    await button(page, "Send").click()
    await owner.command("chat.delete", chat_id=chat)
    network.restore()
    returned = page.get_by_role("alert").filter(has_text="Your message was not sent.")
    await expect(returned).to_contain_text("only copy.md")
    await page.reload()
    await button(returned, "Put back in the draft").click()
    await button(page, "Send").click()
    assert await until(lambda: "/c/" in page.url) and chat_of(page) != chat
    await expect(answers(page)).to_be_visible()
    assert await attached(owner, chat_of(page)) == [("only copy.md", b"Precious")]


async def test_viewer_turns_and_zooms_the_images_of_a_chat(workspace, owner, chat, open_page):
    for colours in (["red", "green"], ["blue"]):
        images = [await owner.attachment(f"{colour}.png", picture(colour)) for colour in colours]
        await owner.ask(chat, "Look", attachments=images)
    page = await open_page(workspace, owner, chat_path(owner, chat))
    await button(page, "View green.png").click()
    viewer = page.get_by_role("dialog", name="Image viewer")
    await expect(viewer).to_contain_text("green.png2 of 3")
    await page.keyboard.press("ArrowRight")
    image = viewer.get_by_role("img", name="blue.png")
    await expect(image).to_have_js_property("naturalWidth", 1600)
    fitted = (await image.bounding_box())["width"]
    await page.keyboard.press("+")
    await expect(viewer).to_contain_text("150%")
    assert round((await image.bounding_box())["width"] / fitted, 2) == 1.5
    await page.keyboard.press("0")

    fingers = await page.context.new_cdp_session(page)

    async def gesture(*moments):
        kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
        for kind, xs in zip(kinds, [*moments, []], strict=True):
            points = [{"x": x, "y": 400, "id": id} for id, x in enumerate(xs)]
            await fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    await gesture([500], [700])
    await expect(viewer).to_contain_text("green.png2 of 3")
    await gesture([500, 600], [450, 650])
    await expect(viewer).to_contain_text("200%")
    await page.keyboard.press("Escape")
    await expect(button(page, "View green.png")).to_be_focused()
