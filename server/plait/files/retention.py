"""Empties the trash, and drops versions that were replaced long ago."""

from datetime import timedelta
from uuid import UUID

from plait.files import tree
from plait.projects import indexes
from plait_sync.database import Sql
from plait_sync.engine import Engine

_GROUP = "coalesce(trashed_with, id)"
# Typing from a device that was offline still lands in the trash, and gives the file its full time again.
_EXPIRED = """trashed_at < now() - $1::interval
    AND NOT EXISTS (SELECT FROM file_versions WHERE file = files.id AND at > now() - $1::interval)
    AND NOT EXISTS (SELECT FROM documents d WHERE d.id = 'file:' || files.id AND position <> compared)"""


async def expired_trash(sql: Sql, kept: timedelta) -> list[tuple[UUID, list[UUID]]]:
    """By project, what was deleted together. It goes together too, or the trash would hide the rest."""
    rows = await sql.fetch(
        f"""SELECT project, array_agg(id) FROM files WHERE trashed
        GROUP BY project, {_GROUP} HAVING bool_and({_EXPIRED})""",
        kept,
    )
    return [(project, files) for project, files in rows]


async def purge(engine: Engine, project: UUID, files: list[UUID], kept: timedelta) -> int:
    """Returns how many went: none, if one was restored or edited meanwhile."""
    docs = [tree.doc_of(file) for file in files]
    async with engine.transaction() as tx:
        await tx.sql.execute("SELECT FROM documents WHERE id = ANY($1) ORDER BY id FOR UPDATE", docs)
        entries = await indexes.files(tx, project)
        expired = await tx.sql.fetchval(
            f"SELECT count(*) FROM files WHERE id = ANY($2) AND project = $3 AND trashed AND {_EXPIRED}",
            *(kept, files, project),
        )
        if expired < len(files):
            return 0
        await tx.sql.execute("DELETE FROM files WHERE id = ANY($1)", files)
        await tx.delete(docs)
        for file in files:
            entries.discard(file)
    return len(files)


async def drop_versions(sql: Sql, kept: timedelta) -> int:
    """Counting from its replacement leaves every recent version the one before it, which a revert needs.

    A first upload stays with its file, since a message may have it as an attachment. A table's is an import.
    """
    dropped: int = await sql.fetchval(
        """WITH old AS (
            SELECT file, max(number) AS number FROM file_versions WHERE at < now() - $1::interval GROUP BY file
        ), gone AS (
            DELETE FROM file_versions v USING old JOIN files f ON f.id = old.file
            WHERE v.file = old.file AND v.number < old.number
                AND (f.kind = 'table' OR (v.number, v.cause) <> (1, 'upload')) RETURNING 1)
        SELECT count(*) FROM gone""",
        kept,
    )
    return dropped


async def drop_reads(sql: Sql) -> None:
    """Counts from the file's next change, since a mirror has no cause to read it again before that.

    A version that soon follows a read may only record the typing that the read saw.
    """
    await sql.execute(
        """DELETE FROM file_reads r WHERE EXISTS (SELECT FROM file_versions
        WHERE file = r.file AND at BETWEEN used + interval '1 day' AND now() - interval '90 days')"""
    )
