"""A table as a file: import, content, versions, export and rights."""

import io
from datetime import date, datetime
from uuid import uuid4

import pytest
from openpyxl import Workbook, load_workbook
from pycrdt import Map

from plait.tables import limits
from tests.support.account import Refused
from tests.support.waiting import until
from tests.tables.sheets import DEALS, Device, column_of, contents, imported, planned, rows_of, stored


async def put(account, table, text, etag=None):
    headers = {"if-match": etag} if etag else {}
    return await account.request("PUT", f"/api/files/{table}/content", data=text.encode(), headers=headers)


async def test_import_applies_once_and_its_content_is_csv(owner):
    file, table = await owner.new_file("deals.csv", DEALS), str(uuid4())
    command = {
        "id": str(uuid4()),
        "type": "table.import",
        "file_id": file,
        "table_id": table,
        "path": "crm/Deals",
    }
    for again in (command, command, command | {"id": str(uuid4())}):
        await owner.call("POST", "/api/commands", again)
    assert rows_of(await owner.file_text(table)) == rows_of(DEALS.replace(",+", ",'+"))
    entry = (await owner.files())[table]
    assert (entry["kind"], entry["path"]) == ("table", "crm/Deals")
    assert len(await owner.call("GET", f"/api/files/{table}/versions")) == 1


async def test_a_plan_changes_nothing_asks_about_dates_and_binds_the_import(owner):
    table = await imported(owner, "Item,Due\ntea,2026-01-31\n")
    file = await owner.new_file("more.csv", "Thing;Due;Extra\ntea;31 Jan 2026;a\nmilk;03/04/2026;b\n")
    options = {"columns": [{"source": "Thing", "name": "Item"}, {"source": "Extra", "name": ""}]}
    address, target = f"/api/files/{file}/import-plan?table_id={table}", {"file_id": file, "table_id": table}
    plan = await owner.call("POST", address, options)
    assert plan["unclear"] == [{"option": "date_order", "column": "Due", "line": 3, "value": "03/04/2026"}]
    with pytest.raises(Refused, match="day-first or month-first"):
        await owner.command("table.import", **target, options=options)

    plan = await owner.call("POST", address, options := options | {"date_order": "month_first"})
    assert [(it["source"], it["name"], it["is_new"]) for it in plan["columns"][:2]] == [
        ("Thing", "Item", False),
        ("Due", "Due", False),
    ]
    assert (plan["added"], plan["present"], plan["invalid"]) == (1, 1, 0)
    await (await Device.open(owner, table)).set(0, "Item", "coffee")
    with pytest.raises(Refused, match="changed after the plan"):
        await owner.command("table.import", **target, options=options, plan=plan["digest"])
    await owner.command(
        "table.import", **target, options=options, plan=(await owner.call("POST", address, options))["digest"]
    )
    assert rows_of(await owner.file_text(table))[1:] == [
        ["coffee", "2026-01-31"],
        ["tea", "2026-01-31"],
        ["milk", "2026-03-04"],
    ]


async def test_a_workbook_imports_as_the_csv_does(owner):
    book = Workbook()
    book.active.title, sheet = "Cover", book.create_sheet("Deals")
    header, *rows = rows_of(DEALS)
    for row in [["Deals of 2026"], [], header]:
        sheet.append(row)
    for deal, stage, amount, closed, phone, note in rows:
        sheet.append(
            [deal, stage, float(amount) if amount else None, date.fromisoformat(closed), phone, note]
        )
        sheet.cell(sheet.max_row, 3).number_format = "#,##0.00"
    sheet["E7"], sheet["E7"].number_format = 7, "000"
    book.save(saved := io.BytesIO())
    table = await imported(owner, saved.getvalue(), "deals.xlsx")
    assert contents(await stored(owner, table)) == contents(planned(DEALS)[1])


async def test_utf_16_is_read_and_an_older_encoding_is_asked_for(owner):
    text = "Товар\tЦена\r\nчай\t1,5\r\n"
    with pytest.raises(Refused, match=r"Line 1 is not UTF-8.*options.encoding.*windows-1251"):
        await imported(owner, text.encode("cp1251"))
    for data, options in ((text.encode("utf-16"), {}), (text.encode("cp1251"), {"encoding": "windows-1251"})):
        assert (
            await owner.file_text(await imported(owner, data, options=options)) == "Товар,Цена\r\nчай,1.5\r\n"
        )


async def test_what_cannot_be_imported_is_refused_with_the_cause_and_leaves_nothing(owner):
    for data, cause in [
        (b"PK\3\4\xff\0", "damaged"),
        (b"\0" * (limits.MAX_FILE_BYTES + 1), "16 MB"),
    ]:
        with pytest.raises(Refused, match=cause):
            await imported(owner, data)
    with pytest.raises(Refused, match="not a table"):
        await imported(owner, table_id=await owner.new_file())
    assert "table" not in {entry["kind"] for entry in (await owner.files()).values()}


