import pytest

from tests.gate.peers import Yjs


@pytest.fixture(scope="module")
def yjs():
    with Yjs() as process:
        yield process
