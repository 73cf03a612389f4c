import os

import pytest

from tests.sandbox.scripts import HOLD, finish, have_ended, holding, release, script_processes, start
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("namespaces")

APPEND = "open('log.txt', 'a').write(' once')\n"


async def test_stop_ends_a_script_and_its_children_and_keeps_nothing(workspace, owner, chat):
    code = f"{APPEND}import os, time\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(999)\n{HOLD}"
    files = await start(owner, chat, code, {"log.txt": b"ran"})
    await holding(owner, chat)
    processes = script_processes(workspace)
    assert len(processes) >= 4
    await owner.command("turn.stop", chat_id=chat)

    assert (await finish(owner, chat))["status"] == "cancelled"
    await until(lambda: have_ended(processes))
    await until(
        lambda: (
            not any(folders or files for _, folders, files in list(os.walk(workspace.data / "sandbox"))[1:])
        )
    )
    assert await owner.file_text(files["log.txt"]) == "ran"


async def test_a_script_dies_with_the_server_and_its_change_is_applied_once(own_workspace):
    owner = await own_workspace.account()
    chat = await owner.new_chat()
    files = await start(owner, chat, APPEND + HOLD, {"log.txt": b"ran"})
    await holding(owner, chat)
    processes = script_processes(own_workspace)
    assert processes
    await own_workspace.kill()
    await until(lambda: have_ended(processes))

    # The second attempt finishes, and dies before its changes commit. The third dies just after they do.
    for attempt, point in enumerate(["tool.after_effect", "tool.after_result"], 2):
        await own_workspace.start()
        await holding(owner, chat, attempt)
        assert await owner.file_text(files["log.txt"]) == "ran"
        own_workspace.arm(point)
        release(own_workspace)
        await own_workspace.exited()

    await own_workspace.start()
    assert (await finish(owner, chat))["status"] == "done"
    assert await owner.file_text(files["log.txt"]) == "ran once"
