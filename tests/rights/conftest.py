import pytest


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)
