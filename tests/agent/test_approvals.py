import asyncio

import pytest

from tests.support.account import Refused, records
from tests.support.scripted_model import Finish, Hold, ToolCall
from tests.support.tool_cards import Card, approve, changes, look_up, order, outcomes, results
from tests.support.transcript import cards

DELETE = ToolCall("delete_file", {"path": "old.md"})
READ = ToolCall("read_file", {"path": "old.md"})


@pytest.fixture
async def file(owner, project):
    return await owner.new_file("old.md", "Old.", project)


@pytest.fixture
async def card(owner, chat, model):
    model.reply(order())
    await owner.say(chat, "Go")
    return await Card.shown(owner, chat, "approval")


async def index_of(account, project):
    return await (await account.connect()).open(f"project:{project}")


async def test_an_outside_action_waits_for_seven_days_with_its_exact_arguments(
    owner, project, chat, outside, card
):
    assert (card.answer["status"], card.call["arguments"]) == ("waiting", '{"item": "tea"}')
    assert card.call["approval"]["expires"] - card.answer["at"] == pytest.approx(7 * 24 * 3600, abs=60)
    assert records(await index_of(owner, project), "chats")[chat]["state"] == "waiting"
    assert outside.effects == []


async def test_approving_twice_acts_once(owner, editor, chat, outside, card):
    await asyncio.gather(card.decide(owner), card.decide(editor))
    await owner.settled(chat)
    await card.decide(owner)
    answer = (await owner.messages(chat))[-1]
    assert (answer["status"], outcomes(answer), len(outside.effects)) == ("done", ["done"], 1)
    assert changes(answer) == [("outside", "place_order")]


async def test_a_denial_reaches_the_agent_and_cannot_be_overturned(owner, editor, chat, model, outside, card):
    await card.decide(editor, "deny")
    assert outcomes((await owner.settled(chat))[-1]) == ["denied"]
    (result,) = results(model.requests[1])
    assert result.failed and f"{editor.name} denied" in result.text
    with pytest.raises(Refused, match="settled"):
        await card.decide(owner)
    assert outside.effects == []


async def test_like_actions_share_a_card(owner, chat, model, outside, file):
    model.reply(order("tea"), DELETE, order("milk"))
    await owner.say(chat, "Go")
    assert outcomes((await approve(owner, chat)).answer) == ["approval", "pending", "approval"]
    assert (await approve(owner, chat, "deny")).call["name"] == "delete_file"
    assert outcomes((await owner.settled(chat))[-1]) == ["done", "denied", "done"]
    assert [effect["item"] for effect in outside.effects] == ["tea", "milk"]


async def test_a_like_action_whose_target_is_not_yet_made_gets_a_later_card(owner, chat, model, file):
    create = ToolCall("create_file", {"path": "new.md", "content": ""})
    model.reply(DELETE, create, ToolCall("delete_file", {"path": "new.md"}))
    await owner.say(chat, "Go")
    assert [(await approve(owner, chat)).parts for _ in range(2)] == [[0], [2]]
    assert outcomes((await owner.settled(chat))[-1]) == ["done"] * 3


async def test_an_action_that_cannot_run_asks_nobody(owner, chat, model):
    model.reply(DELETE, ToolCall("place_order", {"item": 1, "extra": 2}))
    assert outcomes(await owner.ask(chat, "Go")) == ["failed", "failed"]


async def test_always_allow_is_an_admins_choice_for_one_tool_in_one_project(
    owner, editor, project, chat, model, file, card
):
    with pytest.raises(Refused, match="admin role"):
        await card.decide(editor, "always")
    await card.decide(owner, "always")
    await owner.settled(chat)
    assert records(await index_of(owner, project), "project")["project"]["always_allowed"] == ["place_order"]

    async def first_outcome(project, call):
        model.reply(call)
        other = await owner.new_chat(project)
        await owner.say(other, "Go")
        return outcomes(await owner.last(other, lambda answer: answer["status"] != "streaming"))

    assert await first_outcome(project, order()) == ["done"]
    assert await first_outcome(project, DELETE) == ["approval"]
    assert await first_outcome(owner.project, order()) == ["approval"]
    await owner.command("project.ask_again", project_id=project, tool="place_order")
    assert await first_outcome(project, order()) == ["approval"]


