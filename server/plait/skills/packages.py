"""Finds the skills in a ZIP: one at its top, or any number in folders, as in a repository's download."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZipInfo

from plait.files import paths
from plait.skills import format, layout
from plait.transfer.zips import Allowance, Zip
from plait_sync.problems import Refusal

MAX_BYTES = 50 * 2**20
MAX_FILES = 500
_LITTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", "__pycache__"})


class Package(NamedTuple):
    name: str
    files: dict[str, bytes]
    """By their paths inside the skill's folder."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal("too_large", f"A ZIP of skills can hold {MAX_BYTES // 2**20} MB, packed or unpacked.")


def unpack(data: bytes) -> list[Package]:
    advice = "Pack the skill's folder alone, as a plain ZIP."
    archive = Zip(BytesIO(data), Allowance(len(data), MAX_BYTES, advice))
    found = _by_skill(archive)
    if sum(map(len, found.values())) > MAX_FILES:
        raise Refusal("too_large", f"The ZIP's skills have over {MAX_FILES} files. Add fewer at a time.")
    return [
        _package(folder, {path: b"".join(archive.pieces(entry)) for path, entry in entries.items()})
        for folder, entries in found.items()
    ]


def _by_skill(archive: Zip) -> dict[str, dict[str, ZipInfo]]:
    """A SKILL.md inside another skill is one of that skill's materials."""
    entries = {
        tuple(paths.clean(path).split("/")): entry
        for path, entry in archive.entries.items()
        if _LITTER.isdisjoint(path.casefold().split("/"))
    }
    tops = {names[:-1] for names in entries if names[-1].casefold() == layout.MAIN.casefold()}
    if not tops:
        raise Refusal("invalid", f"The ZIP has no {layout.MAIN}, so it holds no skill.")
    found: dict[str, dict[str, ZipInfo]] = {}
    for names, entry in entries.items():
        if (depth := next((n for n in range(len(names)) if names[:n] in tops), None)) is not None:
            found.setdefault("/".join(names[:depth]), {})["/".join(names[depth:])] = entry
    return found


def _package(folder: str, files: dict[str, bytes]) -> Package:
    main = next(path for path in files if path.casefold() == layout.MAIN.casefold())
    where = f"{folder}/{main}".lstrip("/")
    try:
        header, _ = format.parse(files[main].decode(), "skill")
    except UnicodeDecodeError:
        raise Refusal("invalid", f"{where} is not in UTF-8. Save it as UTF-8.") from None
    except format.Unusable as error:
        raise Refusal("invalid", f"{where} cannot be used. {error}") from None
    name = header.name or folder.rpartition("/")[2]
    if not name:
        raise Refusal("invalid", f"{where} has no name. Add `name:` to its header.")
    return Package(paths.as_name("-".join(name.casefold().split())), files)
