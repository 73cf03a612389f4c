"""The real `plait` command, with what fault tests need attached from outside the product.

PLAIT_TEST_FAULTS names a folder. A file in it that is named after a crash point arms that point: the process
that reaches it takes the file, then kills itself, kills PostgreSQL or pauses, as the file says.
PLAIT_TEST_SABOTAGE removes a safeguard, to show that tests notice. PLAIT_TEST_OUTSIDE adds tools that act on the
scripted service at that address.
"""

import os
import re
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from plait_sync import crash

SOURCES = [
    Path(__file__).parents[2] / "server/plait",
    Path(__file__).parents[2] / "sync/plait_sync",
    Path(__file__).parents[2] / "search/plait_search",
]


def crash_points():
    texts = (path.read_text() for source in SOURCES for path in source.rglob("*.py"))
    return sorted({name for text in texts for name in re.findall(r'crash\.point\("(.+?)"\)', text)})


def kill_postgres(pid):
    postmaster = psutil.Process(pid)
    for process in [postmaster, *postmaster.children()]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def spring(trap):
    if not trap.exists():
        return
    taken = trap.with_name(f"taken-{os.getpid()}")
    with suppress(FileNotFoundError):
        trap.rename(taken)
        action, _, pid = taken.read_text().partition(" ")
        if action == "postgres":
            kill_postgres(int(pid))
        else:
            os.kill(os.getpid(), {"kill": signal.SIGKILL, "pause": signal.SIGSTOP}[action])


def remove_deduplication():
    from plait import commands
    from plait.chats import chat, drafts

    async def always(*_):
        return True

    async def under_a_new_id(self, id, *rest, append=chat.Chat.append, **options):
        taken = await self.tx.sql.fetchval("SELECT 1 FROM messages WHERE id = $1", id)
        return await append(self, chat.UUID(bytes=os.urandom(16)) if taken else id, *rest, **options)

    commands.is_first = drafts.is_unsent = always
    chat.Chat.append = under_a_new_id


def remove_fence():
    from plait_sync.transaction import Transaction

    Transaction.advance_fence = lambda *_: None


def show_holds(folder):
    """A file stands for each turn that this process runs without the queue, until it has let go of it."""
    from plait.holds import Holds

    def new_job(self, new_job=Holds.new_job):
        Path(folder, f"held.{os.getpid()}.{(job := new_job(self))}").touch()
        return job

    def end(self, job, end=Holds.end):
        end(self, job)
        Path(folder, f"held.{os.getpid()}.{job}").unlink(missing_ok=True)

    Holds.new_job, Holds.end = new_job, end


if __name__ == "__main__":
    if folder := os.environ.get("PLAIT_TEST_FAULTS"):
        crash.attached.update({name: partial(spring, Path(folder, name)) for name in crash_points()})
        if "serve" in sys.argv:
            show_holds(folder)
    if sabotage := os.environ.get("PLAIT_TEST_SABOTAGE"):
        {"deduplication": remove_deduplication, "fence": remove_fence}[sabotage]()
    if os.environ.get("PLAIT_TEST_OUTSIDE"):
        import tests.support.outside_tools  # noqa: F401

    from plait.cli import main

    main(sys.argv[1:], "plait")
