"""What a table leaves in the database, and for how long."""

import random

from plait.tables import changes
from plait.tables.changes import Draft
from tests.operating.inside import clean
from tests.operating.test_retention import age
from tests.support.waiting import until
from tests.tables.sheets import Device, as_csv, column_of, imported, stored
from tests.tables.test_table_files import put


async def test_versions_and_reads_of_a_large_table_store_only_what_changed(workspace, owner, project):
    rng = random.Random(0)
    text = as_csv([["Item", "Note"], *([f"item {n}", rng.randbytes(100).hex()] for n in range(500))])
    table, reads = await imported(owner, text, project=project), []
    for number in range(5):
        read = await owner.request("GET", f"/api/files/{table}/content")
        reads.append((await read.text(), read.headers["etag"]))
        assert (await put(owner, table, reads[-1][0].replace(f"item {number},", "sold,"), reads[-1][1])).ok
    [(size,)] = await workspace.sql(
        """SELECT sum(length(state)) FROM (SELECT file, state FROM file_versions UNION ALL
        SELECT file, state FROM file_reads UNION ALL SELECT file, state FROM file_bases) kept WHERE file = $1""",
        table,
    )
    assert size < len(text)
    for number, (was, _) in enumerate(reads, 1):
        assert (
            await (await owner.request("GET", f"/api/files/{table}/content?version={number}")).text() == was
        )
    assert (await put(owner, table, text.replace("item 9,", "lost,"), reads[0][1])).ok
    assert column_of(await stored(owner, table), "Item")[4:10:5] == ["sold", "lost"]

    other = as_csv([["Item", "Note"], *([f"new {n}", rng.randbytes(100).hex()] for n in range(500))])
    assert (await put(owner, table, other)).ok
    await workspace.sql("UPDATE file_bases SET at = at - interval '1 day' WHERE file = $1", table)
    await workspace.sql("DELETE FROM file_reads WHERE file = $1", table)

    async def is_cleaned_to(bases):
        """Cleaning does nothing while the server does its own."""
        await clean(workspace)
        return len(await workspace.sql("SELECT FROM file_bases WHERE file = $1", table)) == bases

    for days, bases in ((0, 2), (1000, 1)):
        await age(workspace, project, days)
        await until(lambda bases=bases: is_cleaned_to(bases))
    assert await (await owner.request("GET", f"/api/files/{table}/content?version=8")).text() == other


async def test_a_deleted_columns_values_reach_no_device_after_the_next_version(workspace, owner, project):
    table = await imported(owner, "Name,Pay,Note\nowner,ample,a\neditor,meagre,b\n", project=project)
    device = await Device.open(owner, table)
    draft = Draft(now := device.table)
    draft.delete_column(now.named("Pay"))
    await device.write(draft.changes)
    offline = changes.as_update(device.replica.doc.get_update(), {"rows": {now.rows[0].id: ""}})
    await clean(workspace)
    await until(lambda: "meagre" not in str(device.table.maps))
    assert b"meagre" not in (await Device.open(owner, table)).replica.doc.get_update()

    device.replica.doc.apply_update(offline)
    await device.client.settled()
    assert await owner.file_text(table) == "Name,Note\r\neditor,b\r\n"
    await owner.command("version.restore", file_id=table, number=1)
    assert column_of(await stored(owner, table), "Pay") == ["ample", "meagre"]
