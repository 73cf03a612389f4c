"""Agents and subagents on models of their own, and under a project's limits."""

from tests.crew.cast import ASSISTANT, Cast, delegate, new_agent, pin
from tests.support.scripted_model import Hold
from tests.support.tool_cards import outcomes
from tests.support.transcript import cards


async def test_a_subagents_model_is_the_calls_or_its_agents_or_its_parents(
    owner, project, chat, model, models, use
):
    cast = Cast(model)
    await models.choose(light=models.small)
    await use(models.priced, "high")
    await new_agent(owner, "Own", project, model=models.fallback, effort="low")
    await new_agent(owner, "Told", project, model=models.fallback)
    calls = [delegate("Same"), delegate("A", agent="Own"), delegate("B", agent="Told", model="light")]
    cast.reply(ASSISTANT, *calls)
    answer = await owner.ask(chat, "Go")
    same, own, told = [(await owner.messages(card["child"]))[-1] for card in cards(answer)]
    assert [it["model"] for it in (same, own, told)] == [models.priced, models.fallback, models.small]
    assert cast.requests["Same"][0].body["reasoning_effort"] == "high"
    assert cast.requests["Own"][0].body["output_config"]["effort"] == "low"
    assert answer["usage"]["cost"] > same["usage"]["cost"] > 0
    ((charged,),) = await owner.workspace.sql(
        "SELECT sum(input) FROM charges WHERE project = $1 AND purpose = 'step'", project
    )
    assert answer["usage"]["input"] == charged
    assert (await owner.ask(chat, "@Own?"))["model"] == models.fallback


async def test_a_council_and_a_group_make_requests_that_each_provider_accepts(
    owner, project, chat, model, dialect
):
    cast, members = Cast(model), [await new_agent(owner, name, project) for name in ["Planner", "Critic"]]
    for mode in ["council", "group"]:
        await pin(owner, chat, mode, *members)
        assert (await owner.ask(chat, "Which way, @all?"))["status"] == "done"
    assert [len(cast.requests[who]) for who in ["Planner", "Critic", ASSISTANT]] == [3, 3, 1]


async def test_subagents_keep_to_the_projects_limit(workspace, owner, project, chat, model):
    cast, admin = Cast(model), await workspace.account("admin", admin=True)
    cast.reply(ASSISTANT, hold := Hold(), delegate("Dear"))
    await owner.say(chat, "Go")
    await hold.reached()
    await admin.call("PUT", "/api/limits", {"scope": "project", "subject": project, "tokens": 1})
    hold.release()
    answer = (await owner.settled(chat))[-1]
    assert (outcomes(answer), answer["cause"]["kind"], cast.requests["Dear"]) == (["failed"], "budget", [])
    assert "monthly limit" in cards(answer)[0]["result"]
