"""Tables in the browser: the grid, views, the board, import and the agent's plan."""

from playwright.async_api import expect

from tests.browser.screen import button, chat_path, choose, saved, sidebar
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until
from tests.tables.sheets import DEALS, imported, rows_of

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def cell(page, row, column):
    """Both count from 1."""
    return page.locator(f'[aria-rowindex="{row + 1}"] > [aria-colindex="{column + 1}"]')


async def column_is(page, column, texts):
    await expect(page.locator(f'[role=gridcell][aria-colindex="{column + 1}"]')).to_have_text(texts)


async def enter(page, row, column, text):
    await cell(page, row, column).click()
    await page.keyboard.type(f"{text}\n")


async def holds(account, table, rows):
    async def is_saved():
        return rows_of(await account.file_text(table)) == rows

    try:
        await until(is_saved, 30)
    finally:
        assert rows_of(await account.file_text(table)) == rows


async def test_two_people_offline_and_the_agent_change_one_table_and_everything_merges(
    workspace, network, owner, editor, project, model, open_page
):
    table = await imported(owner, "Item,Cost,Count\ntea,1.50,some\nmilk,2,3\nsalt,4,few\n", project=project)
    one, two = [await open_page(network, account, f"/p/{project}/f/{table}") for account in (owner, editor)]
    await cell(one, 2, 1).click()
    await expect(cell(two, 2, 1)).to_contain_text(owner.name)
    await saved(two)
    network.cut()

    await enter(one, 1, 1, "green tea")
    await button(one, "Add row").click()
    await one.keyboard.type("bread\n")
    await one.keyboard.press("Alt+ArrowUp")
    await enter(two, 1, 2, "1,200.75")
    await enter(two, 2, 3, "a dozen")
    await button(two, "Add row").click()
    await two.keyboard.type("oil\n")
    await cell(two, 2, 1).click()
    await two.keyboard.press("Alt+ArrowUp")
    edits = [{"name": "Cost", "rename_to": "Price"}, {"name": "Count", "type": "number"}]
    model.reply(ToolCall("edit_columns", {"path": "Deals", "columns": edits}))
    await owner.ask(await owner.new_chat(project), "Rename it")
    network.restore()

    rows = [
        ["milk", "2", "a dozen"],
        ["green tea", "1200.75", "some"],
        ["bread", "", ""],
        ["salt", "4", "few"],
        ["oil", "", ""],
    ]
    await holds(owner, table, [["Item", "Price", "Count"], *rows])
    for page in (one, two):
        await column_is(page, 2, ["2", "1,200.75", "", "4", ""])
        await expect(page.get_by_role("columnheader", name="Price")).to_be_visible()
        await expect(page.get_by_role("img", name="Not a number")).to_have_count(3)

    # Typing stays on its row while another person moves it, and undo takes back only one's own work.
    await cell(one, 4, 2).click()
    await one.keyboard.type("9")
    await two.keyboard.press("Shift+Enter")
    await expect(cell(one, 5, 1)).to_contain_text("salt")
    await one.keyboard.type("5\n")
    await expect(cell(two, 5, 2)).to_contain_text("95")
    await one.keyboard.press("ControlOrMeta+z")
    await holds(owner, table, [["Item", "Price", "Count"], rows[0], ["", "", ""], *rows[1:]])

    # A value that arrives during typing stays beside the typed one, until someone chooses.
    await cell(one, 1, 2).click()
    await one.keyboard.type("7")
    await enter(two, 1, 2, "8")
    await one.keyboard.press("Enter")
    await button(one, "Choose").click()
    await expect(button(one, "Keep: 8")).to_be_visible()
    await button(one, "Keep: 7").click()
    await button(one.get_by_role("dialog"), "Close").click()
    await saved(one)
    await expect(cell(two, 1, 2)).to_contain_text("7")
    await expect(button(two, "Choose")).to_have_count(0)

    network.cut()
    await enter(two, 1, 1, "oat milk")
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    network.restore()
    await expect(two.get_by_role("alert")).to_contain_text("oat milk")
    await two.get_by_role("alert").get_by_role("button", name="Keep").click()
    await expect(two.get_by_role("grid", name="Recovered")).to_be_visible()
    await saved(two)
    await holds(
        editor,
        two.url[-36:],
        [["Item", "Price", "Count"], ["oat milk", "7", "a dozen"], ["", "", ""], *rows[1:]],
    )


