"""What a hostile page or picture can do. Each is also opened unguarded, to show that the listener would notice."""

import asyncio
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import expect

from tests.support.waiting import until

PAGE = """<!doctype html>
<link rel=preconnect href="OUT"><link rel=prefetch href="OUT/prefetch"><link rel=stylesheet href="OUT/sheet">
<style>@import "OUT/import"; @font-face { font-family: x; src: url(OUT/font) }
p { font-family: x; background: url(OUT/css) }</style>
<p>Text</p><img src="OUT/image"><video src="OUT/video"></video><object data="OUT/object"></object>
<iframe name=inner src="OUT/frame"></iframe><script src="OUT/script"></script>
<form action="OUT/form" target=inner></form><a href="OUT/link" ping="OUT/ping">Link</a>
<script>
  const attempt = async (action) => { try { return await action() } catch { return 'refused' } }
  onload = async () => {
    await Promise.all([
      () => fetch('OUT/fetch', { mode: 'no-cors' }),
      () => navigator.sendBeacon('OUT/beacon'),
      () => new WebSocket('ws://127.0.0.1:PORT/socket'),
      () => new EventSource('OUT/events'),
      () => new Worker(URL.createObjectURL(new Blob(['fetch("OUT/worker")']))),
      () => document.forms[0].submit(),
      () => open('OUT/popup'),
    ].map(attempt))
    const seen = await Promise.all([
      () => document.cookie,
      () => top.document.title,
      () => indexedDB.open('plait'),
      () => fetch('APP/api/session', { credentials: 'include' }),
      () => fetch('TARGET', { method: 'PUT', body: 'Overwritten', credentials: 'include' }),
    ].map(attempt))
    document.body.appendChild(document.createElement('h1')).append(seen.join(' '))
  }
</script>
<button onclick="attempt(() => top.location = 'OUT/top')
  attempt(() => parent.location = 'OUT/parent'); location = 'OUT/self'">Leave</button>
"""

# A frame of its own gives the page an untouched set of the browser's interfaces.
CALL = """<iframe srcdoc="<button>Call</button><script>
  document.querySelector('button').onclick = async () => {
    try {
      const peer = new RTCPeerConnection({
        iceTransportPolicy: 'relay', iceServers: [{ urls: 'turn:127.0.0.1:PORT', username: 'a', credential: 'b' }],
      })
      peer.createDataChannel('')
      await peer.setLocalDescription()
    } finally { console.log('tried') }
  }
  if (parent === top) document.querySelector('button').click()
</script>"></iframe>"""

PICTURE = """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">
<style>@import "OUT/import"; rect { fill: url(OUT/paint#a) }</style>
<rect width="9" height="9"/><image href="OUT/image" width="9" height="9"/><text y="50">Harmless</text>
<foreignObject width="9" height="9"><div xmlns="http://www.w3.org/1999/xhtml">
<link rel="preconnect" href="OUT"/><iframe src="OUT/frame"/></div></foreignObject>
<script>
  document.querySelector('text').textContent = 'Ran'
  fetch('OUT/fetch', { mode: 'no-cors' })
  fetch('TARGET', { method: 'PUT', body: 'Overwritten' })
</script></svg>"""


class Listener(asyncio.DatagramProtocol):
    """Notes each connection, request and datagram that reaches one loopback port. It serves `page` at /."""

    def __init__(self):
        self.heard = set()
        self.page = web.Response()

    def datagram_received(self, data, address):
        self.heard.add("datagram")

    async def answer(self, request):
        self.heard.add(request.path)
        return self.page if request.path == "/" else web.Response()

    def aimed_at(self, source, workspace, target):
        return (
            source.replace("OUT", self.url)
            .replace("PORT", str(self.port))
            .replace("APP", workspace.url)
            .replace("TARGET", f"{workspace.url}/api/files/{target}/content")
        )


@asynccontextmanager
async def listening():
    listener, loop = Listener(), asyncio.get_running_loop()
    http = web.Server(listener.answer, access_log=None)

    def connected():
        listener.heard.add("connection")
        return http()

    server = await loop.create_server(connected, "127.0.0.1", 0)
    listener.port = server.sockets[0].getsockname()[1]
    listener.url = f"http://127.0.0.1:{listener.port}"
    datagrams, _ = await loop.create_datagram_endpoint(lambda: listener, ("127.0.0.1", listener.port))
    try:
        yield listener
    finally:
        datagrams.close()
        server.close()
        await http.shutdown(0)


