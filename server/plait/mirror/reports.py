"""What the mirror tells its user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from plait_sync.problems import Refusal


def is_general(refusal: Refusal) -> bool:
    """Whether it is about the server or the sign-in, and not about one file."""
    return refusal.retry or refusal.code == "signed_out"


class Reports:
    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self.problems: set[str] = set()
        """Everything that could not be mirrored. Each is said once."""
        self.is_outdated = False
        """Whether the folder has changed under a step, so that it needs another look."""

    def problem(self, path: str, why: str) -> None:
        if (text := f"{path}: {why}") not in self.problems:
            self.problems.add(text)
            self.say(text)

    @contextmanager
    def about(self, path: str) -> Iterator[None]:
        """One file's trouble holds up no other file."""
        try:
            yield
        except (FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError):
            self.is_outdated = True
        except OSError as error:
            self.problem(path, f"not mirrored. {error.strerror}.")
        except Refusal as refusal:
            if is_general(refusal):
                raise
            self.problem(path, f"not mirrored. {refusal.message}")