async def test_a_new_table_takes_a_paste_and_has_saved_views_and_a_board(workspace, owner, open_page):
    page = await open_page(workspace, owner, f"/p/{owner.project}", **CLIPBOARD)
    await button(sidebar(page), "New table").click()
    await page.get_by_role("textbox", name="Name").fill("Tasks")
    await page.keyboard.press("Enter")
    await cell(page, 1, 1).click()
    table = page.url[-36:]
    pasted = 'Paint\tdone\t"two\nlines"\t12\r\n=1+1\tTo do\t\t-3.5\r\nSand\t\t\t\r\nSweep\tTo do\t\t100\r\n'
    await page.evaluate("(text) => navigator.clipboard.writeText(text)", pasted)
    await page.keyboard.press("ControlOrMeta+v")
    await choose(
        page, page.get_by_role("columnheader", name="Text Column").get_by_role("button"), "Edit column"
    )
    await page.get_by_role("textbox", name="Name").fill("Cost")
    await page.get_by_role("combobox", name="Type").select_option("Number")
    await button(page, "Save").click()
    await enter(page, 3, 2, "Blocked")

    await cell(page, 1, 1).click()
    for key in ("Shift+ArrowDown", "ControlOrMeta+Shift+ArrowRight", "ControlOrMeta+c"):
        await page.keyboard.press(key)
    assert (
        await page.evaluate("navigator.clipboard.readText()")
        == 'Paint\tDone\t"two\nlines"\t12\n\'=1+1\tTo do\t\t-3.5'
    )

    cost = page.get_by_role("columnheader", name="Cost").get_by_role("button")
    await choose(page, cost, "Descending")
    await column_is(page, 1, ["Sweep", "Paint", "=1+1", "Sand"])
    await choose(page, cost, "Filter")
    await page.get_by_role("combobox", name="Condition").select_option("is under")
    await page.get_by_role("textbox", name="Value").fill("50")
    await button(page, "Save as a view").click()
    await page.keyboard.type("Cheap\n")
    await saved(page)
    await page.reload()
    views = page.get_by_role("button", name="View:")
    await choose(page, views, "Cheap")
    await column_is(page, 1, ["Paint", "=1+1"])

    await choose(page, views, "All rows")
    await choose(page, views, "New kanban")
    await page.keyboard.type("Flow\n")
    card = page.get_by_role("article").filter(has_text="Sweep")
    await card.drag_to(page.get_by_role("region", name="In progress"))
    await choose(page, button(page.get_by_role("article").filter(has_text="Paint"), "Card actions"), "To do")
    await button(card, "Sweep").click()
    await page.get_by_role("textbox", name="Notes").fill("Tomorrow")
    await page.keyboard.press("Escape")
    rows = [
        ["Paint", "To do", "two\nlines", "12"],
        ["'=1+1", "To do", "", "-3.5"],
        ["Sand", "Blocked", "", ""],
        ["Sweep", "In progress", "Tomorrow", "100"],
    ]
    await holds(owner, table, [["Name", "Status", "Notes", "Cost"], *rows])


async def test_an_import_and_the_agents_bulk_change_show_their_plans_first(
    workspace, owner, chat, model, open_page
):
    page = await open_page(workspace, owner, chat_path(owner, chat))
    await button(sidebar(page), "New table").click()
    async with page.expect_file_chooser() as choosing:
        await button(page, "Start from a CSV or XLSX file").click()
    text = "Stock report\nItem;Due;Price;Secret\ntea;03/04/2026;1,5;a\nmilk;05/06/2026;n/a;b\ntea;03/04/2026;1,5;a\n"
    await (await choosing.value).set_files(
        {"name": "stock.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    dialog = page.get_by_role("dialog", name="Import stock.csv")
    await expect(button(dialog, "Import 3 rows")).to_be_disabled()
    await dialog.get_by_role("radio", name="The day").check()
    await dialog.get_by_role("combobox", name="Secret").select_option("Leave out")
    await dialog.get_by_role("checkbox", name="Skip rows that repeat").check()
    await expect(dialog).to_contain_text("Line 4, Price: n/a")
    assert {entry["kind"] for entry in (await owner.files()).values()} == {"text"}
    await button(dialog, "Import 2 rows").click()
    await column_is(page, 2, ["Apr 3, 2026", "Jun 5, 2026"])
    await expect(page.get_by_role("columnheader", name="Secret")).to_have_count(0)

    await imported(owner, DEALS)
    chart = {
        "path": "Deals",
        "sql": "SELECT Stage, count(*) FROM t GROUP BY 1",
        "kind": "bar",
        "title": 'By "stage"; 100%',
    }
    model.reply(
        ToolCall("change_rows", {"path": "stock", "where": "true", "set": {"Item": "upper(Item)"}}),
        ToolCall("chart_table", chart),
    )
    await owner.say(chat, "Capitals, please")
    await expect(page.get_by_text("2 rows to change")).to_be_visible()
    await enter(page, 2, 1, "oats")
    await saved(page)
    await button(page, "Allow").click()
    await expect(page.get_by_text("This is the new plan")).to_be_visible()
    await expect(page.get_by_role("cell", name="OATS", exact=True)).to_be_visible()
    await button(page, "Allow").click()
    await column_is(page, 1, ["TEA", "OATS"])
    await expect(page.locator("img[src*=bar-plot][src*=Lost]")).to_be_visible()
