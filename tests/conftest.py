import pytest

from tests.support.workspace import Workspace


def assert_no_fault(log):
    print(log)
    assert "Traceback" not in log


@pytest.fixture(scope="session")
async def shared_workspace():
    async with Workspace.running() as workspace:
        yield workspace


@pytest.fixture
async def workspace(shared_workspace):
    """A server that other tests use too. Anything that it logs as a fault fails the test."""
    seen = len(shared_workspace.log)
    yield shared_workspace
    await shared_workspace.tidy()
    assert_no_fault(shared_workspace.log[seen:])


@pytest.fixture
async def own_workspace():
    """A server with no accounts, for this test alone."""
    async with Workspace.running() as workspace:
        yield workspace
        assert_no_fault(workspace.log)


@pytest.fixture
async def owner(workspace):
    return await workspace.account("owner")


@pytest.fixture
async def editor(workspace):
    return await workspace.account("editor")


@pytest.fixture
async def viewer(workspace):
    return await workspace.account("viewer")


@pytest.fixture
async def project(owner, editor):
    return await owner.new_project(editor=editor)


@pytest.fixture
async def chat(owner):
    return await owner.new_chat()


@pytest.fixture
def model(workspace):
    return workspace.model
