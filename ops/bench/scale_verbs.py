"""Runs each verb of `plait` once on a seeded workspace, which ends up restored from a backup."""

import time

from ops.bench.measuring import timed
from tests.support.command_line import CommandLine
from tests.support.workspace import PASSWORD

_BESIDE_THE_SERVER = {
    "login": ["--name", "{owner}"],
    "logout": [],
    "projects": [],
    "chat": ["--project", "{project}", "--continue", "Hello"],
    "mirror": ["{project}", "{folder}/mirror", "--once"],
    "user add": ["newcomer"],
    "user password": ["newcomer"],
    "user token": ["newcomer"],
    "user admin": ["newcomer"],
    "doctor": ["--blobs"],
    "reindex": [],
    "backup": ["{folder}/backup.zip"],
}
_WITHOUT_IT = {"restore": ["{folder}/backup.zip", "--replace"], "adopt": ["database"]}
TIMED = {f"plait {verb}" for verb in (*_BESIDE_THE_SERVER, *_WITHOUT_IT, "worker", "serve")}


async def run(team):
    workspace, times = team.workspace, {}
    plait = CommandLine(team.owner, workspace.folder)
    plait.env |= {name: value for name, value in workspace.env.items() if value}
    plait.env |= {"PLAIT_DATA": str(workspace.data), "PYTHONDONTWRITEBYTECODE": None}
    words = {"owner": team.owner.name, "project": team.project, "folder": workspace.folder}

    async def each(verbs):
        for verb, arguments in verbs.items():
            typed = f"{PASSWORD}\n".encode() * 2 if verb in ("login", "user password") else b""
            arguments, start = [argument.format(**words) for argument in arguments], time.monotonic()
            # With no terminal of its own, a password is read from the input.
            running = await plait.start(*verb.split(), *arguments, input=typed, start_new_session=True)
            await running.process.wait()
            times[f"plait {verb}"] = time.monotonic() - start
            assert (result := await running.result()).code == 0, result

    await each(_BESIDE_THE_SERVER)
    times["plait worker"] = await timed(workspace.start_worker())
    await workspace.stop(workspace.processes[-1])
    (await workspace.engine()).pool.terminate()
    await workspace.stop()
    await each(_WITHOUT_IT)
    times["plait serve"] = await timed(workspace.start())
    return times
