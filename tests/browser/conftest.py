"""Real browsers on the built web app. `make test` builds it; PLAIT_STATIC names another build."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.browser.network import Network

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)

# The browser itself logs these when a request fails, which tests cause on purpose.
NETWORK_NOISE = ("Failed to load resource", "WebSocket connection to")
CONTEXT = {"locale": "en-US", "viewport": {"width": 1280, "height": 800}, "service_workers": "block"}


@pytest.fixture(scope="session")
async def chromium():
    async with async_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="session")
def executable():
    return os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium")


@pytest.fixture(scope="session")
async def browser(chromium, executable):
    browser = await chromium.launch(executable_path=executable)
    yield browser
    await browser.close()


@pytest.fixture
async def open_page(browser, chromium, executable):
    """`await open_page(workspace, account, path)` is a page on a new device; `account` may be None.

    Other keywords go to the browser context. With `profile`, a folder, the device has a browser of its own
    and keeps its data between openings. An error in any page's console fails the test, unless
    the page is `unruly`, meant to provoke them.
    """
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith(NETWORK_NOISE):
            errors.append(message.text)

    async def open_page(workspace, account, path="/", *, profile=None, unruly=False, **options):
        options = {**CONTEXT, "base_url": workspace.url, **options}
        if isinstance(workspace, Network):
            workspace.spares_assets = options["service_workers"] == "block"
        if profile:
            context = await chromium.launch_persistent_context(profile, executable_path=executable, **options)
        else:
            context = await browser.new_context(**options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        if not unruly:
            context.on("console", note)
            context.on("weberror", lambda error: errors.append(error.error.stack or error.error.message))
        if account:
            await context.add_cookies(
                [{"name": "plait_session", "value": account.token, "url": workspace.url}]
            )
        page = await context.new_page()
        if path:
            await page.goto(path)
        return page

    yield open_page
    for context in contexts:
        await context.close()
    assert errors == []


@pytest.fixture
async def network(workspace):
    async with Network(workspace.port) as network:
        yield network
