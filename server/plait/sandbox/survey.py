"""Finds what a script changed in its copy. Everything there is the script's making, so no link is followed."""

import asyncio
import hashlib
import os
import stat
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

from plait.blobs.store import CHUNK_BYTES
from plait.files import contents, paths, versions
from plait.files.contents import Content
from plait.files.tree import File
from plait.files.versions import Snapshot
from plait.node import Node
from plait.projects.shape import FileKind
from plait.sandbox.checkout import Checkout, Root
from plait.sandbox.job import MB, Mount
from plait_sync.problems import Refusal

MAX_CHANGES = 200
MAX_TEXT_BYTES = 32 * MB
"""Text is merged in memory, in one transaction."""


class Changed(NamedTuple):
    target: str
    root: Root
    content: Content | None
    """None for a new, empty folder."""
    file: File | None
    base: Snapshot | None
    """What the script got, unless the file is new."""


class Survey:
    def __init__(self, checkout: Checkout, max_file_bytes: int) -> None:
        self.changed: list[Changed] = []
        self.refused: list[tuple[str, str]] = []
        """Paths inside the sandbox, each with the reason."""
        self.deleted: list[File] = []
        self._checkout, self._max_file_bytes = checkout, max_file_bytes
        self._found: list[tuple[str, Root, BinaryIO | None]] = []
        self._seen: set[str] = set()

    @classmethod
    async def take(cls, node: Node, checkout: Checkout) -> "Survey":
        """Stores the changed files as blobs, which are swept away unless a version comes to hold them."""
        self = cls(checkout, node.config.max_upload_mb * MB)
        with ExitStack() as open_files:
            await asyncio.to_thread(self._scan, open_files)
            room = MAX_TEXT_BYTES
            for target, root, source in self._found:
                content, (file, base) = None, await self._base(node, target)
                if source:
                    blob = await node.blobs.put(node.engine.pool, _pieces(source))
                    # A table is never written back, so only a text has a kind to keep.
                    kind: FileKind = "text" if base and isinstance(base.content, str) else "blob"
                    content = await contents.replacing(node.blobs, blob, target, kind)
                    if isinstance(content, str) and (room := room - blob.size) < 0:
                        self.refused.append((target, f"One run can save {MAX_TEXT_BYTES // MB} MB of text."))
                        continue
                self.changed.append(Changed(target, root, content, file, base))
        return self

    async def _base(self, node: Node, target: str) -> tuple[File | None, Snapshot | None]:
        handed = self._checkout.handed.get(target)
        if handed is None:
            return None, None
        if state := handed.state:
            return handed.file, await asyncio.to_thread(lambda: versions.of_state(state.read_bytes()))
        return handed.file, await versions.load(node.engine.pool, handed.file.id, handed.version)

    def _scan(self, open_files: ExitStack) -> None:
        checkout = self._checkout
        for root, mount in zip(checkout.roots, checkout.mounts, strict=True):
            if root.writable:
                self._visit(root, mount.target, mount.source, None, open_files)
        self.deleted = [
            handed.file
            for target, handed in checkout.handed.items()
            if target not in self._seen and not any(_guards(mount, target) for mount in checkout.mounts)
        ]

    def _visit(self, root: Root, target: str, name: str, parent: int | None, open_files: ExitStack) -> None:
        if any(mount.target == target and not mount.writable for mount in self._checkout.mounts):
            return
        try:
            paths.clean(target.removeprefix("/project"))
            mode = os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode
            if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
                raise Refusal("invalid", "It is a link or a special file; only plain files are saved.")
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
            try:
                if stat.S_ISDIR(mode):
                    self._visit_folder(root, target, descriptor, open_files)
                else:
                    self._visit_file(root, target, descriptor, open_files)
            finally:
                os.close(descriptor)
        except Refusal as error:
            self.refused.append((target, str(error)))
        except OSError as error:
            self.refused.append((target, f"It cannot be read: {error.strerror}."))

    def _visit_folder(self, root: Root, target: str, descriptor: int, open_files: ExitStack) -> None:
        # What is in .scratch comes last, so that it never takes the place of a result.
        names = sorted(os.listdir(descriptor), key=lambda name: (name.startswith("."), name))
        known = target in self._checkout.folders or target in self._checkout.handed
        if not (names or known or target in (root.target, self._checkout.working.target)):
            self._check_room()
            self._found.append((target, root, None))
        for name in names:
            self._visit(root, f"{target}/{name}", name, descriptor, open_files)

    def _visit_file(self, root: Root, target: str, descriptor: int, open_files: ExitStack) -> None:
        self._seen.add(target)
        handed, size = self._checkout.handed.get(target), os.fstat(descriptor).st_size
        if size > self._max_file_bytes:
            raise Refusal("too_large", f"It is over {self._max_file_bytes // MB} MB, the most for one file.")
        with open(descriptor, "rb", closefd=False) as source:
            if handed and hashlib.file_digest(source, "sha256").digest() == handed.digest:
                return
        self._check_room()
        self._found.append((target, root, open_files.enter_context(os.fdopen(os.dup(descriptor), "rb"))))

    def _check_room(self) -> None:
        if len(self._found) >= MAX_CHANGES:
            raise Refusal(
                "too_large", f"One run can save {MAX_CHANGES} files. Put them in a ZIP, or run again."
            )


def _guards(mount: Mount, target: str) -> bool:
    return not mount.writable and paths.is_within(target, mount.target)


async def _pieces(source: BinaryIO) -> AsyncIterator[bytes]:
    source.seek(0)
    while piece := await asyncio.to_thread(source.read, CHUNK_BYTES):
        yield piece
