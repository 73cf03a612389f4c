"""How a document names other files of its project: as `file:ID`, or by a path."""

import posixpath
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import unquote
from uuid import UUID

T = TypeVar("T")


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def names(id: UUID, path: str) -> tuple[str, str]:
    """The keys under which `resolve` finds a file."""
    return f"file:{id}", f"/{path.casefold()}"


def resolve(address: str, origin: str, files: Mapping[str, T]) -> T | None:
    """A path starts at the folder of the document, `origin`, or else at the top of the project."""
    if address.startswith("file:"):
        return files.get(address.partition("#")[0].lower())
    path = unquote(address.partition("#")[0])
    for folder in (posixpath.dirname(f"/{origin}"), "/"):
        if found := files.get(posixpath.normpath(posixpath.join(folder, path)).casefold()):
            return found
    return None
