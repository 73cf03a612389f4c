"""A copy of some of a project's folders on the server's disk, with what is needed to merge changes back."""

import asyncio
import hashlib
from pathlib import Path
from typing import NamedTuple

from plait.files import contents, paths, tree, versions
from plait.files.chat_folders import SCRATCH
from plait.files.tree import File
from plait.node import Node
from plait.sandbox import slots
from plait.sandbox.job import Mount

MAX_FILES = 5000


class Root(NamedTuple):
    folder: File | None
    """None for a working folder that the chat has not needed yet."""
    writable: bool

    @property
    def target(self) -> str:
        return f"/project/{self.folder.path}" if self.folder else "/work"


class Handed(NamedTuple):
    """A file as the script got it."""

    file: File
    digest: bytes
    version: int
    state: Path | None
    """For a text, where its document's state waits, out of the script's sight."""


class Checkout:
    def __init__(self, folder: Path, working: Root, attached: list[Root]) -> None:
        self.folder, self.working = folder, working
        self.roots = _outermost([working, *attached])
        self.mounts = [
            Mount(str(folder / f"mount{number}"), root.target, root.writable)
            for number, root in enumerate(self.roots)
        ]
        self.handed: dict[str, Handed] = {}
        """By the path inside the sandbox, like `folders`."""
        self.folders: set[str] = set()
        self.left_out: list[File] = []

    def on_disk(self, target: str) -> Path:
        mount = next(mount for mount in reversed(self.mounts) if paths.is_within(target, mount.target))
        return Path(mount.source + target.removeprefix(mount.target))

    async def fill(self, node: Node, room: int) -> None:
        """Files past `room` bytes or `MAX_FILES` are left out. The working folder's come first."""
        for mount in self.mounts:
            Path(mount.source).mkdir()
            for outer in self.mounts:
                if outer is not mount and paths.is_within(mount.target, outer.target):
                    Path(outer.source + mount.target.removeprefix(outer.target)).mkdir(
                        parents=True, exist_ok=True
                    )
        self._make_folder(f"{self.working.target}/{SCRATCH}")
        files: dict[str, File] = {}
        for root in [self.working, *self.roots]:
            if root.folder:
                # The folder may have been renamed while the run waited for its place.
                folder = await tree.get(node.engine.pool, root.folder.id)
                for file in await tree.below(node.engine.pool, folder.project, folder.path):
                    files[root.target + file.path[len(folder.path) :]] = file
        for target, file in files.items():
            if len(self.handed) + len(self.folders) >= MAX_FILES:
                self.left_out.append(file)
            elif file.kind == "folder":
                self._make_folder(target)
            else:
                room -= await self._copy(node, file, target, room)
        for mount in self.mounts:
            await asyncio.to_thread(slots.hand_over, Path(mount.source))

    def _make_folder(self, target: str) -> None:
        self.on_disk(target).mkdir(parents=True, exist_ok=True)
        self.folders.add(target)

    async def _copy(self, node: Node, file: File, target: str, room: int) -> int:
        async with node.engine.transaction() as tx:
            snapshot = await versions.current(tx, file.id)
        size, path, digest = contents.size_of(snapshot.content), self.on_disk(target), hashlib.sha256()
        if size > room or path.is_dir():
            self.left_out.append(file)
            return 0
        with path.open("wb") as copy:
            async for piece in contents.stream(node.blobs, snapshot.content):
                await asyncio.to_thread(digest.update, piece)
                await asyncio.to_thread(copy.write, piece)
        state = self.folder / f"{file.id}.state" if isinstance(snapshot.content, str) else None
        if state:
            await asyncio.to_thread(state.write_bytes, snapshot.state)
        self.handed[target] = Handed(file, digest.digest(), snapshot.version, state)
        return size

    def modules_named_in(self, code: str) -> list[str]:
        """The source of the Python files that `code` may import or run."""
        return [
            self.on_disk(target).read_text()
            for target, handed in self.handed.items()
            if handed.state and target.endswith(".py") and Path(target).stem in code
        ]


def _outermost(roots: list[Root]) -> list[Root]:
    """Outer folders first. One inside another needs a mount only to be read-only, and read-only wins."""
    kept: list[Root] = []
    for root in sorted(roots, key=lambda root: (root.target, root.writable)):
        around = [outer for outer in kept if paths.is_within(root.target, outer.target)]
        if not around or (not root.writable and all(outer.writable for outer in around)):
            kept.append(root)
    return kept
