"""A table is a CSV file in the folder."""

from uuid import uuid4

import pytest

from tests.mirror.test_running import kill_at


@pytest.fixture
async def table(pair):
    await pair.add({"source.csv": "item,count\nnails,1\nscrews,2\n"})
    await pair.do("table.import", "source.csv", table_id=str(uuid4()), path="Stock")
    await pair.do("file.delete", "source.csv")
    await pair.sync()
    return pair.local()["Stock"]


async def test_cells_merge_and_kill_9_adds_no_row_twice(pair, table):
    assert table == b"item,count\r\nnails,1\r\nscrews,2\r\n"
    pair.write({"Stock": table.replace(b"nails,1", b"nails,10") + b"bolts,3\r\n"})
    await pair.put("Stock", table.replace(b"screws,2", b"screws,20"))
    await kill_at(pair, "after_table_sent")
    pair.write({"Stock": pair.local()["Stock"] + b"nuts,4\n"})
    await pair.sync()
    await pair.holds({"Stock": "item,count\r\nnails,10\r\nscrews,20\r\nbolts,3\r\nnuts,4\r\n"})
    assert (await pair.entries())["Stock"]["kind"] == "table"


async def test_a_save_that_the_table_refuses_is_kept_with_the_reason(pair, table):
    pair.write({"Stock": b"\0not a table"})
    await pair.sync()
    await pair.holds({"Stock": table, "Stock (conflict)": b"\0not a table"})
    assert pair.has_said("Stock", "refused")


async def test_a_spreadsheet_program_that_never_reloads_undoes_no_cell(pair, table):
    await pair.put("Stock", table.replace(b"screws,2", b"screws,20") + b"bolts,3\r\n")
    await pair.sync()
    for count in (10, 11):
        pair.write({"Stock": f'"item","count"\n"nails",{count}\n"screws",2\n'})
        await pair.sync()
        await pair.holds({"Stock": f"item,count\r\nnails,{count}\r\nscrews,20\r\nbolts,3\r\n"})
