"""A project's skills and commands, with the skills that come with Plait. It takes no locks, and usually one query."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple
from uuid import UUID

from cachetools import LRUCache

from plait.files import paths, tree
from plait.skills import format, layout
from plait.skills.format import Header, Kind, Unusable
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool, Sql
from plait_sync.text import SharedText

MAX_OF_A_KIND = 200

_FILES = """SELECT f.id, path, kind, epoch, position FROM files f JOIN documents d ON d.id = 'file:' || f.id
WHERE project = $1 AND NOT trashed AND folded_path > $2::text || '/' AND folded_path < $2::text || '0'
AND folded_path ~ $3 ORDER BY folded_path LIMIT 2 * $4"""
_PLACES: dict[Kind, tuple[str, str]] = {
    "skill": (layout.SKILLS.casefold(), r"^[^/]+/[^/]+/skill\.md$"),
    "command": (layout.COMMANDS.casefold(), r"[^/]\.md$"),
}
_headers: LRUCache[tuple[UUID, int, int, Kind], Header | str] = LRUCache(4000)


class Item(NamedTuple):
    name: str
    kind: Kind
    header: Header
    file: UUID | None = None
    """None for a skill that comes with Plait."""
    path: str = ""
    problem: str = ""

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


@cache
def bundled_texts() -> dict[str, str]:
    folders = sorted((files("plait.skills") / "bundled").iterdir(), key=lambda folder: folder.name)
    return {it.name: (it / layout.MAIN).read_text(encoding="utf-8") for it in folders if it.is_dir()}


@cache
def _bundled() -> list[Item]:
    return [Item(name, "skill", format.parse(text, "skill")[0]) for name, text in bundled_texts().items()]


async def _text(sql: Pool | Sql, file: UUID) -> str:
    stored = await log.load(sql, tree.doc_of(file))
    return str(SharedText(new_doc(*stored.updates))) if stored else ""


async def _own(sql: Pool | Sql, project: UUID, kind: Kind) -> list[Item]:
    items: list[Item] = []
    for id, path, file_kind, epoch, position in await sql.fetch(
        _FILES, project, *_PLACES[kind], MAX_OF_A_KIND
    ):
        read: Header | str | None
        if len(items) >= MAX_OF_A_KIND:
            read = f"A project can have {MAX_OF_A_KIND} {kind}s. Delete some."
        elif file_kind != "text":
            read = "It is not text in UTF-8. Save it as UTF-8, and upload it again."
        elif (read := _headers.get(key := (id, epoch, position, kind))) is None:
            try:
                read = format.parse(await _text(sql, id), kind)[0]
            except Unusable as error:
                read = str(error)
            _headers[key] = read
        header, problem = (Header(), read) if isinstance(read, str) else (read, "")
        items.append(Item(layout.name_of(path), kind, header, id, path, problem))
    return items


async def of(sql: Pool | Sql, project: UUID, *kinds: Kind) -> list[Item]:
    """A name means the project's skill, or else its command, or else the skill that comes with Plait."""
    items, first = [], dict[str, Item]()
    for item in [item for kind in kinds for item in await _own(sql, project, kind)]:
        if (other := first.setdefault(item.name, item)) is not item:
            item = item._replace(problem=f"/{other.path} has the same name. Rename one of them.")
        items.append(item)
    return items + [item for item in _bundled() if item.name not in first]


async def instructions(sql: Sql, item: Item) -> str:
    text = await _text(sql, item.file) if item.file else bundled_texts()[item.name]
    return format.parse(text, item.kind)[1]


async def named_in(sql: Sql, project: UUID, code: str) -> list[tree.File]:
    """The folders of the skills that a script names. Copying all of them would slow every run."""
    if layout.SKILLS.casefold() not in (code := code.casefold()):
        return []
    named = [
        it.folder for it in await _own(sql, project, "skill") if it.folder.casefold().split("/")[1] in code
    ]
    return [folder for path in named if (folder := await tree.find(sql, project, path))]


async def is_read_only(sql: Sql, project: UUID, path: str) -> bool:
    """To the agent: a skill's materials are, and so are the folders that hold them."""
    if not paths.is_within(path, layout.SKILLS):
        return False
    found = await tree.find(sql, project, path)
    return layout.is_material(path) or (found is not None and found.kind == "folder")
