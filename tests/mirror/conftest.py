import pytest

from plait.mirror import contents, noticing
from tests.mirror.pair import Pair


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    """A mirror in this process waits for no editor. One in its own process does."""
    monkeypatch.setattr(noticing, "GRACE_SECONDS", 0)
    monkeypatch.setattr(contents, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(contents, "EMPTY_SETTLE_SECONDS", 0)


@pytest.fixture
async def pair(owner, project, tmp_path):
    return await Pair.of(owner, project, tmp_path / "mirror")
