"""WebKit, the engine of every browser on an iPhone, through WebKitWebDriver on a display of its own."""

import asyncio
import os
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp

from tests.phone.handset import Handset
from tests.support.waiting import until
from tests.support.workspace import reserve_port

KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "Control": "\ue009", "Shift": "\ue008", "End": "\ue010"}
# With GTK's usual paddings, the toolbar keeps the window wider than a phone.
NARROW_TOOLBAR = "* { min-width: 0; padding: 0; margin: 0; }"
NOTE_ERRORS = """
window.errors = []
addEventListener('error', ({ message }) => errors.push(message))
addEventListener('unhandledrejection', ({ reason }) => errors.push(`${reason}`))
console.error = (...parts) => errors.push(parts.join(' '))
"""


class CannotStart(Exception):
    pass


class Driver:
    @classmethod
    @asynccontextmanager
    async def running(cls, home):
        (home / "gtk-3.0").mkdir()
        (home / "gtk-3.0/gtk.css").write_text(NARROW_TOOLBAR)
        async with AsyncExitStack() as stack:
            self, log = cls(), stack.enter_context((home / "log").open("w"))

            def launch(*command, **options):
                process = subprocess.Popen(command, stderr=log, **options)
                # The browser ends with its display.
                stack.callback(process.wait)
                stack.callback(process.terminate)
                return process

            screen = ("-screen", "0", "1440x1000x24", "-nolisten", "tcp", "-noreset")
            xvfb = launch("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
            display = await asyncio.to_thread(stack.enter_context(xvfb.stdout).readline)
            if not display:
                raise CannotStart((home / "log").read_text())
            env = {
                "PATH": os.environ["PATH"],
                "DISPLAY": f":{int(display)}",
                "HOME": str(home),
                "XDG_CONFIG_HOME": str(home),
                "LANG": "C.UTF-8",
                "NO_AT_BRIDGE": "1",
                "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
            }
            port = stack.enter_context(reserve_port()).getsockname()[1]
            driver = launch("WebKitWebDriver", f"--port={port}", env=env, stdout=log)
            self.http = await stack.enter_async_context(aiohttp.ClientSession(f"http://127.0.0.1:{port}"))
            self.session = ""

            async def listens():
                assert driver.poll() is None, "WebKitWebDriver has ended"
                with suppress(aiohttp.ClientConnectionError):
                    return await self.call("GET", "/status")

            try:
                await until(listens)
                async with asyncio.timeout(90):
                    started = await self.call("POST", "/session", capabilities={})
            except (AssertionError, TimeoutError, aiohttp.ClientError) as error:
                raise CannotStart(f"{error}\n{(home / 'log').read_text()}") from error
            self.session = f"/session/{started['sessionId']}"
            await self.call("POST", "/timeouts", script=120_000)
            yield self

    async def call(self, method, path, **body):
        async with self.http.request(
            method, self.session + path, json=body if method == "POST" else None
        ) as response:
            value = (await response.json())["value"]
        assert response.ok, value
        return value


class WebKit(Handset):
    """A window of a phone's size. This port of WebKit has a mouse and no touch screen, and browses privately."""

    touch = False

    def __init__(self, driver, url):
        self.call, self.url, self.errors = driver.call, url, []

    async def sign_in(self, account):
        await self.call("POST", "/url", url=f"{self.url}/icon.svg")
        await self.call("POST", "/cookie", cookie={"name": "plait_session", "value": account.token})

    async def open(self, path):
        await self.leave()
        await self.call("POST", "/url", url=self.url + path)
        await self.call("POST", "/execute/sync", script=NOTE_ERRORS, args=[])

    async def leave(self):
        self.errors += await self.run("() => window.errors ?? []")
        await self.call("POST", "/url", url="about:blank")

    @asynccontextmanager
    async def another_tab(self):
        """In a window of its own: a second tab of this browser draws no frames."""
        first = await self.call("GET", "/window")
        await self.call(
            "POST", "/window", handle=(await self.call("POST", "/window/new", type="window"))["handle"]
        )
        try:
            yield
        finally:
            await self.call("DELETE", "/window")
            await self.call("POST", "/window", handle=first)

    async def run(self, function, argument=None):
        return await self.call(
            "POST", "/execute/sync", script=f"return ({function})(arguments[0])", args=[argument]
        )

    async def resize(self, width, height):
        window = await self.call("GET", "/window/rect")
        toolbar = window["height"] - await self.run("() => innerHeight")
        await self.call("POST", "/window/rect", width=width, height=height + toolbar)
        await self.until("(width) => innerWidth === width", width)

    async def tap_at(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": type, "button": 0} for type in ("pointerDown", "pointerUp")]
        await self.call("POST", "/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    async def type(self, text):
        await self._keys([(type, key) for key in text for type in ("keyDown", "keyUp")])

    async def press(self, chord):
        keys = [KEYS.get(key, key) for key in chord.split("+")]
        await self._keys([("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)])

    async def _keys(self, strokes):
        steps = [{"type": type, "value": key} for type, key in strokes]
        await self.call("POST", "/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])
