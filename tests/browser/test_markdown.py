from pathlib import Path
from types import SimpleNamespace

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.browser.screen import answers, chat_path
from tests.support.scripted_model import Hold
from tests.support.waiting import until

CODE = "def double(n):\n    return n * 2"
FEATURES = rf"""| Name | Count |
|---|--:|
| apples | 3 |

```python
{CODE}
```

Inline $a_1$ and \(b_2\) cost $5 and $10.

$$c^2$$

\[
d
=
e
\]

```mermaid
flowchart LR
  Draft --> Review
```
"""


@pytest.fixture
async def outside():
    """Another site, which answers every request with a picture and remembers it."""
    requests = []

    async def picture(request):
        requests.append(request)
        svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
        return web.Response(text=svg, content_type="image/svg+xml")

    runner = web.ServerRunner(web.Server(picture))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield SimpleNamespace(url=f"http://127.0.0.1:{runner.addresses[0][1]}", requests=requests)
    await runner.cleanup()


@pytest.fixture
def answered(workspace, owner, open_page):
    """A page, and on it the answer that the model gives in these steps."""

    async def answered(*steps, renderers=None):
        chat = await owner.new_chat()
        workspace.model.reply(*steps)
        await owner.say(chat, "Show me")
        page = await open_page(workspace, owner, None, permissions=["clipboard-read", "clipboard-write"])
        if renderers:
            await page.route("**/assets/{languages,typeset,draw}-*.js", renderers)
        await page.goto(chat_path(owner, chat))
        return page, answers(page).locator(".markdown")

    return answered


async def downloaded_diagram(page):
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Download as SVG").click()
    return Path(await (await download.value).path()).read_text()


async def test_tables_code_maths_and_diagrams_render(answered):
    page, answer = await answered(FEATURES)
    await expect(answer.get_by_role("cell", name="3")).to_have_css("text-align", "right")
    await expect(answer.locator(".code-keyword")).to_have_text(["def", "return"])
    await expect(answer.locator("annotation")).to_have_text(["a_1", "b_2", "c^2", "d = e"])
    await expect(answer.locator(".katex-display")).to_have_count(2)
    await expect(answer).to_contain_text("cost $5 and $10.")

    diagram = answer.get_by_role("img", name="Diagram")
    await diagram.evaluate("image => image.decode()")
    assert "Review" in await downloaded_diagram(page)
    light = await diagram.get_attribute("src")
    await page.emulate_media(color_scheme="dark")
    await expect(diagram).not_to_have_attribute("src", light)

    await answer.get_by_role("button", name="Copy code").first.click()
    await expect(answer.get_by_role("button", name="Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == CODE


async def test_broken_diagram_and_formula_show_their_source(answered):
    _, answer = await answered("```mermaid\nflowchart LR\n  A -->\n```\n\n$\\frac{1$ and $x$")
    await expect(answer).to_contain_text("This diagram could not be drawn")
    await expect(answer.locator("annotation")).to_have_text(["x"])
    await expect(answer.locator("code")).to_have_text(["flowchart LR A -->", "\\frac{1"])


async def test_everything_stays_readable_when_the_renderers_cannot_load(answered):
    refused = set()

    async def refuse(route):
        await route.abort()
        refused.add(route.request.url)

    _, answer = await answered(FEATURES, renderers=refuse)
    await until(lambda: len(refused) == 3)
    sources = [CODE, "a_1", "b_2", "c^2", "d = e", "flowchart LR Draft --> Review"]
    await expect(answer.locator("code")).to_have_text(sources)


async def test_nothing_remote_is_fetched_until_an_image_is_clicked(answered, outside):
    page, answer = await answered(
        f"![chart]({outside.url}/chart?note=private)\n\n"
        f'<img src="{outside.url}/tag" onerror="window.ran = 1"><script>window.ran = 1</script>\n\n'
        f"[script](javascript:window.ran=1) and [site]({outside.url}/page)\n\n"
        f"$\\includegraphics{{{outside.url}/formula}}$ and $x$\n\n"
        f'```mermaid\nflowchart LR\n  A@{{ img: "{outside.url}/diagram" }} --> B\n```\n'
    )
    await expect(answer.locator("annotation").last).to_have_text("x")
    await answer.get_by_role("img", name="Diagram").evaluate("image => image.decode()")
    await expect(answer).to_contain_text("<script>window.ran = 1</script>")
    await expect(answer.get_by_role("link")).to_have_text([f"{outside.url}/tag", "site"])
    assert outside.url not in await downloaded_diagram(page)
    assert outside.requests == []

    await answer.get_by_role("button", name=f"{outside.url}/chart?note=private").click()
    await expect(answer.get_by_role("img", name="chart")).to_have_js_property("naturalWidth", 40)
    assert [(sent.path, sent.headers.get("Referer")) for sent in outside.requests] == [("/chart", None)]
    assert await page.evaluate("window.ran") is None


async def test_file_references_open_the_file(answered, owner):
    plan = await owner.new_file("plan.md", "The plan")
    await owner.new_file("notes/ideas.md", "The ideas")
    page, answer = await answered(f"See [my plan](file:{plan}), `notes/ideas.md` and `other.md`.")
    await expect(answer.get_by_role("button")).to_have_text(["my plan", "notes/ideas.md"])
    await answer.get_by_role("button", name="my plan").click()
    await expect(page.get_by_role("textbox", name="plan.md")).to_have_text("The plan")
    await answer.get_by_role("button", name="notes/ideas.md").click()
    await expect(page.get_by_role("textbox", name="notes/ideas.md")).to_have_text("The ideas")


async def test_finished_blocks_are_untouched_while_the_rest_streams(answered):
    hold = Hold()
    _, answer = await answered(
        "Take $x$.\n\n```python\npass\n```\n\nThen **bold ", hold, "text** ends.\n\n- last"
    )
    await expect(answer.locator("strong")).to_have_text("bold")
    await expect(answer.locator(".katex, .code-keyword")).to_have_count(2)
    watch = await answer.evaluate_handle("""root => {
        const blocks = [...root.children].slice(0, 2)
        const tops = () => blocks.map((block) => block.offsetTop - root.offsetTop).join()
        const before = tops()
        let changes = 0
        const observer = new MutationObserver(() => changes++)
        const anything = { subtree: true, childList: true, characterData: true }
        for (const block of blocks) observer.observe(block, anything)
        const kept = () => blocks.every((block) => block.isConnected)
        return () => ({ changes, kept: kept(), moved: tops() !== before })
    }""")
    hold.release()
    await expect(answer.get_by_role("listitem")).to_have_text("last")
    assert await watch.evaluate("report => report()") == {"changes": 0, "kept": True, "moved": False}