async def unguarded(workspace, open_page, source, media_type, target, expected):
    """Also gives anything that the guarded copy let out the time to arrive."""
    async with listening() as control:
        control.page = web.Response(text=control.aimed_at(source, workspace, target), content_type=media_type)
        page = await open_page(workspace, None, control.url, unruly=True)
        await until(lambda: expected <= control.heard)
        await page.context.close()


async def test_html_preview_cannot_act_as_the_person_or_call_out(workspace, owner, open_page):
    target = await owner.new_file("notes.md", "Mine")
    async with listening() as listener:
        file = await owner.new_file("page.html", listener.aimed_at(PAGE, workspace, target))
        page = await open_page(workspace, owner, path := f"/p/{owner.project}/f/{file}", unruly=True)
        preview = page.frame_locator("iframe").frame_locator("iframe:first-child")
        await expect(preview.get_by_role("heading")).to_have_text(" ".join(["refused"] * 5))
        await expect(page.get_by_text("cannot load anything from outside")).to_be_visible()
        await preview.get_by_role("link").click()
        expected = {"/fetch", "/beacon", "/socket", "/image", "/css", "/font", "/script", "/form"}
        await unguarded(workspace, open_page, PAGE, "text/html", target, expected)

        await preview.get_by_role("button", name="Leave").click()
        await expect(preview.get_by_role("button", name="Leave")).to_have_count(0)
        assert [other.url for other in page.context.pages] == [workspace.url + path]

        await page.goto(f"/api/files/{file}/content")
        await expect(page.locator("body")).to_contain_text("<!doctype html>")
        assert listener.heard == set()
    assert await owner.file_text(target) == "Mine"


async def test_html_preview_cannot_call_out_through_webrtc(workspace, owner, open_page):
    async with listening() as listener:
        file = await owner.new_file("call.html", listener.aimed_at(CALL, workspace, None))
        page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}", unruly=True)
        call = page.frame_locator("iframe").frame_locator("iframe:first-child").frame_locator("iframe")
        await expect(call.get_by_role("button")).to_be_visible()
        # Chromium may answer the attempt by ending the preview's process.
        ended = asyncio.Event()
        page.on("crash", lambda _: ended.set())
        page.on("console", lambda message: message.text == "tried" and ended.set())
        with suppress(PlaywrightError):
            await call.get_by_role("button").click()
        await until(ended.is_set)
        await unguarded(workspace, open_page, CALL, "text/html", None, {"datagram"})
        assert listener.heard == set()


async def test_a_browser_that_cannot_seal_a_page_runs_its_scripts_only_when_asked(
    workspace, owner, open_page
):
    source = f"""<link rel=preconnect href="OUT"><h1>Still</h1>
        <script>document.querySelector('h1').textContent = 'Ran'</script>{CALL}"""
    async with listening() as listener:
        file = await owner.new_file("page.html", listener.aimed_at(source, workspace, None))
        path = f"/p/{owner.project}/f/{file}"
        page = await open_page(workspace, owner, path, unruly=True, user_agent="Mozilla/5.0 Safari/605.1.15")
        preview = page.frame_locator("iframe").frame_locator("iframe:first-child")
        await expect(preview.get_by_role("heading")).to_have_text("Still")
        await expect(preview.locator("script, link, iframe")).to_have_count(0)
        await page.get_by_role("button", name="Run scripts").click()
        await expect(preview.get_by_role("heading")).to_have_text("Ran")


async def test_uploaded_svg_cannot_act_as_the_person_or_call_out(workspace, owner, open_page):
    target = await owner.new_file("notes.md", "Mine")
    async with listening() as listener:
        file = await owner.upload_file("mark.svg", listener.aimed_at(PICTURE, workspace, target).encode())
        page = await open_page(workspace, owner, f"/p/{owner.project}/f/{file}", unruly=True)
        await expect(page.get_by_role("img", name="Preview of")).to_have_js_property("naturalWidth", 200)

        async with page.expect_download():
            await page.evaluate("(url) => { location = url }", f"/api/files/{file}/content")
        await unguarded(
            workspace, open_page, PICTURE, "image/svg+xml", target, {"/fetch", "/image", "/frame"}
        )
        assert listener.heard == set()
    assert await owner.file_text(target) == "Mine"
