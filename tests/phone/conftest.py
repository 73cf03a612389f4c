import os
import shutil

import pytest

from tests.browser.conftest import browser, chromium, executable, network, open_page  # noqa: F401
from tests.phone.handset import WITHOUT_NEWER_FEATURES, Chromium
from tests.phone.webkit import CannotStart, Driver, WebKit

SIZE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
async def driver(tmp_path_factory):
    if not shutil.which("WebKitWebDriver") or not shutil.which("Xvfb"):
        pytest.skip("WebKitWebDriver and Xvfb are missing. `make test` installs them on Debian.")
    try:
        async with Driver.running(tmp_path_factory.mktemp("webkit")) as driver:
            yield driver
    except CannotStart as error:
        if os.geteuid() == 0:
            raise
        pytest.skip(f"WebKit does not start here. Install webkit2gtk-driver and xvfb as root. {error}")


@pytest.fixture
async def webkit(driver, network, owner):  # noqa: F811
    """Each test's network has its own port, and so its own storage."""
    phone = WebKit(driver, network.url)
    await phone.sign_in(owner)
    await phone.resize(**SIZE)
    yield phone
    await phone.leave()
    assert phone.errors == []


@pytest.fixture
async def touch(open_page, network, owner):  # noqa: F811
    page = await open_page(network, owner, None, viewport=SIZE, has_touch=True, is_mobile=True)
    await page.add_init_script(WITHOUT_NEWER_FEATURES)
    return Chromium(page)


@pytest.fixture(params=["webkit", "touch"])
def phone(request):
    """The owner's phone, in each engine, behind `network`."""
    return request.getfixturevalue(request.param)
