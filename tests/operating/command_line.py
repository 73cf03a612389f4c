"""The installed `plait` command, with no environment but what a test gives it."""

import asyncio
import subprocess
import sys
from functools import partial
from pathlib import Path

PLAIT = Path(sys.executable).with_name("plait")


async def plait(*arguments, typed="", **env):
    env = {name: value for name, value in {"PLAIT_LOCAL_MODEL": "false", **env}.items() if value is not None}
    run = partial(
        subprocess.run,
        [PLAIT, *arguments],
        capture_output=True,
        text=True,
        input=typed,
        env=env,
        start_new_session=True,
    )
    return await asyncio.to_thread(run)


def assert_done(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_refused(result, advice):
    assert result.returncode == 1, result.stdout + result.stderr
    assert advice in result.stderr
    assert "Traceback" not in result.stderr
