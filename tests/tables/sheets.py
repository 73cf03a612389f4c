"""Tables for tests: planned without a server, imported through one, and edited as a device edits them."""

import csv
import io
from uuid import uuid4

from plait.tables import changes, delimited, importing, shape
from plait.tables.changes import Draft
from plait.tables.plans import ImportOptions

EMPTY = shape.read({root: {} for root in shape.ROOTS})

DEALS = """\
Deal,Stage,Amount,Closed,Phone,Note
Northern depot,Won,51200.50,2026-03-14,+7 916 123-45-67,"first, ""large""
and urgent"
Harbour café,Lost,980.00,2026-01-02,0301234567,
Mill upgrade,Won,1200000.75,2026-11-30,+44 20 7946 0000,renewal
Glass works,Won,,2026-07-04,007,no price yet
River school,Lost,-45.10,2026-02-01,555 0100,refund
Field station,Won,72000.00,2026-12-25,5550101,signed
"""


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def planned(text, table=EMPTY, people=(), **options):
    """The plan, and the table after it."""
    plan, draft, _ = importing.plan(delimited.read(text), table, ImportOptions(**options), people, "Table")
    return plan, shape.read(changes.applied(table.maps, draft.changes))


def contents(table):
    """Each column's name, type and values."""
    return [(column.name, column.type, table.values(column)) for column in table.columns]


def column_of(table, name):
    return table.values(table.named(name))


async def imported(account, data=DEALS, name="deals.csv", project=None, path="Deals", **fields):
    file = await account.upload_file(name, data.encode() if isinstance(data, str) else data, project)
    fields.setdefault("table_id", str(uuid4()))
    await account.command("table.import", file_id=file, path=path, **fields)
    return fields["table_id"]


class Device:
    """Someone with a table open."""

    @classmethod
    async def open(cls, account, table):
        self = cls()
        self.client = await account.connect()
        self.replica = await self.client.open(f"file:{table}")
        return self

    @property
    def table(self):
        return shape.of_state(self.replica.doc.get_update())

    async def write(self, entries):
        doc = self.replica.doc
        doc.apply_update(changes.as_update(doc.get_update(), entries))
        await self.client.settled()

    async def set(self, index, name, value):
        draft = Draft(table := self.table)
        draft.set(table.rows[index], table.named(name).id, value)
        await self.write(draft.changes)

    async def add_view(self, name, group):
        id = changes.new_id()
        await self.write(
            {"views": {f"{id}.name": name, f"{id}.kind": "board", f"{id}.group": self.table.named(group).id}}
        )


async def stored(account, table):
    return (await Device.open(account, table)).table
