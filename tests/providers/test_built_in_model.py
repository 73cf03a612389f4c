import os
import shlex
import sys
import threading

from plait.embedded.model_cache import MODELS
from tests.embedded.scripted_hub import ScriptedHub
from tests.support.account import records
from tests.support.transcript import Transcript
from tests.support.workspace import ROOT, Workspace

# The scripted model, started as llama-server is.
LLAMA_SERVER = """
import asyncio, os, sys
from aiohttp import web
from tests.support import scripted_model

async def health(_):
    return web.Response()

def with_health(make=web.Application, **options):
    app = make(**options)
    app.router.add_get("/health", health)
    return app

async def main():
    web.Application = with_health
    port = int(sys.argv[sys.argv.index("--port") + 1])
    model = await scripted_model.ScriptedModel.start(os.environ["LLAMA_API_KEY"], port)
    model.models = [os.environ["MODEL_NAME"]]
    await asyncio.Event().wait()

asyncio.run(main())
"""


async def test_a_message_sent_while_the_download_fails_is_answered_once_it_succeeds(tmp_path):
    program = tmp_path / "llama-server"
    command = shlex.join(
        ["env", f"PYTHONPATH={ROOT}", f"MODEL_NAME={MODELS[0].name}", sys.executable, "-c", LLAMA_SERVER]
    )
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    with ScriptedHub() as hub:
        hub.repositories[MODELS[0].repository], hub.outage = {MODELS[0].gguf: b"GGUF weights"}, 500
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_ENDPOINT": hub.url}
        env |= {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "PLAIT_MODEL_URL": None,
            "PLAIT_LOCAL_MODEL": None,
        }
        async with Workspace.running(**env) as workspace:
            owner = await workspace.account()
            device = await Transcript.open(owner, chat := await owner.new_chat())
            site = await device.client.open("site")
            await owner.say(chat, "Early")

            def has_failed():
                status = records(site, "local").get("local", {})
                return status.get("stage") == "failed" and "HF_ENDPOINT" in status["message"]

            await device.client.until(has_failed)
            await device.client.until(lambda: device.phase == "loading")
            hub.outage = None
            await device.shows(["Early", "You said: Early"])
            assert "ready" in workspace.log
        hub.shutdown()
