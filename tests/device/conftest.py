import pytest

from tests.device.browsers import Node
from tests.device.wire import Wire


@pytest.fixture
async def node():
    node = await Node.start()
    yield node
    await node.stop()


@pytest.fixture
async def wire(workspace):
    wire = await Wire.start(workspace.url)
    yield wire
    await wire.close()


@pytest.fixture
async def browser(node, wire, owner):
    """The owner's browser, behind `wire`."""
    return await node.browser(wire.url, owner)
