"""Who can get in after a restore. A backup cannot know what was taken away after it, so its access is not trusted."""

import asyncio
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import asyncpg
from msgspec.structs import replace

from plait.boards import publishing
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.node import open_database
from plait.operating.archive import Manifest
from plait.projects import indexes, members
from plait_sync.database import Sql, own_connection
from plait_sync.frames import Person
from plait_sync.transaction import Transaction

Present = dict[str, str]
"""Tables of the site as it went on after the backup, as JSON, which loads into an older or a newer schema."""

KEPT = "Sessions, tokens, passwords, roles and board links are as they were then."

_TABLES = (
    "people",
    "tokens",
    "ended_sessions",
    "identities",
    "sign_in_settings",
    "members",
    "former_members",
    "boards",
)

_CARRY = """
UPDATE people p SET password = n.password, admin = n.admin, disabled = n.disabled,
    waiting = coalesce(n.waiting, false), lapsed = coalesce(n.lapsed, false)
FROM present_people n WHERE n.id = p.id;

DELETE FROM tokens WHERE id NOT IN (SELECT id FROM present_tokens);
INSERT INTO tokens SELECT * FROM present_tokens WHERE person IN (SELECT id FROM people) ON CONFLICT DO NOTHING;
INSERT INTO ended_sessions SELECT * FROM present_ended_sessions ON CONFLICT DO NOTHING;

DELETE FROM identities;
INSERT INTO identities SELECT * FROM present_identities WHERE person IN (SELECT id FROM people);
DELETE FROM sign_in_settings;
INSERT INTO sign_in_settings SELECT * FROM present_sign_in_settings;

-- A project that was deleted since comes back, for those who were in it then.
INSERT INTO present_members SELECT * FROM present_former_members;
DELETE FROM present_members WHERE person NOT IN (SELECT id FROM people);
-- One that is gone for good, or whose owners are all newer than the backup, comes back for its old owners.
INSERT INTO present_members SELECT * FROM (TABLE members UNION ALL TABLE former_members) m WHERE role = 'owner'
    AND NOT EXISTS (SELECT FROM present_members WHERE project = m.project AND role = 'owner');
DELETE FROM members;
INSERT INTO members SELECT DISTINCT ON (person, project) n.* FROM present_members n JOIN projects ON id = project
    WHERE deleted IS NULL ORDER BY person, project, role = 'owner' DESC;
DELETE FROM former_members f WHERE NOT EXISTS (SELECT FROM present_members n WHERE (n.*) = (f.*));

-- A board that was published again may have been so to take something off it.
UPDATE boards b SET secret = NULL WHERE NOT EXISTS (
    SELECT FROM present_boards n WHERE (n.id, n.secret, n.published) = (b.id, b.secret, b.published));
UPDATE boards b SET expires = n.expires FROM present_boards n WHERE n.id = b.id;
"""


async def _read(sql: Sql, made: datetime) -> Present | None:
    """None unless this database has seen the backup made, or restored."""
    with suppress(asyncpg.PostgresError):
        async with sql.transaction(isolation="repeatable_read", readonly=True):
            if await sql.fetchval("SELECT backed_up >= $1 FROM installation", made):
                return {
                    table: await sql.fetchval(f"SELECT coalesce(json_agg(t), '[]')::text FROM {table} t")
                    if await sql.fetchval("SELECT to_regclass($1) IS NOT NULL", table)
                    else "[]"
                    for table in _TABLES
                }
    return None


async def find_present(sql: Sql, config: Config, data: Path, manifest: Manifest) -> Present | None:
    """From the database that is being replaced, or else from the data folder that the backup was made of."""
    if present := await _read(sql, manifest.made):
        return present
    home = Path(manifest.home) if manifest.home else data
    if home == data and config.database_url is None:
        return None
    with suppress(SetupError, OSError):
        if await asyncio.to_thread((home / "postgres").is_dir):
            embedded = replace(config, database_url=None)
            async with open_database(embedded, home, "either") as (_, url), own_connection(url) as old:
                return await _read(old, manifest.made)
    return None


async def carry_over(sql: Sql, present: Present | None) -> str:
    """Changes the rows of a restored database, in its transaction. Returns what to tell the operator."""
    for table, rows in (present or {}).items():
        await sql.execute(f"CREATE TEMPORARY TABLE present_{table} ON COMMIT DROP AS TABLE {table} LIMIT 0")
        await sql.execute(
            f"INSERT INTO present_{table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::text::json)",
            rows,
        )
    # Nobody is ever deleted, so a database that lacks someone is another site's.
    if not present or await sql.fetchval("SELECT id FROM people EXCEPT SELECT id FROM present_people"):
        return await withhold(sql)
    await sql.execute(_CARRY)
    report = "Sessions, tokens, passwords, roles and board links are as the site last had them."
    if not await sql.fetchval("SELECT 1 FROM people WHERE admin AND NOT disabled"):
        report += " Its administrators are newer than the backup: name one with `plait user admin NAME`."
    return report


async def withhold(sql: Sql) -> str:
    """For when nothing shows what happened since. Devices keep what they hold, and send it once signed in again."""
    await sql.execute(
        "DELETE FROM tokens; UPDATE boards SET secret = NULL; UPDATE people SET waiting = true WHERE NOT admin"
    )
    [(administrators, waiting)] = await sql.fetch(
        """SELECT string_agg(name, ', ' ORDER BY folded_name) FILTER (WHERE admin), count(*) FILTER (WHERE waiting)
        FROM people WHERE NOT disabled"""
    )
    lines = [
        "Nothing shows what access was taken away since, so sessions, API tokens and board links have ended.",
        f"These can sign in, with the password of that time: {administrators or 'nobody'}. "
        "`plait user password NAME` sets a new one, and `plait user token NAME` prints an API token.",
    ]
    if waiting:
        lines.append(f"Others wait to be let in, in Settings under Administration: {waiting:,}.")
    return "\n".join(lines)


async def show_in_indexes(tx: Transaction) -> None:
    """Brings what projects and people show of roles and boards in line with the rows."""
    for (project,) in await tx.sql.fetch("SELECT id FROM projects WHERE NOT private AND deleted IS NULL"):
        shown = (await indexes.members(tx, project)).all()
        rows = await tx.sql.fetch(
            """SELECT id::text, name, role FROM people LEFT JOIN members m ON (person, m.project) = (id, $1)
            WHERE role IS NOT NULL OR id = ANY($2)""",
            *(project, list(shown)),
        )
        for id, name, role in rows:
            if role != (shown[id].role if id in shown else None):
                await members.set_role(tx, project, Person(id, name), role, private=False)
    for id, project, has_link, expires in await tx.sql.fetch(
        "SELECT id, project, secret IS NOT NULL, extract(epoch FROM expires)::float FROM boards WHERE NOT revoked"
    ):
        entry = (await indexes.boards(tx, project))[id]
        entry.audience, entry.expires = "link" if has_link else "project", expires
        await publishing.save(tx, project, id, entry)
