"""The local folder. Every path is walked name by name from its open root, so no link is ever followed."""

import errno
import fcntl
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from plait.files.sniffing import MAX_TEXT_BYTES
from plait.mirror import names, renaming
from plait.mirror.ignoring import RULES, WITHHELD, Ignoring
from plait.mirror.renaming import Place
from plait_sync.problems import Refusal

_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW

Signature = tuple[int, int, int, int]


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode)


class Reading(NamedTuple):
    digest: bytes
    data: bytes
    """Empty for a file that is too large to be a text."""
    status: os.stat_result


class Scan(NamedTuple):
    found: dict[str, os.stat_result]
    blocked: dict[str, str]
    """What is there but cannot be mirrored, and why. Nothing at or below these paths counts as deleted."""
    hollow: set[str]
    """Folders that hold ignored files and nothing else."""
    ignoring: Ignoring
    ignored: set[str]
    """What is there and was passed over for `ignoring`."""


def _names_in(descriptor: int) -> list[str]:
    return [entry.name for entry in os.scandir(descriptor)]


def open_file(place: Place) -> BinaryIO:
    # Without O_NONBLOCK, a named pipe would wait for a writer.
    descriptor = os.open(place.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place.folder)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise IsADirectoryError(errno.EISDIR, "It is not an ordinary file")
    return os.fdopen(descriptor, "rb")


def read(place: Place) -> Reading:
    with open_file(place) as file:
        data = file.read(min(os.fstat(file.fileno()).st_size, MAX_TEXT_BYTES) + 1)
        digest = hashlib.sha256(data)
        while piece := file.read(2**16):
            digest.update(piece)
            data = data + piece if len(data) <= MAX_TEXT_BYTES else data
        return Reading(digest.digest(), data if len(data) <= MAX_TEXT_BYTES else b"", os.fstat(file.fileno()))


def digest_at(place: Place) -> bytes | None:
    try:
        return read(place).digest
    except (FileNotFoundError, IsADirectoryError):
        return None


