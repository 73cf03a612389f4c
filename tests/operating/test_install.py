"""Plait as a user gets it: installed from the last commit, away from the checkout, with no Node on the path."""

import asyncio
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.operating.command_line import assert_done
from tests.support.account import Account
from tests.support.transcript import Transcript
from tests.support.waiting import until
from tests.support.workspace import ROOT, Workspace

pytestmark = pytest.mark.soak

GIT_URL = f"git+{ROOT.as_uri()}"
PYTHON = Path(sys.executable).resolve()


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """The system's own tools, and whatever tells installers where their registries are."""
    tools = tmp_path_factory.mktemp("tools")
    for path in [*Path("/bin").iterdir(), *Path("/usr/bin").iterdir()]:
        if path.name not in ("node", "nodejs", "npm", "npx") and not (tools / path.name).is_symlink():
            (tools / path.name).symlink_to(path)
    return {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | {"PATH": str(tools)}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, env):
    """Built from the source distribution, which must therefore be whole too."""
    folder = tmp_path_factory.mktemp("build")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "source"], check=True)
    subprocess.run([find_uv_bin(), "build", "--python", PYTHON], cwd=folder / "source", env=env, check=True)
    return next((folder / "source/dist").glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["uv", "pip"])
async def test_an_installed_plait_does_the_main_job(installer, source, request, env, tmp_path):
    run = partial(subprocess.run, cwd=tmp_path, env=env, capture_output=True, text=True)
    what = request.getfixturevalue("wheel") if source == "wheel" else GIT_URL
    if installer == "uv":
        places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
        assert_done(run([find_uv_bin(), "tool", "install", "--python", PYTHON, what], env=env | places))
    else:
        assert_done(run([PYTHON, "-m", "venv", tmp_path]))
        assert_done(run([tmp_path / "bin/pip", "install", what]))
    plait = tmp_path / "bin/plait"

    class Installed(Workspace):
        def launch(self, *arguments):
            settings = {name: value for name, value in self.env.items() if name.startswith("PLAIT_MODEL")}
            with (self.folder / "log").open("a") as log:
                self.processes.append(
                    subprocess.Popen(
                        [plait, *arguments], cwd=tmp_path, env=env | settings, stdout=log, stderr=log
                    )
                )
            return self.processes[-1]

    async with Installed.running() as workspace:
        page = await (await workspace.http.get(workspace.url)).text()
        script = re.search(r'src="(/assets/[^"]+\.js)"', page)[1]
        assert "javascript" in (await workspace.http.get(workspace.url + script)).content_type

        async def command(*arguments):
            return assert_done(await asyncio.to_thread(run, [plait, *arguments, "--data", workspace.data]))

        token = (await command("user", "add", "owner")).splitlines()[-1]
        owner = Account(workspace, id=None, name="owner", password=None, token=token, project=None)
        project = await owner.new_project()
        chat, file = await owner.new_chat(project), await owner.new_file(text="# Title\n", project=project)
        watching = await Transcript.open(owner, chat)
        await owner.say(chat, "Marmalade")
        await watching.shows(["Marmalade", "You said: Marmalade"])
        (await watching.client.open(f"file:{file}")).text.append("Typed")
        await watching.client.settled()
        assert await owner.file_text(file) == "# Title\nTyped"
        assert (
            await owner.request("GET", f"/api/files/{file}/export?format=pdf")
        ).content_type == "application/pdf"

        async def is_found():
            response = await owner.request("GET", "/api/search?q=marmalade")
            return response.ok and (await response.json())["hits"]

        await until(is_found, 300)
        await command("backup")
        await command("doctor")
        assert await workspace.stop() == 0
        assert "Traceback" not in workspace.log
