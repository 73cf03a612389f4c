import asyncio
import json

import pytest

from plait.models.conversation import Request, Said
from plait.models.openai_request import OpenAIRequests
from tests.support.account import Refused
from tests.support.scripted_model import Finish, Hold
from tests.support.tool_cards import Card, order


def as_dear_as_allowed(request):
    """A token for each byte of input, and all the output that the request permits."""
    size = len(json.dumps(request.body, ensure_ascii=False).encode())
    return ["x" * (4 * request.body["max_tokens"] - 1), Finish(input_tokens=size)]


@pytest.mark.parametrize(
    ("scope", "unit", "budget"),
    [("person", "tokens", 110_000), ("project", "cost", 0.6), ("site", "tokens", 110_000)],
)
async def test_twenty_racing_turns_never_overspend(
    admin, owner, project, model, limit, charges, scope, unit, budget
):
    chats = [await owner.new_chat(project) for _ in range(20)]
    for chat in chats:
        await owner.command("chat.rename", chat_id=chat, title="Named")
    before = (await admin.call("GET", "/api/usage?site=true"))["budget"][unit] if scope == "site" else 0
    await limit(scope, **{unit: before + budget})
    model.respond = as_dear_as_allowed
    answers = await asyncio.gather(*(owner.ask(chat, "Привет") for chat in chats))
    rows = await charges()
    spent = sum(row["cost"] if unit == "cost" else row["input"] + row["output"] for row in rows)
    assert 0.75 * budget < spent <= budget
    stopped = [answer for answer in answers if answer["cause"]]
    assert {answer["cause"]["kind"] for answer in stopped} == {"budget"}
    assert len(rows) == len(model.requests) == 20 - len(stopped)


async def test_turn_that_runs_out_keeps_its_work_and_continues(owner, chat, model, limit, charges):
    await owner.ask(chat, "Hello")
    (spent,), prompt = await charges(1), len(json.dumps(model.requests[0].body))
    await limit("person", tokens=spent["input"] + spent["output"] + prompt + 10_000)
    model.reply("The first half, ", Finish("length"))
    answer = await owner.ask(chat, "Write")
    assert 0 < model.requests[1].body["max_tokens"] < 16_000
    assert (answer["status"], answer["text"]) == ("stopped", "The first half, ")
    assert answer["cause"] == {
        "kind": "budget",
        "message": f"Too little is left of {owner.name}'s monthly limit.",
    }
    await limit("person")
    model.reply("and the second.")
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    assert (await owner.settled(chat))[-1]["text"] == "The first half, and the second."


async def test_turn_waits_for_room_that_another_only_holds(owner, project, chat, model, limit):
    await owner.ask(chat, "Hello")
    await limit("project", tokens=2 * len(json.dumps(model.requests[0].body)))
    model.reply(hold := Hold(), "One")
    await owner.say(chat, "First")
    await hold.reached()
    await owner.say(other := await owner.new_chat(project), "Second")
    await owner.last(other, lambda answer: answer["status"] == "streaming")
    assert len(model.requests) == 2
    hold.release()
    assert (await owner.settled(other))[-1]["status"] == "done"


async def test_limit_binds_only_its_person_and_money_stops_an_unpriced_model(owner, editor, chat, limit):
    await limit("person", cost=0)
    assert (await owner.ask(chat, "Priced"))["status"] == "stopped"
    assert (await editor.ask(chat, "Priced"))["status"] == "done"
    await owner.command("chat.configure", chat_id=chat, model="environment/scripted", effort=None)
    await limit("person", cost=100)
    answer = await owner.ask(chat, "Unpriced")
    assert answer["status"] == "stopped" and "PLAIT_MODEL_INPUT_PRICE" in answer["cause"]["message"]
    await limit("person", tokens=10**7)
    assert (await owner.ask(chat, "Unpriced"))["status"] == "done"
    await limit("person", tokens=100)
    assert (await owner.ask(chat, "Unpriced"))["status"] == "stopped"


async def test_wrong_limit_is_refused(admin, project):
    with pytest.raises(Refused, match=r"400.*cost"):
        await admin.call("PUT", "/api/limits", {"scope": "site", "cost": -1})
    with pytest.raises(Refused, match="404"):
        await admin.call("PUT", "/api/limits", {"scope": "person", "subject": project, "cost": 1})


def test_cap_above_a_models_own_maximum_is_lowered():
    requests, request = OpenAIRequests(), Request("model", "", [Said("Hi")], max_tokens=16_000)
    requests.learn(
        "max_tokens is too large: 16000. this model supports at most 4096 completion tokens", request
    )
    assert requests.body(request)["max_tokens"] == 4096


async def test_switching_the_agent_off_stops_turns_until_it_is_on(admin, owner, project, chat, model):
    model.reply(order())
    await owner.say(waiting := await owner.new_chat(project), "Order")
    await Card.shown(owner, waiting, "approval")
    model.reply("Begun ", Hold())
    await owner.say(chat, "Write")
    await owner.last(chat, lambda answer: answer["text"])
    await admin.call("PUT", f"/api/projects/{project}/agent", {"on": False})
    await model.requests[1].closed()
    answers = [(await owner.messages(id))[-1] for id in (waiting, chat)] + [await owner.ask(chat, "Again")]
    assert [(it["status"], it["cause"]["kind"]) for it in answers] == [("stopped", "off")] * 3
    assert (answers[1]["text"].strip(), len(model.requests)) == ("Begun", 2)
    await admin.call("PUT", f"/api/projects/{project}/agent", {"on": True})
    await owner.command("turn.continue", chat_id=chat, message_id=answers[2]["id"])
    assert (await owner.settled(chat))[-1]["status"] == "done"
