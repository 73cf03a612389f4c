import pytest

from plait.models.conversation import Endpoint
from plait.models.gateway import Gateway
from tests.models.replay import Replay
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
async def gateway():
    gateway = Gateway()
    yield gateway
    await gateway.close()


@pytest.fixture
async def model():
    model = await ScriptedModel.start()
    yield model
    await model.close()


@pytest.fixture
async def replay():
    replay = await Replay.start()
    yield replay
    await replay.close()


@pytest.fixture
def openai(model):
    return Endpoint("openai", model.openai_url, model.key)


@pytest.fixture
def anthropic(model):
    return Endpoint("anthropic", model.anthropic_url, model.key)


@pytest.fixture(params=["openai", "anthropic"])
def endpoint(request, openai, anthropic):
    return openai if request.param == "openai" else anthropic
