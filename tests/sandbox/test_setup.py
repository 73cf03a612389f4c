"""Choosing the engine, and installing the libraries from a scripted package index."""

import asyncio
import io
import os
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from plait.sandbox.cache import REQUIREMENTS, Cache, imports_libraries
from tests.sandbox.scripts import finish, have_ended, holding, run, script_processes, start
from tests.support.waiting import until
from tests.support.workspace import Workspace


class Index:
    """Serves each pinned library as a wheel with one small module."""

    def __init__(self):
        self.failing, self.asked, self.open = False, asyncio.Event(), asyncio.Event()
        self.open.set()
        self.pins = [
            line.split()[0].split("==") for line in REQUIREMENTS.read_text().splitlines() if "==" in line
        ]

    async def page(self, request):
        self.asked.set()
        await self.open.wait()
        if self.failing:
            raise web.HTTPNotFound
        name = request.match_info["name"]
        files = [
            f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
            for pin, version in self.pins
            if pin == name
        ]
        return web.Response(
            text="".join(f'<a href="/files/{file}">{file}</a>' for file in files), content_type="text/html"
        )

    async def wheel(self, request):
        name, version, *_ = request.match_info["file"].split("-")
        data, about = io.BytesIO(), f"{name}-{version}.dist-info"
        with zipfile.ZipFile(data, "w") as wheel:
            wheel.writestr(f"{name}.py", "source = 'scripted'")
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
        return web.Response(body=data.getvalue())


@pytest.fixture
async def index(monkeypatch):
    index, app = Index(), web.Application()
    app.add_routes([web.get("/simple/{name}/", index.page), web.get("/files/{file}", index.wheel)])
    async with TestServer(app) as server:
        monkeypatch.setenv("UV_DEFAULT_INDEX", str(server.make_url("/simple")))
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        yield index
        index.open.set()


async def test_libraries_install_at_first_use_and_hold_up_only_scripts_that_need_them(
    namespaces, cache, index, tmp_path
):
    path = f"{Path(cache.find_bubblewrap()).parent}:{os.environ['PATH']}"
    async with Workspace.running(
        XDG_CACHE_HOME=str(tmp_path), PATH=path, PLAIT_SANDBOX_RUNS="1"
    ) as workspace:
        owner = await workspace.account()
        chat, code = await owner.new_chat(), "import pandas; print(pandas.source)"
        index.failing = True
        card = await run(owner, chat, code)
        assert card["status"] == "failed"
        assert "name a PyPI mirror in UV_DEFAULT_INDEX" in card["result"]

        index.failing = False
        index.open.clear()
        index.asked.clear()
        workspace.model.reset()
        await start(owner, chat, code)
        await index.asked.wait()
        await owner.last(chat, lambda answer: "Installing" in answer["parts"][0]["text"])
        workspace.model.reset()
        assert (await run(owner, await owner.new_chat(), "print('sales.docx')"))["text"] == "sales.docx\n"

        index.open.set()
        card = await finish(owner, chat)
        assert "Installed" in card["text"]
        assert card["result"].endswith("Output:\nscripted\n")


async def test_an_installation_that_was_cut_short_is_redone_once_for_all_who_wait(index, tmp_path):
    cache, said = Cache(tmp_path), []
    index.open.clear()
    cut = asyncio.create_task(cache.install_libraries(print))
    await index.asked.wait()
    cut.cancel()
    with suppress(asyncio.CancelledError):
        await cut
    (cache.libraries / "half.py").touch()
    assert cache.find_libraries() is None

    both = asyncio.gather(cache.install_libraries(said.append), cache.install_libraries(said.append))
    await until(lambda: any("Waiting" in line for line in said))
    index.open.set()
    await both
    assert sum("Installing" in line for line in said) == 1
    assert (cache.find_libraries() / "pandas.py").exists()
    assert not (cache.find_libraries() / "half.py").exists()


@pytest.mark.parametrize(
    ("code", "needs"),
    [
        ("import os, pandas as pd", True),
        ("from docx.shared import Pt", True),
        ("importlib.import_module('pptx')", True),
        ("import glob; print(glob.glob('*.docx'))", False),
        ("import csv  # no pandas", False),
    ],
)
def test_which_scripts_wait_for_the_libraries(code, needs):
    assert imports_libraries(code) == needs


async def test_where_bubblewrap_fails_scripts_run_in_monty_and_the_model_is_told(tmp_path):
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    async with Workspace.running(PATH=f"{tmp_path}:{os.environ['PATH']}") as workspace:
        owner = await workspace.account()
        chat = await owner.new_chat()
        code = """
            import csv
            total = sum(int(row["n"]) for row in csv.DictReader(open("a.csv").read().splitlines()))
            with open("a.csv", "a") as file:
                file.write(f"{total}\\n")
            with open("chart.svg", "w") as file:
                file.write("<svg/>")
        """
        files = await start(owner, chat, code, {"a.csv": b"n\n1\n2\n"})
        card = await finish(owner, chat)
        assert await owner.file_text(files["a.csv"]) == "n\n1\n2\n3\n"
        assert "Not checked" in card["result"]

        card = await run(owner, chat, "import pandas")
        assert card["status"] == "failed"
        assert "There are no libraries" in card["result"]

        await start(owner, chat, "print('holding')\nwhile True: pass")
        await holding(owner, chat)
        processes = script_processes(workspace)
        assert len(processes) >= 2
        await workspace.kill()
        await until(lambda: have_ended(processes))
