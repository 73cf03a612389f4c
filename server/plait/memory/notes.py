"""Memory is three ordinary text files, known by their paths. Personal memory counts only in a private project."""

from typing import Literal, NamedTuple
from uuid import UUID

from plait.files import lines, tree
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.database import Sql
from plait_sync.text import SharedText

Kind = Literal["personal", "project", "brief"]

FOLDER = "Memory"
PATHS: dict[Kind, str] = {
    "brief": f"{FOLDER}/Brief.md",
    "project": f"{FOLDER}/Project.md",
    "personal": f"{FOLDER}/Personal.md",
}
MAX_CHARACTERS = 8000
"""How much of each a model is given."""


class Note(NamedTuple):
    kind: Kind
    text: str


async def read(sql: Sql, project: UUID) -> list[Note]:
    """Those that say anything. It takes no locks, since every step of every chat in the project comes here."""
    kinds = {path.casefold(): kind for kind, path in PATHS.items()}
    notes = []
    for id, path, is_private in await sql.fetch(
        """SELECT f.id, folded_path, private FROM files f JOIN projects p ON p.id = project
        WHERE project = $1 AND folded_path = ANY($2) AND kind = 'text' AND NOT trashed
        ORDER BY array_position($2, folded_path)""",
        *(project, list(kinds)),
    ):
        if (is_private or kinds[path] != "personal") and (stored := await log.load(sql, tree.doc_of(id))):
            notes.append(Note(kinds[path], lines.plain(str(SharedText(new_doc(*stored.updates)))).strip()))
    return [note for note in notes if note.text]
