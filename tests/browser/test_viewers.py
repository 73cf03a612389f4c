import io
import wave

import docx
import openpyxl
import pytest
import typst
from PIL import Image
from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

RECORD_VIDEO = """async () => {
  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 48 })
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm' })
  const parts = []
  const stopped = new Promise((resolve) => (recorder.onstop = resolve))
  recorder.ondataavailable = ({ data }) => parts.push(data)
  recorder.start(50)
  while (new Blob(parts).size < 400) {
    canvas.getContext('2d').fillRect(Math.random() * 64, 0, 4, 48)
    await new Promise(requestAnimationFrame)
  }
  recorder.stop()
  await stopped
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())]
}"""


def saved_bytes(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def png(width, height):
    return saved_bytes(lambda buffer: Image.new("RGB", (width, height), "teal").save(buffer, "PNG"))


@pytest.fixture
def show(workspace, owner, open_page):
    """Uploads a file and opens it, on one page for the whole test."""
    pages = []

    async def show(path, data, **options):
        file = await owner.upload_file(path, data.encode() if isinstance(data, str) else data)
        if not pages:
            pages.append(await open_page(workspace, owner, None, **options))
        await pages[0].goto(f"/p/{owner.project}/f/{file}")
        return pages[0], file

    return show


async def retype(page, text):
    await page.locator(".cm-content").click()
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.insert_text(text)


async def test_html_preview_runs_and_follows_typing_and_the_agent(owner, chat, model, show):
    page, _ = await show("page.html", "<h1>First</h1>")
    preview = page.frame_locator("iframe").frame_locator("iframe:first-child")
    await expect(preview.get_by_role("heading")).to_have_text("First")

    await retype(
        page,
        "<form onsubmit='localStorage.name = this.who.value; out.value = `Hello, ${localStorage.name}`'>"
        "<input name=who autocomplete=off></form><output id=out></output><script>document.forms[0].who.focus()</script>",
    )
    await expect(preview.get_by_role("textbox")).to_be_visible()
    await expect(page.locator(".cm-content")).to_be_focused()
    await preview.get_by_role("textbox").fill("editor")
    await preview.get_by_role("textbox").press("Enter")
    await expect(preview.get_by_role("status")).to_have_text("Hello, editor")

    edit = {"path": "page.html", "old": "</form>", "new": "</form><h1>Second</h1>"}
    model.reply(ToolCall("edit_file", edit))
    model.reply("Done.")
    await expect(page.get_by_text("Saved on the server")).to_be_attached()
    await owner.ask(chat, "Add a heading")
    await expect(preview.get_by_role("heading")).to_have_text("Second")


async def test_drawings_follow_their_source_and_outlast_a_typing_error(show):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="20"/>'
    page, _ = await show("mark.svg", svg.format(30))
    picture = page.get_by_role("img", name="Preview of")
    await expect(picture).to_have_js_property("naturalWidth", 30)
    await retype(page, "<svg <")
    await expect(page.get_by_text("not a valid SVG")).to_be_visible()
    await expect(picture).to_have_js_property("naturalWidth", 30)
    await retype(page, svg.format(50))
    await expect(picture).to_have_js_property("naturalWidth", 50)

    await show("flow.mmd", "flowchart LR\n  Draft --> Review")
    await expect(page.locator("img[src*=Review]")).to_be_visible()
    await retype(page, "flowchart LR\n  Draft --> Publish")
    await expect(page.locator("img[src*=Publish]")).to_be_visible()


async def test_large_csv_is_a_grid_for_the_keyboard_and_its_source_is_editable(owner, show):
    rows = "".join(f"item {n};{n},5\r\n" for n in range(20_000))
    text = f'\ufeffStock list\r\n\r\nname;price\r\n"two\r\nlines";1,25\r\n{rows}'
    page, file = await show("stock.csv", text)
    grid = page.get_by_role("grid", name="stock.csv")
    await expect(grid.get_by_role("columnheader")).to_have_text(["", "name", "price"])
    await expect(page.get_by_text("20,001 rows, 2 columns")).to_be_visible()
    await expect(page.get_by_role("paragraph").get_by_text("Stock list")).to_be_visible()
    await grid.get_by_role("gridcell", name="two lines").click()
    await page.keyboard.press("ControlOrMeta+End")
    await expect(grid.get_by_role("gridcell", name="19999,5")).to_be_in_viewport()
    assert await grid.get_by_role("row").count() < 100

    await page.get_by_role("radio", name="Source").check()
    await page.locator(".cm-line", has_text="name;price").click()
    await page.keyboard.press("End")
    await page.keyboard.type(", net")
    await page.get_by_role("radio", name="Table").check()
    await expect(grid.get_by_role("columnheader", name="price, net")).to_be_visible()

    async def is_saved():
        return await owner.file_text(file) == text.replace("price", "price, net")

    await until(is_saved)


async def test_project_images_show_in_the_editor_the_reading_view_and_the_chat(owner, chat, model, show):
    image = await owner.upload_file("trip/pictures/map.png", png(120, 80))
    text = "# Trip\n\n![Map](pictures/map.png)\n\n$$x^2$$\n\n```mermaid\nflowchart LR\n  A --> B\n```\n"
    page, _ = await show("trip/plan.md", text)
    await expect(page.get_by_role("img", name="Map")).to_have_js_property("naturalWidth", 120)

    await page.get_by_role("radio", name="Read").check()
    reading = page.get_by_role("region", name="plan.md", exact=True)
    await expect(reading.locator("img.markdown-picture")).to_have_js_property("naturalWidth", 120)
    await expect(reading.locator(".katex")).to_be_visible()
    await expect(reading.get_by_role("img", name="Diagram")).to_be_visible()

    model.reply(f"Here: ![](file:{image})")
    await owner.ask(chat, "Show the map")
    await page.goto(chat_path(owner, chat))
    await expect(answers(page).locator("img")).to_have_js_property("naturalWidth", 120)


async def test_large_markdown_is_formatted_wherever_it_is_scrolled_to(show):
    section = "## Part\n\nSome **bold** words.\n\n```\n# code\n\nmore\n```\n\n"
    page, _ = await show("long.md", section * 5000 + "# The end\n\nLast")
    await page.locator(".cm-strong").first.click()
    await page.keyboard.press("ControlOrMeta+End")
    await expect(page.locator(".cm-heading-1")).to_have_text(["The end"])
    await page.keyboard.type(" *word*")
    await expect(page.locator(".cm-emphasis")).to_have_text("*word*")


async def test_image_fits_then_zooms_and_recordings_play(show):
    page, _ = await show("wide.png", png(4000, 1000))
    image = page.get_by_role("img", name="wide.png")
    await expect(image).to_be_in_viewport(ratio=1)
    fitted = (await image.bounding_box())["width"]
    await button(page, "Zoom in").click()
    assert (await image.bounding_box())["width"] == pytest.approx(fitted * 1.25, abs=1)
    await page.get_by_role("region", name="wide.png").last.press("0")
    await expect(image).to_be_in_viewport(ratio=1)

    def two_seconds(buffer):
        with wave.open(buffer, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(32_000))

    await show("quiet.wav", saved_bytes(two_seconds))
    await expect(page.locator("audio")).to_have_js_property("duration", 2)
    await show("clip.webm", bytes(await page.evaluate(RECORD_VIDEO)))
    await expect(page.locator("video")).to_have_js_property("videoWidth", 64)


async def test_pdf_is_drawn_page_by_page_on_a_phone(show):
    pdf = typst.compile(b"#set page(fill: red)\n#for n in range(1, 41) [Chapter #n #pagebreak(weak: true)]")
    page, _ = await show("book.pdf", pdf, **PHONE)
    first = page.get_by_role("region", name="Page 1", exact=True)
    await expect(first).to_have_text("Chapter 1")
    await expect(first).to_be_in_viewport(ratio=1)
    red, green, *_ = await first.locator("canvas").evaluate(
        "(canvas) => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]"
    )
    assert red > 200 > green

    await page.get_by_role("textbox", name="Page number").fill("30")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Chapter 30")).to_be_in_viewport()
    await expect(first).to_have_count(0)

    await show("cut.pdf", pdf[:200])
    await expect(page.get_by_text("The PDF is damaged")).to_be_visible()


async def test_image_opened_offline_says_so_and_appears_when_the_connection_returns(
    owner, open_page, network
):
    first = await owner.upload_file("first.png", png(10, 10))
    await owner.upload_file("second.png", png(20, 10))
    page = await open_page(network, owner, f"/p/{owner.project}/f/{first}")
    await expect(page.get_by_role("img", name="first.png")).to_be_visible()
    network.cut()
    await page.get_by_role("link", name="second.png").click()
    await expect(page.get_by_text("This needs a connection")).to_be_visible()
    network.restore()
    await expect(page.get_by_role("img", name="second.png")).to_have_js_property("naturalWidth", 20)


async def test_office_files_open_read_only(show):
    report, book = docx.Document(), openpyxl.Workbook()
    report.add_heading("Findings")
    book.active.append(["code", "note"])
    book.create_sheet("Later").append(["a | b", "second sheet"])

    page, _ = await show("report.docx", saved_bytes(report.save))
    await expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    await show("book.xlsx", saved_bytes(book.save))
    await page.get_by_role("tab", name="Later").click()
    await expect(page.get_by_role("columnheader")).to_have_text(["", "a | b", "second sheet"])


async def test_file_that_is_not_text_says_why_and_downloads_whole(show):
    data = "Привет".encode("cp1251")
    page, _ = await show("old.txt", data)
    await expect(page.get_by_text("It is not UTF-8")).to_be_visible()
    async with page.expect_download() as started:
        await button(page, "Download · 6 B").click()
    assert (await (await started.value).path()).read_bytes() == data