async def test_exports_are_whole_and_text_stays_text(owner):
    texts = ["=SUM(A1:A2)", "+7 916", "-note", "@user", "007"]
    lines = [f"{texts[n % 5]},-{n}.50,2026-03-14 23:30,{'yes' if n else 'no'}" for n in range(3000)]
    lines[1] = lines[1].replace("-1.50", "123456789012345.678")
    table = await imported(owner, "\n".join(["=Text,Amount,At,Paid", *lines]), options={"zone": "Asia/Tokyo"})
    await (await Device.open(owner, table)).set(2, "Amount", "=2+2")

    exported = await owner.request("GET", f"/api/tables/{table}/export?format=csv")
    assert "Deals.csv" in exported.headers["content-disposition"]
    header, *rows = rows_of(await exported.text("utf-8"))
    assert (header[0], len(rows)) == ("\ufeff'=Text", 3000)
    assert [row[0] for row in rows[:5]] == ["'=SUM(A1:A2)", "'+7 916", "'-note", "'@user", "007"]
    assert (rows[2][1], rows[-1][1:]) == ("'=2+2", ["-2999.50", "2026-03-14T23:30:00+09:00", "true"])

    address = f"{owner.workspace.url}/api/tables/{table}/export?format=xlsx"
    async with owner.workspace.http.get(
        address, headers={"authorization": f"Bearer {owner.token}"}
    ) as response:
        header, *rows = load_workbook(io.BytesIO(await response.read()), read_only=True).active.iter_rows()
    cells = [header[0], *(row[0] for row in rows[:5]), rows[1][1], rows[2][1]]
    assert [cell.value for cell in cells] == ["=Text", *texts, "123456789012345.678", "=2+2"]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert [cell.value for cell in rows[2999][1:]] == [
        -2999.5,
        datetime.fromisoformat("2026-03-14 23:30"),
        True,
    ]


async def test_put_merges_cell_by_cell_from_the_version_that_was_read(owner, editor, project):
    table = await imported(owner, project=project)
    read = await owner.request("GET", f"/api/files/{table}/content")
    text, etag = await read.text("utf-8"), read.headers["etag"]
    device = await Device.open(editor, table)
    await device.set(1, "Note", "typed meanwhile")
    text = text.replace("980.00", '"1 000,5"') + "New deal,Won,5,14.02.2026,,\r\n"
    for _ in range(2):
        assert (written := await put(owner, table, text, etag)).status == 204
    assert (await put(owner, table, text.replace("New deal", "Newer deal"), written.headers["etag"])).ok
    rows = rows_of(await owner.file_text(table))
    assert rows[2] == ["Harbour café", "Lost", "1000.5", "2026-01-02", "0301234567", "typed meanwhile"]
    assert rows[7:] == [["Newer deal", "Won", "5", "2026-02-14", "", ""]]
    await until(lambda: column_of(device.table, "Deal")[-1] == "Newer deal")

    for body, cause in [
        (text.replace("14.02.2026", "03/04/2026"), "Write it like"),
        ("", "empty"),
        ("Some prose\n", "none of"),
    ]:
        refused = await put(owner, table, body, etag)
        assert (refused.status, cause in await refused.text()) == (400, True)
    assert rows_of(await owner.file_text(table)) == rows


async def test_versions_name_their_authors_and_restore_types_and_views(owner, editor, project):
    table = await imported(owner, project=project)
    device = await Device.open(editor, table)
    await device.add_view("Pipeline", "Stage")
    newest, first = await owner.call("GET", f"/api/files/{table}/versions")
    assert [(it["cause"], it["authors"]) for it in (first, newest)] == [
        ("upload", [owner.name]),
        ("typing", [editor.name]),
    ]
    before = device.table.maps
    await device.write(
        {
            "columns": {f"{device.table.named('Amount').id}.type": "text"},
            "views": dict.fromkeys(before["views"]),
        }
    )
    assert (await put(owner, table, "Deal,Amount\nMill upgrade,1\n")).ok
    await owner.command("version.restore", file_id=table, number=newest["number"])
    assert (await stored(owner, table)).maps == before


async def test_a_viewer_reads_and_only_strings_in_the_tables_maps_get_in(owner, viewer):
    table = await imported(owner, project=await owner.new_project(viewer=viewer))
    text = await viewer.file_text(table)
    reader, writer = await Device.open(viewer, table), await Device.open(owner, table)
    await reader.set(0, "Deal", "Mine")
    writer.replica.doc.get("cells", type=Map)["x.y"] = {"deep": 1}
    await until(lambda: reader.client.returned and writer.client.returned)
    assert [device.client.returned[0].problem.code for device in (reader, writer)] == ["forbidden", "invalid"]
    assert b"Mine" in reader.client.returned[0].state
    junk = {
        "rows": {"bad": "[" * 5000, "!": "{}"},
        "views": {"v.name": "V", "v.filters": "7"},
        "columns": {"0.zone": "/"},
    }
    await (await Device.open(owner, table)).write(junk)
    assert await owner.file_text(table) == f"{text},,,,,\r\n"
