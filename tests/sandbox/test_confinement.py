"""Each engine, run directly. What a script reaches for is a listener or a file that the test set up."""

import asyncio
import socket
from pathlib import Path
from textwrap import dedent

import pytest

from plait.sandbox import slots
from plait.sandbox.job import MB, Limits, Mount
from plait.sandbox.runner import Sandbox
from tests.support.waiting import until

both_engines = pytest.mark.parametrize("engine", ["bubblewrap", "monty"], indirect=True)


@pytest.fixture
def engine(request):
    name = getattr(request, "param", "bubblewrap")
    if name == "bubblewrap":
        request.getfixturevalue("namespaces")
    return name


@pytest.fixture
def run(engine, cache, tmp_path):
    async def run(code, link=None, **limits):
        limits = Limits(**{"seconds": 60, "memory": 256 * MB, "disk": 8 * MB, **limits})
        sandbox = Sandbox(cache, limits, namespaces=engine == "bubblewrap")
        await sandbox.prepare(print)
        async with slots.take(tmp_path / "runs", 1, print) as folder:
            (folder / "work/fixed").mkdir(parents=True)
            (folder / "fixed").mkdir()
            (folder / "fixed/kept.txt").write_text("kept")
            if link:
                (folder / "work/link").symlink_to(link)
            mounts = [
                Mount(str(folder / "work"), "/work", True),
                Mount(str(folder / "fixed"), "/work/fixed", False),
            ]
            for mount in mounts:
                slots.hand_over(Path(mount.source))
            result = await sandbox.run(dedent(code), folder, mounts, "/work", lambda _: None)
        assert not folder.exists()
        return result

    return run


@pytest.fixture
def outside(tmp_path):
    file = tmp_path / "outside.txt"
    file.write_text("private")
    file.chmod(0o666)
    return file


async def test_a_listener_outside_cannot_be_reached(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = await run(f"import socket; socket.create_connection({listener.getsockname()})")
        assert "ConnectionRefusedError" in result.output
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@both_engines
async def test_a_file_outside_cannot_be_read_or_written_by_its_path_or_through_a_link(run, outside):
    names = [str(outside), f"../../..{outside}", "../../../outside.txt", "link"]
    code = f"""
        for name in {names}:
            for mode in "ra":
                try:
                    with open(name, mode) as file:
                        print(file.read() if mode == "r" else file.write("changed"))
                except OSError:
                    print("refused")
    """
    assert await run(code, link=outside) == ("refused\n" * 8, None)
    assert outside.read_text() == "private"


async def test_the_servers_environment_processes_and_packages_are_out_of_sight(run, monkeypatch):
    monkeypatch.setenv("PLAIT_MODEL_KEY", "private")
    code = """
        import importlib.util, os
        print("private" in str(os.environ), os.path.exists("/proc"), os.getpid(), os.getuid() == 0)
        print([name for name in ("pip", "asyncpg") if importlib.util.find_spec(name)])
    """
    assert await run(code) == ("False False 2 False\n[]\n", None)


async def test_only_the_writable_folders_and_tmp_can_be_written(run):
    code = """
        import os
        folders = ["/", "/dev", "/plait", os.path.dirname(os.__file__), "/work/fixed", "/work", "/tmp"]
        print([folder for folder in folders if not os.statvfs(folder).f_flag & os.ST_RDONLY])
    """
    assert await run(code) == ("['/work', '/tmp']\n", None)


@both_engines
async def test_a_read_only_folder_can_be_read_and_not_changed(run):
    result = await run("print(open('fixed/kept.txt').read())\nopen('fixed/kept.txt', 'w')")
    assert result.output.startswith("kept\n")
    assert "Read-only file system" in result.output


@both_engines
@pytest.mark.parametrize(
    ("code", "limits", "reason"),
    [
        ("while True: pass", {"seconds": 0.5}, "time limit of 0.5 s"),
        ("while True: print('x' * 999)", {}, "output limit of 1 MB"),
        ("kept = []\nwhile True: kept.append('x' * 10**7 + str(len(kept)))", {}, "memory limit of 256 MB"),
        ("file = open('big', 'w')\nwhile True: file.write('x' * 10**6)", {}, "disk limit of 8 MB"),
        (
            "import time\nfor n in range(60): open(str(n), 'w').close()\ntime.sleep(99)",
            {"entries": 50},
            "in 50 files",
        ),
    ],
    ids=["loop", "output", "allocation", "large file", "many files"],
)
async def test_a_runaway_script_is_ended_with_the_reason(run, code, limits, reason):
    result = await run(code, **limits)
    assert reason in result.failure
    assert len(result.output) <= MB


@pytest.mark.parametrize(
    ("each", "reason"),
    [
        ("kept = b'x' * 100 * 2**20", "memory limit"),
        ("open(f'/tmp/{n}', 'wb').write(b'x' * 3 * 2**20)", "disk limit"),
    ],
    ids=["memory", "disk"],
)
async def test_limits_hold_for_all_of_a_scripts_processes_together(run, each, reason):
    code = f"""
        import os, time
        for n in range(4):
            if os.fork() == 0:
                {each}
                break
        time.sleep(99)
    """
    assert reason in (await run(code)).failure


async def test_a_script_cannot_start_processes_without_end(run):
    code = """
        import os, time
        for n in range(20):
            if os.fork() == 0:
                time.sleep(99)
            print(n)
    """
    result = await run(code, processes=8)
    assert "limit of 8 processes" in result.failure
    assert result.output.startswith("0\n1\n2\n3\n4\n")


async def test_a_script_that_closes_its_output_is_still_ended(run):
    result = await run("import os, time; os.close(1); os.close(2); time.sleep(999)", seconds=1)
    assert "time limit" in result.failure


async def test_memory_that_the_limit_would_not_see_cannot_be_taken(run):
    assert "Function not implemented" in (await run("import os; os.memfd_create('x')")).output


async def test_threads_and_child_processes_work(run):
    code = """
        import subprocess, sys
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        if __name__ == "__main__":
            for kind in (ProcessPoolExecutor, ThreadPoolExecutor):
                with kind(2) as pool:
                    print(sum(pool.map(abs, [-1, -2])))
            subprocess.run([sys.executable, "-c", "print('child')"])
    """
    assert await run(code, memory=1024 * MB) == ("3\n3\nchild\n", None)


async def test_a_process_left_behind_does_not_hold_the_run_open(run):
    code = "import os, time\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(999)\nprint('end')"
    assert await run(code) == ("end\n", None)


async def test_closed_and_very_deep_folders_are_cleared_away(run):
    code = """
        import os
        os.makedirs("closed/inner")
        for _ in range(1500):
            os.mkdir("d")
            os.chdir("d")
        os.chmod("/work/closed", 0)
    """
    assert (await run(code)).output == ""


async def test_runs_beyond_the_bound_wait_for_a_place(tmp_path):
    said = []

    async def third():
        async with slots.take(tmp_path, 2, said.append) as folder:
            return list(folder.iterdir())

    async with slots.take(tmp_path, 2, said.append):
        async with slots.take(tmp_path, 2, said.append) as second:
            (second / "left").touch()
            waiting = asyncio.create_task(third())
            await until(lambda: said)
            assert not waiting.done()
        assert await waiting == []
    assert said == ["Waiting for other scripts to finish…\n"]
