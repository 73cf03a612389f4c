import pytest


@pytest.fixture
async def project(owner, editor, viewer):
    return await owner.new_project(editor=editor, viewer=viewer)


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)
