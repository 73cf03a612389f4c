"""Finds the skills in a ZIP: one at its top, or any number in folders, as in a repository's download."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from plait.documents.containers import ZIP_DAMAGE
from plait.files import paths
from plait.skills import format, layout
from plait_sync.problems import Refusal

MAX_BYTES = 50 * 2**20
MAX_FILES = 500
_MAX_ENTRIES = 20_000
_LITTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", "__pycache__"})


class Package(NamedTuple):
    name: str
    files: dict[str, bytes]
    """By their paths inside the skill's folder."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal("too_large", f"A ZIP of skills can hold {MAX_BYTES // 2**20} MB, packed or unpacked.")


def unpack(data: bytes) -> list[Package]:
    # Listing a ZIP takes several times the memory of its list.
    if data.count(b"PK\x01\x02") > _MAX_ENTRIES:
        raise Refusal("too_large", "The ZIP holds too many files. Pack the skill's folder alone.")
    try:
        with ZipFile(BytesIO(data)) as archive:
            found = _by_skill(archive)
            _check([entry for entries in found.values() for entry in entries.values()])
            return [
                _package(folder, {path: _read(archive, entry) for path, entry in entries.items()})
                for folder, entries in found.items()
            ]
    except ZIP_DAMAGE:
        raise Refusal(
            "invalid", "This is not a ZIP, or it is damaged. Pack the skill's folder again."
        ) from None


def _read(archive: ZipFile, entry: ZipInfo) -> bytes:
    """With a size, no more is expanded than the entry states."""
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _by_skill(archive: ZipFile) -> dict[str, dict[str, ZipInfo]]:
    """A SKILL.md inside another skill is one of that skill's materials."""
    named = ((entry.filename.replace("\\", "/"), entry) for entry in archive.infolist())
    entries = {
        tuple(paths.clean(path).split("/")): entry
        for path, entry in named
        if not path.endswith("/") and _LITTER.isdisjoint(path.casefold().split("/"))
    }
    tops = {names[:-1] for names in entries if names[-1].casefold() == layout.MAIN.casefold()}
    if not tops:
        raise Refusal("invalid", f"The ZIP has no {layout.MAIN}, so it holds no skill.")
    found: dict[str, dict[str, ZipInfo]] = {}
    for names, entry in entries.items():
        if (depth := next((n for n in range(len(names)) if names[:n] in tops), None)) is not None:
            found.setdefault("/".join(names[:depth]), {})["/".join(names[depth:])] = entry
    return found


def _check(entries: list[ZipInfo]) -> None:
    check_size(sum(entry.file_size for entry in entries))
    if len(entries) > MAX_FILES:
        raise Refusal("too_large", f"The ZIP's skills have over {MAX_FILES} files. Add fewer at a time.")
    if any(it.flag_bits & 1 or it.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for it in entries):
        raise Refusal("invalid", "The ZIP has a password or an unusual compression. Pack it again without.")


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
