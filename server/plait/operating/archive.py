"""A backup's file: a ZIP with a manifest, each table in PostgreSQL's COPY text, and each blob whole."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from msgspec import Struct

from plait_sync.database import Sql

FORMAT = 1
MANIFEST = "manifest.json"
KEY = "secret.key"


class Table(Struct):
    name: str
    columns: list[str]


class Manifest(Struct):
    format: int
    version: str
    made: datetime
    migrations: list[str]
    key_mark: str | None
    tables: list[Table]
    sequences: dict[str, int]
    missing_blobs: list[UUID]
    home: str | None = None
    """The data folder of the site that it was made of."""


class Shape(NamedTuple):
    tables: list[Table]
    sequences: dict[str, int | None]


def table_entry(name: str) -> str:
    return f"tables/{name}"


def blob_entry(blob: UUID) -> str:
    return f"blobs/{blob.hex}"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def not_of_an_extension(catalog: str, oid: str) -> str:
    return f"NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('{catalog}'::regclass, {oid}, 'e'))"


OWN_TABLES = f"""(SELECT oid, relname FROM pg_class c WHERE relkind = 'r'
    AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND {not_of_an_extension("pg_class", "c.oid")})"""


async def shape(sql: Sql) -> Shape:
    """Read from the catalog, so that a new table needs no word here.

    The job queue's rows are left out, since no job may run again. Its numbers go on, as rows elsewhere name them.
    Search's vectors are left out too: they need an extension, and can be computed again.
    """
    tables = await sql.fetch(
        f"""SELECT relname, array_agg(attname ORDER BY attnum) FROM {OWN_TABLES} t
        JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        WHERE relname NOT IN ('migrations', 'passage_vectors') AND relname NOT LIKE 'pgqueuer%'
        GROUP BY relname ORDER BY relname"""
    )
    sequences = await sql.fetch(
        "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
    )
    return Shape([Table(*row) for row in tables], {row[0]: row[1] for row in sequences})
