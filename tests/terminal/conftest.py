import pytest

from tests.support.command_line import CommandLine


@pytest.fixture
def plait(owner, tmp_path):
    return CommandLine(owner, tmp_path)
