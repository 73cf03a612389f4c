import re

import pytest

from plait.sandbox import bubblewrap
from plait.sandbox.cache import Cache
from plait.sandbox.job import MB, Limits
from plait.sandbox.runner import Sandbox


@pytest.fixture(scope="session")
def cache():
    return Cache()


@pytest.fixture(scope="session")
async def namespaces(cache):
    """Skips where the machine has no namespaces to give. Any other failure of bubblewrap fails the test."""
    sandbox = Sandbox(cache, Limits(60, 512 * MB, MB))
    await sandbox.prepare(print)
    refused = re.search(r"bwrap: .*(namespace|not permitted|Permission denied)", sandbox.lack)
    if refused or not bubblewrap.is_supported():
        pytest.skip(sandbox.lack)
    assert sandbox.is_full, sandbox.lack


@pytest.fixture(scope="session")
async def libraries(namespaces, cache):
    if not cache.find_libraries():
        await cache.install_libraries(print)
