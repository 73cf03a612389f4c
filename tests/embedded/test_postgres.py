import asyncio
import os
import signal
import stat
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import asyncpg
import psutil
import pytest

from plait.embedded.errors import SetupError
from plait.embedded.postgres import Postgres
from tests.embedded.waiting import is_gone, until

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

OWNER = """
import pathlib, uvloop, signal, sys
from plait.embedded.postgres import Postgres

async def main():
    signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
    postgres = Postgres(pathlib.Path(sys.argv[1]))
    await postgres.start()
    print(postgres.pid, flush=True)
    await postgres.supervise()

uvloop.run(main())
"""


@asynccontextmanager
async def running(folder):
    postgres = Postgres(folder)
    await postgres.start()
    try:
        yield postgres
    finally:
        await postgres.stop()


@asynccontextmanager
async def owner_process(folder):
    """Another process that runs the cluster, and is killed with -9 at the end of the block."""
    owner = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OWNER, folder, stdout=subprocess.PIPE, start_new_session=True
    )
    try:
        yield owner
    finally:
        owner.kill()
        await owner.wait()


async def query(folder, sql):
    connection = await asyncpg.connect(Postgres(folder).url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


@pytest.fixture(scope="module")
async def folder(tmp_path_factory):
    """A stopped cluster holding one row."""
    folder = tmp_path_factory.mktemp("pg") / "with space"
    async with running(folder):
        await query(folder, "CREATE TABLE kept AS SELECT 'here' AS word")
    return folder


async def test_cluster_is_durable_unicode_aware_and_off_the_network(folder, monkeypatch):
    monkeypatch.setenv("PGPORT", "1")
    async with running(folder) as postgres:
        server = psutil.Process(postgres.pid)
        assert await query(folder, "SELECT word FROM kept") == "here"
        assert await query(folder, "SELECT lower('ЁЖИК')") == "ёжик"
        assert await query(folder, "SELECT to_tsvector('simple', 'ЁЖИК')::text") == "'ёжик':1"
        assert await query(folder, "SHOW fsync") == "on"
        assert await query(folder, "SHOW listen_addresses") == ""
    assert is_gone(server)
    assert postgres.pid is None


async def test_long_odd_path_under_a_closed_parent_works_and_stays_closed(tmp_path):
    tmp_path.chmod(0o700)
    folder = tmp_path / ("данные, 100% & more " * 5) / "postgres"
    async with running(folder):
        assert await query(folder, "SELECT 1") == 1
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


async def test_server_left_by_a_killed_owner_is_replaced(folder):
    async with owner_process(folder) as owner:
        left = psutil.Process(int(await owner.stdout.readline()))
        await query(folder, "CREATE TABLE before_kill AS SELECT 7 AS n")
    async with running(folder):
        assert is_gone(left)
        assert await query(folder, "SELECT n FROM before_kill") == 7


async def test_ctrl_c_reaches_the_owner_and_not_the_server(folder):
    async with owner_process(folder) as owner:
        pid = int(await owner.stdout.readline())
        connection = await asyncpg.connect(Postgres(folder).url)
        os.killpg(owner.pid, signal.SIGINT)
        assert await owner.stdout.readline() == b"interrupted\n"
        assert os.getsid(pid) != os.getsid(owner.pid)
        assert await connection.fetchval("SELECT 1") == 1
        await connection.close()
    async with running(folder):
        pass


async def test_killed_server_restarts_although_a_backend_outlives_it(folder):
    async with running(folder) as postgres:
        supervising = asyncio.create_task(postgres.supervise())
        connection = await asyncpg.connect(postgres.url)
        backend = psutil.Process(connection.get_server_pid())
        backend.suspend()
        os.kill(postgres.pid, signal.SIGKILL)
        await until(lambda: is_gone(backend))
        word = None
        while word is None:
            with suppress(OSError, asyncpg.PostgresError):
                word = await query(folder, "SELECT word FROM kept")
            await asyncio.sleep(0.02)
        assert word == "here"
        connection.terminate()
    assert postgres.pid is None
    assert not supervising.done()
    supervising.cancel()


async def test_program_that_inherited_the_recorded_pid_is_left_alone(folder):
    owner = (folder / "cluster").stat().st_uid
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as bystander:
        (folder / "cluster/postmaster.pid").write_text(f"{bystander.pid}\n{folder}/cluster\n1\n5432\n")
        async with running(folder):
            assert await query(folder, "SELECT word FROM kept") == "here"
        assert bystander.poll() is None


async def test_server_started_by_hand_is_neither_ended_nor_joined(folder, monkeypatch):
    by_hand = Postgres(folder)
    monkeypatch.setattr(by_hand, "_name", lambda: f"by-hand-{os.getpid()}")
    await by_hand.start()
    try:
        with pytest.raises(SetupError, match="Plait did not start"):
            await Postgres(folder).start()
        assert await query(folder, "SELECT word FROM kept") == "here"
    finally:
        await by_hand.stop()


async def test_kill_during_the_first_start_is_recovered(tmp_path):
    async with owner_process(tmp_path):
        await until(lambda: any(tmp_path.glob("*/PG_VERSION")))
    async with running(tmp_path):
        assert await query(tmp_path, "SELECT count(*) FROM pg_database") == 3


async def test_failure_to_start_quotes_the_cause(folder):
    settings = folder / "cluster/postgresql.auto.conf"
    settings.write_text("work_mem = 'plenty'\n")
    try:
        with pytest.raises(SetupError, match=r"(?s)work_mem.*PLAIT_DATABASE_URL"):
            await Postgres(folder).start()
    finally:
        settings.write_text("")


async def test_cluster_of_another_version_is_refused(tmp_path):
    (tmp_path / "cluster").mkdir()
    (tmp_path / "cluster/PG_VERSION").write_text("16\n")
    with pytest.raises(SetupError, match="PostgreSQL 16"):
        await Postgres(tmp_path).start()


async def test_unusable_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="choose another data folder"):
        await Postgres(tmp_path / "file/postgres").start()


@as_root
async def test_under_root_the_socket_is_closed_to_the_servers_own_account(folder):
    async with running(folder) as postgres:
        assert psutil.Process(postgres.pid).uids().effective != 0
        sockets = (await query(folder, "SHOW unix_socket_directories")).strip('"')
        for private in (folder, sockets):
            status = os.lstat(private)
            assert (status.st_uid, stat.S_IMODE(status.st_mode)) == (0, 0o700)


@as_root
async def test_cluster_restored_by_root_starts(folder):
    subprocess.run(["chown", "-R", "0:0", folder], check=True)
    async with running(folder):
        assert await query(folder, "SELECT word FROM kept") == "here"
