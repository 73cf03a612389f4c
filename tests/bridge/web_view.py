"""The shell's web view, in Chromium: the bundle on an origin of its own, with a stand-in for the plugin."""

import base64
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

PLUGIN = """{
  const methods = ['sql', 'readSecret', 'writeSecret', 'pushToken', 'share']
  const Shell = Object.fromEntries(methods.map((name) => [name, (options) => callNative(name, options ?? {})]))
  Shell.addListener = (_, listener) => { window.opened = (url) => listener({ url }) }
  window.Capacitor = { Plugins: { Shell }, convertFileSrc: (url) => url.replace('file://', '/_capacitor_file_') }
}"""


@asynccontextmanager
async def serving(bundle):
    """As Capacitor does: a path without an extension is the page, and there are no headers to speak of."""

    async def serve(request):
        path = request.path
        if path.startswith("/_capacitor_file_"):
            return web.FileResponse(path.removeprefix("/_capacitor_file_"))
        return web.FileResponse(bundle / (path[1:] if Path(path).suffix else "index.html"))

    app = web.Application()
    app.router.add_get("/{path:.*}", serve)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://localhost:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


class WebView:
    """`shared` has the name and bytes of what reached the share sheet."""

    def __init__(self, phone, http, push_token=""):
        self.phone, self.shared, self._http, self._push_token = phone, [], http, push_token

    async def attach(self, page):
        await page.expose_function("callNative", self._call)
        await page.add_init_script(PLUGIN)

    async def _call(self, name, options):
        match name:
            case "sql":
                return {"rows": self.phone.sql(options["database"], options["statements"])}
            case "readSecret":
                return {"value": self.phone.secret}
            case "writeSecret":
                self.phone.secret = options["value"]
            case "pushToken":
                return {"token": self._push_token}
            case "share":
                self.shared.append((options["name"], await self._download(options["url"])))
        return {}

    async def _download(self, url):
        if url.startswith("data:"):
            return base64.b64decode(url.partition(",")[2])
        async with self._http.get(url, raise_for_status=True) as response:
            return await response.read()
