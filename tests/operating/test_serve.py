import asyncio
import socket

import psutil
import pytest

from plait.agent.claim import DATABASE_AWAY
from plait.embedded.postgres import Postgres
from plait_sync.database import open_pool
from tests.operating.command_line import assert_done, assert_refused, plait
from tests.support.account import Account
from tests.support.transcript import said
from tests.support.workspace import Workspace
from tests.sync.inside import InnerNode


async def added(workspace, name):
    token = (await plait("user", "add", name, "--data", workspace.data)).stdout.splitlines()[-1]
    return Account(workspace, id=None, name=name, password=None, token=token, project=None)


async def test_after_kill_9_the_same_command_finds_everything(own_workspace):
    owner = await added(own_workspace, "owner")
    project = await owner.new_project()
    chat, file = await owner.new_chat(project), await owner.new_file(text="Kept 😀", project=project)
    await owner.ask(chat, "Remember")
    await own_workspace.kill()
    await own_workspace.start()
    assert said(await owner.messages(chat)) == ["Remember", "You said: Remember"]
    assert await owner.file_text(file) == "Kept 😀"


async def test_sigterm_ends_the_server_and_its_children_and_accounts_can_be_added_without_it(own_workspace):
    children = psutil.Process(own_workspace.server.pid).children(recursive=True)
    assert children
    assert await own_workspace.stop() == 0
    assert not psutil.wait_procs(children, timeout=10)[1]
    owner = await added(own_workspace, "owner")
    typed = "a long password\n" * 2
    assert (
        await plait("user", "password", "OWNER", "--data", own_workspace.data, typed=typed)
    ).returncode == 0
    owner.token = assert_done(await plait("user", "token", "owner", "--data", own_workspace.data)).strip()
    await own_workspace.start()
    assert len(await owner.call("GET", "/api/tokens")) == 2
    session = await owner.call("POST", "/api/session", {"name": "owner", "password": "a long password"})
    assert session["admin"]


async def test_a_name_cannot_be_taken_twice(workspace, owner):
    assert_refused(await plait("user", "add", owner.name.upper(), "--data", workspace.data), "already named")


async def test_a_port_in_use_says_what_to_do(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = await plait("serve", "--data", tmp_path, "--port", str(taken.getsockname()[1]))
    assert_refused(result, "choose another with --port")


async def test_a_second_server_on_one_folder_says_what_to_do_and_harms_nothing(workspace, owner, chat):
    assert_refused(
        await plait("serve", "--data", workspace.data, "--port", "0"), "Another Plait server is using"
    )
    assert (await owner.ask(chat, "Still here?"))["status"] == "done"


@pytest.mark.parametrize(
    ("env", "advice"),
    [
        ({"PLAIT_MODEL_URL": "localhost:11434"}, "PLAIT_MODEL_URL"),
        ({"PLAIT_MODEL_URL": "http://127.0.0.1:1/v1"}, "set PLAIT_MODEL to"),
        ({"PLAIT_MAX_STEPS": "many"}, "PLAIT_MAX_STEPS"),
        ({"PLAIT_DATABASE_URL": "mysql://nowhere"}, "Check PLAIT_DATABASE_URL"),
        ({"PLAIT_VALKEY_URL": "valkey://127.0.0.1:port"}, "PLAIT_VALKEY_URL is malformed"),
    ],
)
async def test_a_wrong_setting_is_named(tmp_path, env, advice):
    assert_refused(await plait("serve", "--data", tmp_path, "--port", "0", **env), advice)


async def test_data_from_a_newer_version_is_refused(own_workspace):
    await own_workspace.sql("INSERT INTO migrations VALUES ('plait/999_future.sql')")
    assert_refused(await plait("user", "add", "owner", "--data", own_workspace.data), "newer version")


async def test_a_worker_can_run_apart_and_answers_what_was_sent_before_it_started():
    async with Workspace.running("--no-worker") as workspace:
        owner = await workspace.account()
        chat = await owner.new_chat()
        await owner.say(chat, "One")
        await owner.say(chat, "Two")
        worker = await workspace.start_worker()
        assert said(await owner.settled(chat)) == ["One", "Two", "You said: One\n\nTwo"]
        assert await workspace.stop(worker) == 0


async def test_a_worker_on_the_same_machine_needs_only_the_database_to_find_the_key_and_the_files(tmp_path):
    async with Workspace.running("--no-worker") as workspace:
        owner = await workspace.account()
        chat, _ = await owner.new_chat(), await owner.upload_file("latin.txt", b"caf\xe9")
        outside = {"PLAIT_DATABASE_URL": workspace.postgres.url}
        await owner.say(chat, "Hello")
        workspace.launch("worker", "--data", tmp_path / "elsewhere", **outside)
        assert said(await owner.settled(chat)) == ["Hello", "You said: Hello"]
        report = assert_done(await plait("backup", tmp_path, "--data", tmp_path / "elsewhere", **outside))
        assert "and 1 blobs" in report and str(workspace.data / "secret.key") in report


async def test_a_database_whose_socket_has_gone_counts_as_away_and_not_as_a_turns_fault(tmp_path):
    with pytest.raises(DATABASE_AWAY):
        await open_pool(Postgres(tmp_path).url)


async def test_a_drain_passes_over_a_socket_that_was_already_turned_away(workspace):
    node = await InnerNode.start(workspace)
    reader, writer = await asyncio.open_connection(*node.url.split("/")[2].split(":"))
    writer.write(b"GET /nowhere HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"404" in await reader.readline()
    await node.door.drain(0)
    assert b"503" not in await reader.read()
    writer.close()
