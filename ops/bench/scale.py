"""Every command, route and verb, on a small workspace and on a large one."""

import asyncio
import statistics
import time
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import msgspec

from ops.bench import scale_requests, scale_verbs
from ops.bench.measuring import default_server
from ops.bench.report import Row
from ops.bench.scale_requests import WorkingScene, kind_of
from ops.bench.seeding import LARGE, SMALL, seed
from plait import cli, commands
from plait.accounts import tokens
from plait.app import create_app
from tests.support.tool_cards import outcomes
from tests.support.waiting import until

REPEATS, REPEATING_SECONDS, SHOWN = 3, 5, 2


async def _median(attempt):
    """Of a few attempts, or of one that is slow."""
    times = []
    while len(times) < REPEATS and sum(times) < REPEATING_SECONDS:
        times.append(await attempt())
    return statistics.median_low(times)


async def _request(team, request, body):
    workspace, scene = team.workspace, WorkingScene(team)
    request, body = await scene.fill([request.partition(" (")[0], body])
    if " " not in request:
        request, body = "POST /api/commands", {"id": str(uuid4()), "type": request, **body}
    method, path = request.split()
    # A token for this request alone, since some requests end theirs.
    token = (
        scene.token or (await tokens.issue((await workspace.engine()).pool, team.owner.id, "session")).token
    )
    headers = {"authorization": f"Bearer {scene.hook_secret if '/hooks/' in path else token}"}
    sent = {"data": msgspec.msgpack.encode(body)} if path == "/api/sync" else {"json": body}
    start = time.monotonic()
    async with workspace.http.request(method, workspace.url + path, **sent, headers=headers) as response:
        answer = await response.read()
    seconds = time.monotonic() - start
    assert response.ok, (request, body, answer)
    await workspace.tidy()
    return seconds


async def _turn(team, call):
    """From the message until the model has the call's result."""
    model, chat = team.workspace.model, await team.owner.new_chat(team.project)
    model.reply(call)
    start = time.monotonic()
    await team.owner.say(chat, "Look")
    seconds = (await model.request(1)).received_at - start
    assert outcomes((await team.owner.settled(chat))[-1]) == ["done"]
    await team.workspace.tidy()
    return seconds


def attempts(team):
    """By name, a function that does the thing once and returns how long it took."""
    return {
        **{name: partial(_request, team, name, body) for name, body in scale_requests.requests().items()},
        **{call.name: partial(_turn, team, call) for call in scale_requests.TOOLS},
    }


async def indexed(workspace):
    async def is_done():
        await asyncio.sleep(0.5)
        return await workspace.sql(
            """SELECT FROM search_indexes WHERE ready AND through >= (SELECT max(id) FROM passages)
            AND NOT (SELECT behind FROM search_state) AND (SELECT count(*) FROM search_sources WHERE source LIKE 'page:%')
                = (SELECT count(*) FROM documents WHERE id LIKE 'page:%')"""
        )

    await until(is_done, 900)


async def team_of(workspace, seeded):
    owner, guest = seeded.people[0], await workspace.account("guest")
    people = dict.fromkeys(["owner", "admin", "editor"], owner)
    return SimpleNamespace(
        **seeded._asdict() | {"people": people}, workspace=workspace, owner=owner, guest=guest
    )


async def _measure(size):
    async with default_server() as workspace:
        team = await team_of(workspace, await seed(workspace, size))
        await indexed(workspace)
        return {
            name: await _median(attempt) for name, attempt in attempts(team).items()
        } | await scale_verbs.run(team)


def _verb_names(group, above="plait"):
    for name, verb in group.commands.items():
        yield from _verb_names(verb, f"{above} {name}") if hasattr(verb, "commands") else [f"{above} {name}"]


def _everything():
    routes = [route for route in create_app(None).routes if not route.path.startswith("/api/schema")]
    return {
        "commands": {kind.__struct_config__.tag for kind in commands.HANDLERS},
        "routes": {
            kind_of(f"{method} {route.path}") for route in routes for method in route.methods - {"OPTIONS"}
        },
        "verbs": set(_verb_names(cli.main)),
    }


def _beside(small, large):
    return " → ".join(
        f"{it:.1f} s" if it >= 1 else f"{it * 1000:.{int(it < 0.1)}f} ms" for it in (small, large)
    )


async def run():
    timed, everything = {*map(kind_of, scale_requests.requests()), *scale_verbs.TIMED}, _everything()
    missing = set().union(*everything.values()) - timed - scale_requests.UNTIMED.keys()
    assert not missing, f"Time these, or give a reason in UNTIMED: {sorted(missing)}"
    small, large = await _measure(SMALL), await _measure(LARGE)
    for name in sorted(large, key=large.get):
        print(f"{small[name] * 1000:10,.1f} ms {large[name] * 1000:10,.1f} ms  {name}")
    for name, reason in scale_requests.UNTIMED.items():
        print(f"{'not timed':>27}  {name}: {reason}")
    for group, kinds in everything.items():
        names = [name for name in large if kind_of(name) in kinds]
        medians = (statistics.median(times[name] for name in names) for times in (small, large))
        yield Row(f"**The median of {len(kinds & timed)} of the {len(kinds)} {group}**", _beside(*medians))
        slowest = sorted(names, key=large.get, reverse=True)[:SHOWN]
        most_grown = max(set(names) - set(slowest), key=lambda name: large[name] / small[name])
        for name in (*slowest, most_grown):
            request, bracket, remark = name.partition(" (")
            yield Row(f"`{request}`{bracket}{remark}", _beside(small[name], large[name]))
    for tool in scale_requests.TOOLS:
        yield Row(
            f"A turn until the model has the result of `{tool.name}`",
            _beside(small[tool.name], large[tool.name]),
        )
