"""Memory is three ordinary text files, known by their paths. Personal memory counts only in a private project."""

from contextlib import suppress
from typing import Literal, NamedTuple
from uuid import UUID

from cachetools import LRUCache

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


_KINDS = {path.casefold(): kind for kind, path in PATHS.items()}
FILES = f"""SELECT id, folded_path FROM files WHERE project = $1 AND kind = 'text' AND NOT trashed
AND folded_path IN {tuple(_KINDS)}"""
_texts: LRUCache[tuple[UUID, int, int], str] = LRUCache(4_000_000, lambda text: len(text) + 200)


class Note(NamedTuple):
    kind: Kind
    text: str


async def read(sql: Sql, project: UUID) -> list[Note]:
    """Those that say anything. It takes no locks, since every step of every chat in the project comes here."""
    found: dict[Kind, str] = {}
    for id, path, epoch, position, is_private in await sql.fetch(
        f"""SELECT f.*, epoch, position, private FROM ({FILES}) f
        JOIN documents d ON d.id = 'file:' || f.id JOIN projects p ON p.id = $1""",
        project,
    ):
        if is_private or _KINDS[path] != "personal":
            found[_KINDS[path]] = _texts.get((id, epoch, position)) or await _load(sql, id)
    return [Note(kind, found[kind]) for kind in PATHS if found.get(kind)]


async def _load(sql: Sql, file: UUID) -> str:
    if (stored := await log.load(sql, tree.doc_of(file))) is None:
        return ""
    text = lines.plain(str(SharedText(new_doc(*stored.updates)))).strip()
    with suppress(ValueError):  # larger than the whole cache
        _texts[file, stored.head.epoch, stored.head.position] = text
    return text
