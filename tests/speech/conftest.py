import pytest

from tests.support.scripted_speech import ScriptedSpeech


@pytest.fixture(scope="session")
async def shared_workspace():
    async with ScriptedSpeech.with_workspace() as workspace:
        yield workspace


@pytest.fixture
def speech(workspace):
    workspace.speech.reset()
    yield workspace.speech
    workspace.speech.gate.set()
    assert workspace.speech.key not in workspace.log
