import io
import re

import docx
import openpyxl
import pytest
from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, saved, status_is
from tests.support.samples import pdf, zipped
from tests.support.scripted_model import ToolCall
from tests.support.searching import filled_chat, filler, found
from tests.support.workspace import Workspace

# Whether the first highlight is what the person sees at its place.
IN_VIEW = """word => [...CSS.highlights.get('match') ?? []].some(range => {
  const { x, y, width, height } = range.getBoundingClientRect()
  return range.toString() === word &&
    document.elementFromPoint(x + width / 2, y + height / 2)?.contains(range.startContainer)
})"""


def saved_as(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def long_docx(ending):
    document = docx.Document()
    for paragraph in [
        *(f"Clause {number}. {'It binds both parties. ' * 30}" for number in range(150)),
        ending,
    ]:
        document.add_paragraph(paragraph)
    return saved_as(document)


def workbook(cell):
    book = openpyxl.Workbook()
    book.active.append(["Nothing", "here"])
    sheet = book.create_sheet("Stock")
    for number in range(400):
        sheet.append([f"Item {number}", cell if number == 300 else "plain"])
    return saved_as(book)


async def look_for(page, text):
    await page.keyboard.press("Control+k")
    await page.get_by_role("combobox", name="Search").fill(text)


async def jump_to(page, text):
    await look_for(page, text)
    await page.keyboard.press("Enter")


def options(page):
    return page.get_by_role("listbox").get_by_role("option")


@pytest.fixture
async def site():
    async with Workspace.running(PLAIT_SEARCH=None) as site:
        yield site
        assert "Traceback" not in site.log


async def test_hits_and_citations_open_at_the_match(site, open_page):
    owner = await site.account()
    elsewhere = await owner.new_project()
    texts = [f"Message {number}" for number in range(230)]
    texts[30], texts[121] = f"{filler(200)}The lighthouse is <b>red</b>.", f"{filler(200)}A **зелёная** ёлка."
    chat, messages = await filled_chat(owner, texts, elsewhere, "Harbour")
    things = {
        "lighthouse": messages[30],
        "reconciliation": await owner.new_file(
            "notes.md", f"{filler(1000)}The reconciliation.\n{filler(200)}"
        ),
        "thermostat": await owner.upload_file("manual.pdf", pdf(*["Nothing"] * 20, "The thermostat", "End")),
        "arbitration": await owner.upload_file("contract.docx", long_docx("Disputes go to arbitration.")),
        "gasket": await owner.upload_file("stock.xlsx", workbook("gasket")),
        "stowaway": await owner.upload_file("logs.zip", zipped({"a.txt": f"{filler(400)}A stowaway."})),
    }
    page = await open_page(site, owner)
    for word, thing in things.items():
        await found(owner, word, thing)

    await look_for(page, "ligthouse")
    await expect(options(page).locator("mark")).to_have_text("lighthouse")
    await expect(options(page)).to_contain_text(re.compile("Harbour.*Shared.*<b>red</b>"))
    await page.get_by_label("Where").select_option(label="This project")
    await expect(page.get_by_role("dialog")).to_contain_text("Nothing found")
    await page.get_by_label("Where").select_option(label="All projects")
    await page.get_by_role("radio", name="Messages").check()
    await options(page).click()
    await expect(page).to_have_url(re.compile(rf"/c/{chat}\?message=0\.{messages[30]}"))
    await page.wait_for_function(IN_VIEW, arg="lighthouse")

    for query, word in [
        ("елка", "ёлка"),
        ("termostat", "thermostat"),
        ("arbitr", "arbitration"),
        ("stowaway", "stowaway"),
    ]:
        await jump_to(page, query)
        await page.wait_for_function(IN_VIEW, arg=word)
    await jump_to(page, "gasket")
    await expect(page.get_by_role("gridcell", name="gasket")).to_be_in_viewport()
    await jump_to(page, "reconsiliation")
    await expect(page.locator(".cm-content mark")).to_have_text("reconciliation")
    await expect(page.locator(".cm-content mark")).to_be_in_viewport()

    # The scripted model cites by copying the links that its searches gave.
    asking = await owner.new_chat()
    site.model.reply(
        *(ToolCall("search_project", {"query": word}) for word in ("thermostat", "reconciliation"))
    )
    results = [
        part["result"] for part in (await owner.ask(asking, "Look"))["parts"] if part["type"] == "tool"
    ]
    site.model.reply(" ".join(result.split("\n")[0] for result in results))
    await owner.ask(asking, "Cite")
    await page.goto(chat_path(owner, asking))
    await button(answers(page).last, "manual.pdf, page 21").click()
    await expect(page.get_by_role("region", name="Page 21")).to_be_in_viewport()
    await button(answers(page).last, "notes.md, line 1001").click()
    await expect(page.locator(".cm-content mark")).to_have_text("The reconciliation.")
    site.model.reply(f"[Harbour](/p/{elsewhere}/c/{chat}?message=0.{messages[30]})")
    await owner.ask(asking, "And the chat?")
    await button(answers(page).last, "Harbour").click()
    await expect(page.locator("article[data-linked]")).to_contain_text("Entry 0")


async def test_without_the_servers_search_the_device_is_searched_and_says_so(
    workspace, network, owner, project, open_page
):
    await filled_chat(owner, ["Where is the ёлка?"], title="Question")
    await owner.new_file("notes.md", f"{filler(400)}Ёлка is in the attic.", project)
    page = await open_page(network, owner, f"/p/{project}")
    await page.get_by_text("notes.md").click()
    await expect(page.locator(".cm-content")).to_contain_text("Entry 0")
    await look_for(page, "question")
    await expect(page.get_by_role("dialog")).to_contain_text("Search on the server is unavailable")
    await options(page).click()
    await expect(page.get_by_role("article")).to_contain_text("ёлка")
    await saved(page)

    network.cut()
    await status_is(page, "Offline")
    await look_for(page, "елка")
    await expect(page.get_by_role("dialog")).to_contain_text("You are offline")
    await expect(options(page).locator("mark")).to_have_count(2)
    await page.get_by_role("radio", name="Files").check()
    await expect(options(page)).to_have_count(1)
    await options(page).click()
    await expect(page.locator(".cm-content mark")).to_be_in_viewport()
