import pytest

from tests.crew.cast import Cast


@pytest.fixture
def cast(model):
    yield Cast(model)
    assert model.rejections == []


@pytest.fixture
async def workspace(workspace):
    """No schedule goes on to fire during another test."""
    yield workspace
    await workspace.sql("DELETE FROM schedules")
