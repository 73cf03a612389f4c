"""Installs and runs the other servers and the load generators. All of them stay on loopback."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import aiohttp

from tests.support.waiting import until
from tests.support.workspace import PASSWORD, ROOT, reserve_port

NODE_FOLDER, OPEN_WEBUI = ROOT / ".tools/peers", ROOT / ".tools/open-webui"
Y_WEBSOCKET = "node_modules/@y/websocket-server/src/server.js"
_OFF = """ANONYMIZED_TELEMETRY ENABLE_VERSION_UPDATE_CHECK ENABLE_OTEL ENABLE_OLLAMA_API ENABLE_COMMUNITY_SHARING
ENABLE_PERSISTENT_CONFIG ENABLE_PIP_INSTALL_FRONTMATTER_REQUIREMENTS ENABLE_TITLE_GENERATION ENABLE_TAGS_GENERATION
ENABLE_FOLLOW_UP_GENERATION ENABLE_AUTOCOMPLETE_GENERATION"""
_ON = "OFFLINE_MODE HF_HUB_OFFLINE DO_NOT_TRACK SCARF_NO_ANALYTICS BYPASS_MODEL_ACCESS_CONTROL"
_TUNED = {"CHAT_RESPONSE_STREAM_DELTA_CHUNK_SIZE": "5", "UVICORN_WS_PER_MESSAGE_DEFLATE": "false"}


@cache
def _node_folder():
    shutil.copytree(Path(__file__).with_name("node"), NODE_FOLDER, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent"], cwd=NODE_FOLDER, check=True)
    return NODE_FOLDER


def _open_webui_program():
    program = OPEN_WEBUI / "bin/open-webui"
    if not program.exists():
        print(f"Installing Open WebUI, about 3 GB, in {OPEN_WEBUI}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", OPEN_WEBUI], check=True)
        for package in ("torch==2.13.0", "open-webui==0.12.4"):
            subprocess.run([OPEN_WEBUI / "bin/pip", "install", "--quiet", package], check=True)
    return program


async def generate(script, **options):
    """Runs a load generator, which fails if a device ends with the wrong text."""
    run = await asyncio.to_thread(
        subprocess.run,
        ["node", script, json.dumps(options)],
        cwd=_node_folder(),
        stdout=subprocess.PIPE,
        check=True,
        timeout=120,
    )
    return json.loads(run.stdout)


@asynccontextmanager
async def _serving(command, folder, env):
    with reserve_port() as holder, tempfile.TemporaryFile("w+") as log:
        port = holder.getsockname()[1]
        env = {"PATH": os.environ["PATH"], "HOST": "127.0.0.1", "PORT": str(port), **env}
        arguments = [str(argument).format(port=port) for argument in command]
        process = subprocess.Popen(arguments, cwd=folder, env=env, stdout=log, stderr=log)

        async def is_listening():
            assert process.poll() is None, (log.seek(0), log.read())[1]
            with suppress(OSError):
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
                return True

        try:
            await until(is_listening, 300)
            yield {"port": port, "pid": process.pid}
        finally:
            process.kill()
            process.wait()


@asynccontextmanager
async def sync_server(protocol, *arguments):
    async with _serving(["node", *arguments], _node_folder(), {}) as server:
        yield {**server, "protocol": protocol}


@asynccontextmanager
async def open_webui(model_url, *, key="unused", tuned=False):
    with tempfile.TemporaryDirectory(prefix="plait-bench-") as folder:
        env = {
            **dict.fromkeys(_OFF.split(), "false"),
            **dict.fromkeys(_ON.split(), "true"),
            **dict.fromkeys(("OPENAI_API_BASE_URL", "RAG_OPENAI_API_BASE_URL"), model_url),
            **dict.fromkeys(("WEBUI_SECRET_KEY", "WEBUI_ADMIN_PASSWORD"), PASSWORD),
            **dict.fromkeys(("DATA_DIR", "HOME"), folder),
            **(_TUNED if tuned else {}),
            "OPENAI_API_KEY": key,
            "WEBUI_ADMIN_EMAIL": "owner@example.com",
            "RAG_EMBEDDING_ENGINE": "openai",
        }
        command = [_open_webui_program(), "serve", "--host", "127.0.0.1", "--port", "{port}"]
        async with _serving(command, folder, env) as server, aiohttp.ClientSession() as http:
            response = await http.post(
                f"http://127.0.0.1:{server['port']}/api/v1/auths/signin",
                json={"email": env["WEBUI_ADMIN_EMAIL"], "password": PASSWORD},
                raise_for_status=True,
            )
            yield {**server, "protocol": "openWebUI", "token": (await response.json())["token"]}
