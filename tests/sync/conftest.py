import pytest

from plait_sync.client_ids import fresh_client_id
from tests.gate.peers import PycrdtPeer, Yjs


@pytest.fixture
async def project(owner, editor, viewer):
    return await owner.new_project(editor=editor, viewer=viewer)


@pytest.fixture
async def file(owner, project):
    return await owner.new_file(project=project)


@pytest.fixture
def doc(file):
    return f"file:{file}"


@pytest.fixture
def author():
    """A replica with no connection. `splice` returns the update."""
    return PycrdtPeer(fresh_client_id())


@pytest.fixture(scope="module")
def yjs():
    with Yjs() as process:
        yield process
