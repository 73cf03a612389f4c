"""Has the scripted model run a script, and holds one still while a test acts."""

from textwrap import dedent
from uuid import uuid4

import psutil

from tests.support.scripted_model import ToolCall
from tests.support.transcript import cards

HOLD = """
import os, time
print("holding")
while not os.path.exists(".scratch/go"):
    time.sleep(0.01)
os.remove(".scratch/go")
"""


async def start(account, chat, code, files=None, **arguments):
    """Sends a message with `files` attached. Returns their ids by name."""
    model = account.workspace.model
    model.reply(ToolCall("run_python", {"code": dedent(code), **arguments}))
    model.reply("Done.")
    attachments = [await account.attachment(name, data) for name, data in (files or {}).items()]
    await account.say(chat, "Run it", attachments=attachments)
    return {attachment["name"]: attachment["file_id"] for attachment in attachments}


async def finish(account, chat):
    """The script's card."""
    return [card for message in await account.settled(chat) for card in cards(message)][-1]


async def run(account, chat, code, files=None, **arguments):
    await start(account, chat, code, files, **arguments)
    return await finish(account, chat)


async def holding(account, chat, times=1):
    """Waits for the output of `HOLD` to reach the card of a script that is still running."""
    return await account.last(
        chat,
        lambda answer: any(
            card["status"] == "running" and card["text"].count("holding") >= times for card in cards(answer)
        ),
    )


def release(workspace):
    (scratch,) = workspace.data.glob("sandbox/*/mount*/.scratch")
    (scratch / "go").touch()


def script_processes(workspace):
    server = psutil.Process(workspace.server.pid)
    engines = [child for child in server.children() if "script.py" in " ".join(child.cmdline())]
    return [process for engine in engines for process in [engine, *engine.children(recursive=True)]]


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


async def by_name(account):
    """The ids of the project's files and folders, by the last part of their paths."""
    return {entry["path"].rpartition("/")[2]: id for id, entry in (await account.files()).items()}


async def attach_folder(account, chat, path, access):
    folder = (await by_name(account)).get(path.rpartition("/")[2])
    if folder is None:
        folder = str(uuid4())
        await account.command(
            "file.create", file_id=folder, project_id=account.project, path=path, kind="folder"
        )
    await account.command("chat.attach_folder", chat_id=chat, folder_id=folder, access=access)
