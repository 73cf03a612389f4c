import json
import stat
import subprocess
import sys

from tests.terminal.screen import Terminal


async def test_login_keeps_a_private_token_for_that_server_alone(plait, workspace, owner, project, tmp_path):
    plait.env |= {"PLAIT_URL": None, "PLAIT_TOKEN": None}
    result = await plait.run("login", workspace.url, "--name", owner.name, input=b"wrong\n")
    assert result.code == 1 and "password is wrong" in result.err
    assert not list(tmp_path.rglob("login.json"))

    terminal = await Terminal.start(plait, workspace, "login", f"{workspace.url}/", umask=0)
    await terminal.shows("Name at")
    terminal.enter(owner.name)
    await terminal.shows("Password:")
    terminal.enter(owner.password)
    await terminal.shows(f"as {owner.name}")
    (file,) = tmp_path.rglob("login.json")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert owner.password not in terminal.text + file.read_text()
    assert json.loads(file.read_text())["token"] not in terminal.text
    assert len(await owner.call("GET", "/api/devices")) == len(await owner.call("GET", "/api/tokens")) == 1

    again = await plait.run("login", "--name", owner.name, input=owner.password.encode())
    assert again.code == 0 and len(await owner.call("GET", "/api/tokens")) == 1

    assert f"{project}  owner   Shared" in (await plait.run("projects")).out
    result = await plait.run("projects", "--url", workspace.outside.url)
    assert result.code == 1 and "not signed in" in result.err

    assert (await plait.run("logout")).code == 0
    assert not file.exists() and await owner.call("GET", "/api/tokens") == []

    assert (await plait.run("login", workspace.url, "--with-token", input=owner.token.encode())).code == 0
    assert json.loads(file.read_text())["token"] == owner.token


def test_the_clients_import_none_of_the_server():
    modules = "plait.cli, plait.mirror.mirror, plait.terminal.piped, plait.terminal.finding"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "plait_sync.client" in loaded.split()
    assert {"structlog", "uvloop"}.isdisjoint(loaded.split())
    assert {"plait.node", "litestar", "asyncpg", "aiohttp", "obstore", "httpx2"}.isdisjoint(loaded.split())