async def test_an_approved_deletion_moves_the_file_to_the_trash(owner, project, chat, model, file):
    model.reply(DELETE)
    await owner.say(chat, "Go")
    await approve(owner, chat)
    answer = (await owner.settled(chat))[-1]
    assert changes(answer) == [("deleted", "old.md")]
    assert records(await index_of(owner, project), "files")[file]["trashed"]


@pytest.mark.parametrize("change", ["edited", "renamed", "replaced"])
async def test_a_changed_target_voids_the_card(owner, project, chat, model, file, change):
    model.reply(DELETE)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    if change == "edited":
        await owner.request("PUT", f"/api/files/{file}/content", data=b"New work.")
    else:
        await owner.command("file.rename", file_id=file, path="kept.md")
    if change == "replaced":
        await owner.new_file("old.md", "Old.", project)
    await card.decide(owner)
    answer = (await owner.settled(chat))[-1]
    assert (outcomes(answer), answer["changes"]) == (["void"], [])
    assert not any(entry["trashed"] for entry in records(await index_of(owner, project), "files").values())


async def test_a_viewer_cannot_approve(owner, editor, project, card):
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    with pytest.raises(Refused, match="editor role"):
        await card.decide(editor)


async def test_an_approval_is_void_once_its_giver_has_lost_the_right(
    owner, editor, project, chat, model, outside
):
    model.reply(order("tea"), order("milk"))
    outside.reply(hold := Hold())
    await owner.say(chat, "Go")
    await approve(editor, chat)
    await hold.reached()
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    hold.release()
    assert outcomes((await owner.settled(chat))[-1]) == ["done", "void"]
    assert len(outside.effects) == 1


async def test_the_agent_loses_the_rights_that_its_person_loses(owner, editor, project, chat, model, outside):
    model.reply(order())
    await editor.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    await card.decide(owner)
    answer = (await owner.settled(chat))[-1]
    assert (answer["status"], answer["cause"]["kind"], outcomes(answer)) == (
        "failed",
        "rights",
        ["cancelled"],
    )
    assert outside.effects == []


@pytest.mark.parametrize("source", [READ, look_up("milk")], ids=["a file", "an outside result"])
async def test_after_untrusted_content_sending_data_out_needs_approval_whatever_was_allowed(
    owner, chat, model, file, source
):
    model.reply(source, look_up("written before the content was read"))
    for expected in (["done", "done", "approval"], ["approval"]):
        model.reply(look_up("secret"))
        await owner.say(chat, "Go")
        assert outcomes((await approve(owner, chat, "always")).answer) == expected
        await owner.settled(chat)


@pytest.mark.parametrize("carried_on_by", ["continue", "steering"])
async def test_untrusted_content_still_counts_when_the_work_is_carried_on(
    owner, chat, model, outside, file, carried_on_by
):
    model.reply(READ)
    model.reply("It says", Finish("length") if carried_on_by == "continue" else Hold())
    model.reply(look_up("secret"))
    await owner.say(chat, "Go")
    answer = await owner.last(chat, lambda answer: answer["text"] == "It says")
    if carried_on_by == "continue":
        await owner.settled(chat)
        await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    else:
        await owner.say(chat, "And look it up")
    waiting = await owner.last(chat, lambda answer: answer["status"] != "streaming")
    assert (cards(waiting)[-1]["status"], outside.effects) == ("approval", [])


async def test_an_outside_action_cancelled_as_it_ran_is_repeated_only_on_fresh_approval(
    owner, chat, model, outside, card
):
    outside.reply(hold := Hold())
    model.reply(order())
    await card.decide(owner, "always")
    await hold.reached()
    await card.cancel(owner)
    answer = await owner.last(chat, lambda answer: answer["status"] != "streaming")
    assert (outcomes(answer), len(outside.effects)) == (["cancelled", "approval"], 1)
