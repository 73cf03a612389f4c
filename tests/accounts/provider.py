"""Runs the npm package oidc-provider, a certified implementation of OpenID Connect."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

SECRET = "the-client-secret-of-the-tests"


@asynccontextmanager
async def running_provider(workspace):
    """Yields the settings that make Plait its client."""
    script = Path(__file__).with_suffix(".mjs")
    process = await asyncio.create_subprocess_exec(
        "node", script, SECRET, f"{workspace.url}/oidc/callback", stdout=asyncio.subprocess.PIPE
    )
    try:
        while b"Listening" not in (line := await process.stdout.readline()):
            assert line, "The provider did not start."
        yield {
            "label": "Company",
            "issuer": line.split()[-1].decode(),
            "client_id": "plait",
            "secret": SECRET,
        }
    finally:
        process.kill()
        await process.wait()
