import json
import subprocess
import sys
from pathlib import Path

import pytest

SIZES = [15_000, pytest.param(1_000_000, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]


def fuzz(target, inputs):
    child = subprocess.run(
        [sys.executable, "-m", "tests.gate.fuzz", target, str(inputs)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stderr[-4000:]
    return json.loads(child.stdout)


@pytest.mark.parametrize("inputs", SIZES)
@pytest.mark.parametrize("target", ["gate", "maps"])
def test_whatever_the_gate_admits_loads_the_same_everywhere(target, inputs):
    tally = fuzz(target, inputs)
    assert min(tally[outcome] for outcome in ("admitted", "missing", "invalid", "honest")) > inputs / 50


@pytest.mark.parametrize("inputs", SIZES)
def test_any_bytes_decode_to_a_frame_or_a_refusal(inputs):
    tally = fuzz("frames", inputs)
    assert min(tally["admitted"], tally["invalid"]) > inputs / 50
