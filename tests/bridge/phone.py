"""Does what the shell's Swift does, with the same SQLite, so that the shell's scripts run unchanged."""

import asyncio
import base64
import io
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from uuid import UUID

import aiohttp

from plait.config import from_environment
from tests.support.workspace import ROOT

# An app's context has none of what the `jsc` command adds to the language.
BARE_CONTEXT = """{
  const [tell, hear] = [print, readline]
  for (const name of 'atob btoa console gc performance print readline setTimeout'.split(' ')) delete globalThis[name]
  globalThis.host = (name, args) => {
    tell(JSON.stringify([name, args]))
    const { error, result } = JSON.parse(hear())
    if (error) throw new Error(error)
    return result
  }
}"""


def build_bundle(folder):
    """What the app carries: the web app and background.js."""
    subprocess.run(
        ["node", ROOT / "mobile_bridge/shell/build.mjs", from_environment().static, folder], check=True
    )
    return folder


async def pairing_code(account):
    return (await account.call("POST", "/api/pairings"))["link"].partition("#")[2]


class Phone:
    def __init__(self, bundle, folder):
        self.bundle, self.folder, self.secret = bundle, folder, ""

    async def pair(self, account, server=None):
        app = await account.call("POST", "/api/pairings/app", {"code": await pairing_code(account)})
        server = server or account.workspace.url
        self.secret = json.dumps(
            {"server": server, "token": app["token"], "pass": app["media_pass"], "session": app["session"]}
        )
        return self

    def sql(self, database, statements):
        path = self.folder / f"{UUID(database)}.sqlite"
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            results = [db.execute(query, values).fetchall() for query, *values in json.loads(statements)]
            db.execute("COMMIT")
        return json.dumps([[[str(value) for value in row] for row in rows] for rows in results])

    def stored(self, account, query):
        """The first column of each row."""
        return [row[0] for row in json.loads(self.sql(account.id, json.dumps([[query]])))[0]]

    def queue(self, account, entries):
        rows = [
            ["INSERT INTO outbox VALUES (?, ?, ?)", entry["key"], entry.get("doc", ""), json.dumps(entry)]
            for entry in entries
        ]
        self.sql(account.id, json.dumps(rows))

    async def wake(self):
        """Runs the background script in JavaScriptCore, and returns its report."""
        jsc = await asyncio.create_subprocess_exec(
            *(shutil.which("jsc"), "-e", BARE_CONTEXT, self.bundle / "background.js"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            limit=2**26,
        )
        report = None
        async for line in jsc.stdout:
            assert line.startswith(b"["), line + await jsc.stdout.read()
            name, arguments = json.loads(line)
            try:
                answer = {"result": await self._host(name, *arguments)}
            except (sqlite3.Error, aiohttp.ClientError) as error:
                answer = {"error": repr(error)}
            report = json.loads(arguments[0]) if name == "finish" else report
            jsc.stdin.write(json.dumps(answer).encode() + b"\n")
        jsc.stdin.close()
        assert await jsc.wait() == 0
        return report

    async def _host(self, name, *arguments):
        match name:
            case "sql":
                return self.sql(*arguments)
            case "readSecret":
                return self.secret
            case "random":
                return base64.b64encode(os.urandom(int(arguments[0]))).decode()
            case "post":
                return await self.post(*arguments)
        assert name == "finish"
        return ""

    async def post(self, url, token, body):
        headers = {"authorization": f"Bearer {token}"}
        data = io.BytesIO(base64.b64decode(body))
        async with aiohttp.request("POST", url, data=data, headers=headers) as response:
            return f"{response.status} {base64.b64encode(await response.read()).decode()}"
