"""The promises under random faults. `PLAIT_SEED=17 pytest tests/simulation -k seeds_keep` runs one seed.

A seed fixes what each device does and which of its frames are lost. The processes run on real time, so a
failure can take a few runs to show again.
"""

import os

import pytest

from tests.simulation.run import simulate

# Every seed that has ever failed.
PINNED = [80]
# A run in which one of these never came up has not tested it.
HARD_CASES = {"saved checked", "message taken back", "draft sent twice"}
HARD_CASES |= {"answer done", "answer interrupted", "answer stopped", "answer resumed"}


async def assert_promises_hold(seeds):
    outcome = await simulate(seeds)
    print(dict(outcome.seen))
    assert {seed: str(broken) for seed, broken in outcome.failures.items()} == {}
    assert "Traceback" not in outcome.log
    if len(seeds) > 1:
        assert set(outcome.seen) == HARD_CASES


@pytest.mark.timeout(900)
async def test_100_seeds_keep_the_promises():
    chosen = os.environ.get("PLAIT_SEED")
    await assert_promises_hold([int(chosen)] if chosen else sorted({*range(100), *PINNED}))


@pytest.mark.soak
@pytest.mark.parametrize("first", range(0, 5000, 500))
async def test_5000_seeds_hold_up(first):
    await assert_promises_hold(list(range(first, first + 500)))


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("safeguard", "promise"), [("deduplication", "messages once"), ("fence", "answers once")]
)
async def test_the_simulation_fails_without(safeguard, promise):
    outcome = await simulate(list(range(25)), sabotage=safeguard, looking_for=promise)
    assert promise in {broken.promise for broken in outcome.failures.values()}
