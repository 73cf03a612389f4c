"""Metrics, health, the log and the doctor."""

import json
import os
import re
import signal
import socket
import subprocess
import sys

import asyncpg
import psutil
from prometheus_client.parser import text_string_to_metric_families

from plait.config import Config
from tests.operating.command_line import assert_done, assert_refused, plait
from tests.support.account import Refused
from tests.support.waiting import until
from tests.support.workspace import ROOT, Workspace, reserve_port

PRIVATE = "a private sentence"


async def scrape(workspace, port):
    async with workspace.http.get(f"http://127.0.0.1:{port}/metrics") as response:
        text = await response.text()
    families = text_string_to_metric_families(text)
    return text, {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }


async def status(workspace, path):
    return (await workspace.http.get(workspace.url + path)).status


async def test_metrics_are_off_until_asked_for(workspace):
    assert "plait_" not in await (await workspace.http.get(f"{workspace.url}/metrics")).text()
    sockets = psutil.Process(workspace.server.pid).net_connections()
    assert {each.laddr.port for each in sockets if each.status == "LISTEN"} == {workspace.port}


async def test_metrics_health_and_the_log_follow_the_server_and_hold_nobodys_text():
    with reserve_port() as holder:
        port = holder.getsockname()[1]
        settings = {"PLAIT_METRICS_PORT": str(port), "PLAIT_LOG_FORMAT": "json", "PLAIT_LOG_ERROR_TEXT": None}
        async with Workspace.running(**settings) as workspace:
            owner = await workspace.account()
            chat, file, device = await owner.new_chat(), await owner.new_file(), await owner.connect()
            await owner.ask(chat, PRIVATE)
            (await device.open(f"file:{file}")).text.append(PRIVATE)
            await device.settled()
            await owner.file_text(file)
            await workspace.http.request("MADEUP", f"{workspace.url}/api/{file}")
            await workspace.sql(
                """CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN RAISE EXCEPTION 'cannot store %', NEW.path; END $$"""
            )
            await workspace.sql(
                "CREATE TRIGGER fail BEFORE INSERT ON files FOR EACH ROW EXECUTE FUNCTION fail()"
            )
            try:
                await owner.new_file(PRIVATE)
            except Refused as refused:
                assert refused.status == 500

            text, values = await scrape(workspace, port)
            assert values["plait_sockets",] == values["plait_database_up",] == values["plait_bus_up",] == 1
            assert values["plait_command_seconds_count", "done", "message.send"] == 1
            assert values["plait_command_seconds_count", "failed", "file.create"] == 1
            assert values["plait_http_request_seconds_count", "GET", "/api/files/{id}/content", "200"] == 1
            assert values["plait_log_lines_total", "error"] == 1
            assert values["plait_committed_updates_total",] >= values["plait_delivered_updates_total",] == 1
            assert values["plait_commit_seconds_bucket", "+Inf"] == values["plait_commit_seconds_count",] > 0
            assert values["process_resident_memory_bytes",] > 0
            assert not re.search(f"{file}|{chat}|MADEUP", text)
            documented = (ROOT / "docs/operating.md").read_text()
            assert [
                name for name in re.findall(r"# TYPE plait_(\w+)", text) if f"`{name}`" not in documented
            ] == []
            assert_refused(
                await plait("worker", "--data", workspace.data, PLAIT_METRICS_PORT=str(port)),
                "its own PLAIT_METRICS_PORT",
            )

            events = [
                json.loads(line)
                for line in workspace.log.splitlines()
                if not line.startswith("Plait is running")
            ]
            [fault] = [event for event in events if event["level"] == "error"]
            assert (fault["route"], "RaiseError [P0001]" in fault["exception"]) == ("/api/commands", True)
            assert "in create_file" in fault["exception"]
            assert PRIVATE not in workspace.log

            # PostgreSQL takes no new connection, and waits for this last one before it stops and is restarted.
            last = await asyncpg.connect(workspace.postgres.url)
            os.kill(workspace.postgres_pid, signal.SIGTERM)

            async def is_cut_off():
                await last.execute(
                    """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE datname = 'postgres' AND pid <> pg_backend_pid()"""
                )
                return await status(workspace, "/healthz") == 503

            await until(is_cut_off)
            assert await status(workspace, "/livez") == 200
            assert (await scrape(workspace, port))[1]["plait_database_up",] == 0
            await last.close()

            async def is_ready():
                return await status(workspace, "/healthz") == 200

            await until(is_ready)


def graded(output):
    return {tuple(line.split()[:2]) for line in output.splitlines()}


async def test_the_doctor_passes_a_sound_site_and_names_every_fault_of_another(own_workspace):
    # Other tests damage the shared site on purpose.
    workspace = own_workspace
    await (await workspace.account()).upload_file("a.bin", b"\0")
    env = {name: value for name, value in workspace.env.items() if "_TEST_" not in name} | {
        "PLAIT_SANDBOX": "monty"
    }
    sound = graded(assert_done(await plait("doctor", "--blobs", "--data", workspace.data, **env)))
    assert sound >= {("ok", topic) for topic in ("database", "key", "blobs", "models")} | {
        ("warning", "backup")
    }

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        wrong = {
            "PLAIT_SECRET_KEY": "another",
            "PLAIT_BLOB_URL": (workspace.folder / "other").as_uri(),
            "PLAIT_VALKEY_URL": f"valkey://:hidden@127.0.0.1:{closed.getsockname()[1]}",
            "PLAIT_MODEL_KEY": "wrong",
            "PLAIT_TRASH_DAY": "7",
        }
        result = await plait("doctor", "--data", workspace.data, **env | wrong)
    assert result.returncode == 1
    assert graded(result.stdout) >= {
        ("fault", "key"),
        ("fault", "blobs"),
        ("fault", "bus"),
        ("warning", "models"),
    }
    assert "Did you mean PLAIT_TRASH_DAYS?" in result.stdout
    assert "hidden" not in result.stdout + result.stderr


def test_the_configuration_reference_has_a_row_for_every_setting_and_no_other():
    rows = re.findall(r"^\| (`[A-Z_]+`.*?) \|", (ROOT / "docs/configuration.md").read_text(), re.MULTILINE)
    listed = set(re.findall(r"PLAIT_\w+", " ".join(rows)))
    sources = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py"))
    read_elsewhere = set(re.findall(r'(?:envvar=|environ.get\()"(PLAIT_\w+)"', sources))
    assert listed == {*Config.__struct_encode_fields__, *read_elsewhere}


def test_a_librarys_warning_is_logged_without_its_words():
    program = f"""import logging, warnings
from plait.config import Config
from plait.operating import logs
logs.configure(Config())
logging.getLogger("library").warning("Redirected to " + {PRIVATE!r})
logging.getLogger("library").warning("Dropped %s", {PRIVATE!r})
warnings.warn({PRIVATE!r})"""
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stderr
    assert (len(log.splitlines()), PRIVATE in log) == (3, False)
    assert "library reported a problem" in log and "<string>:5" in log
