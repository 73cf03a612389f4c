"""Runs seeds side by side against one server, through one round of faults after another."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass, field

from tests.device.browsers import Node
from tests.simulation import answers
from tests.simulation.faults import Faults
from tests.simulation.story import Broken
from tests.simulation.world import World
from tests.support.workspace import Workspace

AT_ONCE = 50
STEPS_PER_FAULT = 10


@dataclass
class Outcome:
    failures: dict[int, Broken] = field(default_factory=dict)
    seen: Counter = field(default_factory=Counter)
    log: str = ""


class _Found(Exception):
    pass


async def simulate(seeds, sabotage=None, looking_for=None):
    async with Workspace.running("--no-worker", PLAIT_TEST_SABOTAGE=sabotage) as workspace:
        return await simulate_on(workspace, Faults(workspace), seeds, looking_for)


async def simulate_on(workspace, faults, seeds, looking_for=None, at_once=AT_ONCE):
    """Ends early once the promise that it is `looking_for` is broken."""
    outcome, usual = Outcome(), workspace.model.respond
    workspace.model.respond = answers.respond
    try:
        await faults.start()
        for start in range(0, len(seeds), at_once):
            await _round(workspace, faults, seeds[start : start + at_once], outcome, looking_for)
    except* _Found:
        pass
    finally:
        workspace.model.respond, outcome.log = usual, workspace.log
        print(outcome.log)
    return outcome


async def _round(workspace, faults, seeds, outcome, looking_for):
    worlds, failures = [World(seed, workspace) for seed in seeds], outcome.failures

    async def guarded(world, step):
        try:
            if world.seed not in failures:
                await step(world)
        except Broken as broken:
            failures[world.seed] = broken
            print(f"Seed {world.seed} broke {broken}\n  after {' '.join(world.steps)}")
            if broken.promise == looking_for:
                raise _Found from broken

    async def everywhere(step):
        async with asyncio.TaskGroup() as group:
            for world in worlds:
                group.create_task(guarded(world, step))

    node = await Node.start()
    try:
        await everywhere(lambda world: world.open(node))
        for fault in faults.plan(random.Random(str(seeds))):
            await everywhere(World.prompt)
            async with asyncio.TaskGroup() as group:
                group.create_task(faults.inflict(*fault))
                await everywhere(lambda world: world.act(STEPS_PER_FAULT))
        await everywhere(World.heal)
        await faults.deploy()
        await everywhere(World.check)
    finally:
        await asyncio.gather(*(world.close() for world in worlds))
        await node.stop()
    assert workspace.model.rejections == []
    workspace.model.requests.clear()
    for world in worlds:
        outcome.seen += world.story.seen
