"""What a folder keeps to itself: `.env` files, and whatever its `.gitignore` files name."""

from collections.abc import Callable, Container
from contextlib import suppress

from pathspec import GitIgnoreSpec

from plait.mirror import names

RULES = ".gitignore"
WITHHELD = "withheld"
"""Lists, in the mirror's own folder, what was ignored when the project last changed the rules."""


def _parsed(data: bytes) -> GitIgnoreSpec:
    """Git passes over a line that is no pattern."""
    lines = []
    for line in data.decode("utf-8-sig", "replace").splitlines():
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([line])
            lines.append(line)
    return GitIgnoreSpec.from_lines(lines)


class Ignoring:
    """It reads each `.gitignore` once, so it serves for one look at the folder."""

    def __init__(self, read: Callable[[str], bytes], withheld: Container[str]) -> None:
        self._read, self._withheld = read, withheld
        self.exposed: set[str] = set()
        """What has been found to be withheld, and covered by no rule."""
        self._specs: dict[str, GitIgnoreSpec | None] = {}
        self._folders = {"": False}

    def covers(self, path: str, *, is_folder: bool) -> bool:
        if not is_folder:
            return self._decide(path, "")
        if path not in self._folders:
            self._folders[path] = self._decide(path, "/")
        return self._folders[path]

    def _decide(self, path: str, ending: str) -> bool:
        if self._is_ruled_out(path, ending):
            return True
        if path in self._withheld:
            self.exposed.add(path)
        return path in self._withheld

    def _is_ruled_out(self, path: str, ending: str) -> bool:
        # No rule lets a `.env` file in, since any editor of the project could write that rule.
        name = names.fold(names.last(path))
        if name == ".env" or name.startswith(".env.") or self.covers(names.parent(path), is_folder=True):
            return True
        for folder in [*names.above(path), ""]:
            if folder not in self._specs:
                data = self._read(names.join(folder, RULES))
                self._specs[folder] = _parsed(data) if data else None
            if spec := self._specs[folder]:
                verdict = spec.check_file(path[len(folder) :].lstrip("/") + ending).include
                if verdict is not None:
                    return verdict
        return False