class Folder:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        """Takes the folder for this process, until the stack closes."""
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self._root = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, self._root)
        try:
            fcntl.flock(self._root, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(
                "conflict", f"Another `plait mirror` is running in {path}. Stop it first."
            ) from None
        self._own = self._make_own(self._root, names.STATE, stack)
        self.staging = self._make_own(self._own, "staging", stack)
        with suppress(FileExistsError), self._create(Place(self._own, ".gitignore")) as file:
            file.write(b"*\n")
        self._unflushed: set[str] = set()

    @staticmethod
    def _make_own(parent: int, name: str, stack: ExitStack) -> int:
        with suppress(FileExistsError):
            os.mkdir(name, 0o700, dir_fd=parent)
        descriptor = os.open(name, _DIRECTORY, dir_fd=parent)
        stack.callback(os.close, descriptor)
        return descriptor

    @staticmethod
    def _create(place: Place) -> BinaryIO:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        return os.fdopen(os.open(place.name, flags, 0o666, dir_fd=place.folder), "wb")

    def check_presence(self) -> None:
        with suppress(OSError):
            if os.path.samestat((self.path / names.STATE / "staging").stat(), os.fstat(self.staging)):
                return
        raise Refusal(
            "not_found",
            f"{self.path} or its {names.STATE} folder is gone. Nothing was deleted from the project. "
            "Start the mirror again to fetch it.",
        )

    @contextmanager
    def _opened(self, path: str) -> Iterator[int]:
        descriptor = os.dup(self._root)
        try:
            for name in path.split("/") if path else ():
                inner = os.open(name, _DIRECTORY, dir_fd=descriptor)
                os.close(descriptor)
                descriptor = inner
            yield descriptor
        finally:
            os.close(descriptor)

    @contextmanager
    def place(self, path: str, *, to_change: bool = False) -> Iterator[Place]:
        if not names.is_mirrored(path):
            raise PermissionError(errno.EACCES, "The mirror does not touch such a path")
        if to_change:
            self._unflushed.add(names.parent(path))
            if names.fold(names.last(path)) == RULES:
                self._withhold(self.scan().ignored)
        with self._opened(names.parent(path)) as descriptor:
            yield Place(descriptor, names.last(path))

    def status(self, path: str) -> os.stat_result | None:
        with suppress(FileNotFoundError, NotADirectoryError), self.place(path) as place:
            return place.stat()
        return None

    def read(self, path: str) -> Reading:
        with self.place(path) as place:
            return read(place)

    def open(self, path: str) -> BinaryIO:
        with self.place(path) as place:
            return open_file(place)

    def listing(self, path: str) -> list[str]:
        with self._opened(path) as descriptor:
            return _names_in(descriptor)

    def make_folder(self, path: str) -> int:
        with self.place(path, to_change=True) as place:
            with suppress(FileExistsError):
                os.mkdir(place.name, dir_fd=place.folder)
            return place.stat().st_ino

    def remove_if_empty(self, path: str) -> None:
        with suppress(OSError), self.place(path, to_change=True) as place:
            os.rmdir(place.name, dir_fd=place.folder)

    def move(self, source: str, target: str) -> None:
        if (status := self.status(source)) and is_folder(status):
            ignored = self.scan().ignored
            self._withhold(
                ignored | {target + it[len(source) :] for it in ignored if source in names.above(it)}
            )
        with self.place(source, to_change=True) as old, self.place(target, to_change=True) as new:
            renaming.move(old, new)

    def free_copy_of(self, path: str) -> str:
        return next(copy for copy in names.copies(path) if self.status(copy) is None)

    def stage(self, name: str) -> BinaryIO:
        self.unstage(name)
        return self._create(Place(self.staging, name))

    def restage(self, old: str, new: str) -> None:
        os.rename(old, new, src_dir_fd=self.staging, dst_dir_fd=self.staging)

    def staged(self) -> list[str]:
        return _names_in(self.staging)

    def unstage(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=self.staging)

    def flush(self) -> None:
        """Makes renames durable. The state must not tell of one that a power cut could take back."""
        os.fsync(self.staging)
        while self._unflushed:
            with suppress(OSError), self._opened(self._unflushed.pop()) as descriptor:
                os.fsync(descriptor)

    def ignoring(self) -> Ignoring:
        listed = b""
        with suppress(FileNotFoundError), open_file(Place(self._own, WITHHELD)) as file:
            listed = file.read()
        return Ignoring(self._rules_at, set(map(os.fsdecode, listed.splitlines())))

    def _withhold(self, paths: set[str]) -> None:
        """Call it before the project changes what the rules cover: only someone at this computer may let a file out."""
        with self.stage(WITHHELD) as file:
            file.writelines(os.fsencode(f"{path}\n") for path in sorted(paths))
            file.flush()
            os.fsync(file.fileno())
        os.rename(WITHHELD, WITHHELD, src_dir_fd=self.staging, dst_dir_fd=self._own)
        os.fsync(self._own)

    def _rules_at(self, path: str) -> bytes:
        """Rules that are there but cannot be read may name anything."""
        status = None
        with suppress(OSError):
            status = self.status(path)
        try:
            return self.read(path).data if status and stat.S_ISREG(status.st_mode) else b""
        except OSError:
            return b"*"

    def scan(self) -> Scan:
        scan = Scan({}, {}, set(), self.ignoring(), set())
        with self._opened("") as descriptor:
            _walk(descriptor, "", scan)
        return scan


def _walk(descriptor: int, folder: str, scan: Scan) -> None:
    listing, holds_something = _names_in(descriptor), False
    if folder and names.STATE in listing:
        raise OSError(errno.EBUSY, "It is the folder of another mirror")
    for name in listing:
        if names.is_ignored(name):
            continue
        path = names.join(folder, name)
        try:
            status = Place(descriptor, name).stat()
            if scan.ignoring.covers(path, is_folder=is_folder(status)):
                scan.ignored.add(path)
                continue
            if objection := names.objection(name):
                scan.blocked[path] = objection
            elif is_folder(status):
                inner = os.open(name, _DIRECTORY, dir_fd=descriptor)
                try:
                    _walk(inner, path, scan)
                finally:
                    os.close(inner)
                scan.found[path] = status
            elif stat.S_ISREG(status.st_mode):
                scan.found[path] = status
            else:
                scan.blocked[path] = "It is a link or a special file."
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            scan.blocked[path] = f"{error.strerror}."
        holds_something |= path not in scan.hollow
    if listing and not holds_something:
        scan.hollow.add(folder)
