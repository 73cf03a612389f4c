from itertools import pairwise

import pytest

from tests.support.scripted_model import Finish, Hold, Think, ToolCall
from tests.support.tool_cards import approve, changes, look_up, order, outcomes, results
from tests.support.transcript import Transcript, cards

LIST = ToolCall("list_files", {})


def without_cache_marks(value):
    if isinstance(value, dict):
        return {key: without_cache_marks(item) for key, item in value.items() if key != "cache_control"}
    return [without_cache_marks(item) for item in value] if isinstance(value, list) else value


async def test_reasoning_is_kept_and_goes_back_with_its_calls(owner, chat, model, dialect):
    model.reply(Think("Сначала список 😀"), "Looking.", LIST, look_up())
    model.reply(Think("Now I know."), "Done.")
    answer = await owner.ask(chat, "Go")
    assert " ".join(part["type"] for part in answer["parts"]) == "reasoning text tool tool reasoning text"
    assert (answer["parts"][0]["text"], answer["text"]) == ("Сначала список 😀", "Looking.\n\nDone.")
    _, step, *returned = model.requests[1].messages
    assert (step.thinking, step.text) == ("Сначала список 😀", "Looking.")
    assert [result.call_id for result in returned] == [call.id for call in step.calls]


async def test_signed_reasoning_goes_back_only_to_the_model_that_made_it(owner, chat, model, models, use):
    model.reply(Think("Mine."), LIST)
    for choice in (models.anthropic, models.fallback, models.openai, models.anthropic):
        await use(choice, "high")
        await owner.ask(chat, "Go")
    assert [request.messages[1].thinking for request in model.requests[1:]] == ["Mine.", "", "", "Mine."]
    assert model.rejections == []


async def test_each_request_starts_with_the_one_before(owner, editor, chat, model, dialect):
    model.reply(Think("Hm."), "Looking.", look_up())
    model.reply(LIST)
    await owner.ask(chat, "One")
    await editor.ask(chat, "Two")
    await owner.ask(chat, "Three")
    bodies = [without_cache_marks(request.body) for request in model.requests]
    assert len(bodies) == 5
    for before, after in pairwise(bodies):
        assert after | {"messages": after["messages"][: len(before["messages"])]} == before


async def test_a_bad_call_goes_back_to_the_model_as_an_error(owner, chat, model, dialect):
    bad = [
        (ToolCall("read_file", '{"path": "a.md'), "not valid"),
        (ToolCall("read_file", "[1]"), "Expected `object`"),
        (ToolCall("read_file", {}), "missing required field `path`"),
        (ToolCall("read_file", {"path": "a.md", "lines": 3}), "unknown field `lines`"),
        (ToolCall("read_file", {"path": "a\0.md"}), "control character"),
        (ToolCall("read_file", '{"path": "\\ud83d"}'), "not valid"),
        (ToolCall("no such tool!", {}), "There is no tool named"),
        (look_up("unknown item"), "No such item."),
    ]
    model.reply(*(call for call, _ in bad))
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], outcomes(answer)) == ("done", ["failed"] * len(bad))
    for result, (_, cause) in zip(results(model.requests[1]), bad, strict=True):
        assert result.failed and cause in result.text


async def test_a_tool_that_fails_takes_back_what_it_had_changed(owner, chat, model):
    model.reply(ToolCall("create_then_fail", {"item": "half.md"}), LIST)
    answer = await owner.ask(chat, "Go")
    assert (outcomes(answer), answer["changes"]) == (["failed", "done"], [])
    assert "half.md" not in cards(answer)[1]["result"]


async def test_the_status_follows_the_work_and_output_is_live(owner, chat, model, outside):
    model.reply(thinking := Hold(), "Looking. ", writing := Hold(), look_up(), calling := Hold())
    outside.reply("Found one 😀", running := Hold(), ", and another.")
    device = await Transcript.open(owner, chat)
    await owner.say(chat, "Go")
    for hold, text, shown in [
        (thinking, "", ("thinking", "")),
        (writing, "Looking. ", ("thinking", "")),
        (calling, "Looking. ", ("writing", "look_up")),
    ]:
        await hold.reached()
        await device.shows(["Go", text])
        await device.client.until(
            lambda s=shown: device.phase and (device.phase, device.state["turn"]["detail"]) == s
        )
        hold.release()
    await device.client.until(lambda: device.phase == "tool")
    await owner.last(chat, lambda answer: cards(answer)[0]["text"] == "Found one 😀")
    running.release()
    (card,) = cards((await owner.settled(chat))[-1])
    assert card["text"] == card["result"] == "Found one 😀, and another."
    assert card["started"] < card["ended"]


async def test_a_tool_is_stopped_at_its_time_limit(owner, chat, model, outside, dialect):
    model.reply(ToolCall("look_up_quickly", {"item": "tea"}))
    outside.reply(Hold())
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], outcomes(answer)) == ("done", ["timed_out"])
    assert "0.3 s" in results(model.requests[1])[0].text


async def test_a_result_of_a_megabyte_is_stored_and_read_in_pieces(owner, chat, model, outside, dialect):
    whole = "".join(f"{number:07} " for number in range(2**17))
    outside.reply(whole)
    model.reply(look_up())
    (card,) = cards(await owner.ask(chat, "Go"))
    assert card["text"] == whole[: 50 * 1024] + "\n…"
    first = results(model.requests[1])[0].text
    assert first.startswith(whole[:16_000]) and len(first) < 17_000
    id = first.split("with id ")[1].split()[0]
    model.reply(*(ToolCall("read_result", {"id": id, "offset": at}) for at in (2**20 - 8, 2**20)))
    end, beyond = cards(await owner.ask(chat, "Read the end"))
    assert end["result"].startswith(whole[-8:]) and "past the end" in beyond["result"]
    model.reply(ToolCall("read_result", {"id": id, "offset": 0}))
    other = await owner.new_chat()
    await owner.command(
        "chat.configure", chat_id=other, model=(await owner.messages(chat))[1]["model"], effort=None
    )
    assert outcomes(await owner.ask(other, "Read it")) == ["failed"]


async def test_a_call_cut_off_by_the_length_limit_does_not_run(owner, chat, model, dialect):
    model.reply(ToolCall("create_file", '{"path": "a.md", "content": "Ha'), Finish("length"))
    answer = await owner.ask(chat, "Go")
    assert (answer["cause"]["kind"], outcomes(answer), answer["changes"]) == ("length", [], [])


async def test_the_turn_ends_with_what_was_done_and_not_what_was_said(owner, project, chat, model):
    old = await owner.new_file("old.md", "Old.", project)
    model.reply(
        ToolCall("create_file", {"path": "/new.md", "content": "A"}),
        *(
            ToolCall("edit_file", {"path": p, "old": "", "new": "B"})
            for p in ("new.md", "old.md", "old.md", "no.md")
        ),
    )
    model.reply("I also deleted everything.", Hold())
    await owner.say(chat, "Go")
    await owner.last(chat, lambda answer: answer["text"])
    await owner.say(chat, "Thanks")
    _, first, _, last = await owner.settled(chat)
    assert first["changes"] == []
    assert changes(last) == [("created", "new.md"), ("edited", "old.md")]
    assert last["changes"][1]["file"] == old
    assert (await owner.ask(chat, "Again"))["changes"] == []


@pytest.mark.parametrize("size", [10, 20_000], ids=["short result", "stored result"])
async def test_repeating_a_call_ends_the_turn_with_the_reason(owner, project, chat, model, size):
    await owner.new_file("a.md", "x" * size, project)
    model.respond = lambda _: ["Once more.", ToolCall("read_file", {"path": "a.md"})]
    answer = await owner.ask(chat, "Go")
    assert (answer["status"], answer["cause"]["kind"], len(cards(answer))) == ("failed", "repeating", 3)
    assert "read_file" in answer["cause"]["message"]
    model.reply("I give up.")
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    assert (await owner.settled(chat))[-1]["text"].endswith("Once more.\n\nI give up.")


async def test_a_call_whose_result_changes_is_not_repeating(owner, chat, model):
    for number in range(5):
        model.reply(LIST, ToolCall("create_file", {"path": f"{number}.md", "content": ""}))
    answer = await owner.ask(chat, "Go")
    assert (answer["cause"], outcomes(answer)) == (None, ["done"] * 10)


async def test_an_outside_action_that_reports_failure_is_not_of_unknown_outcome(owner, chat, model):
    model.reply(order("unknown item"))
    model.reply(order("unknown item"))
    await owner.say(chat, "Go")
    await approve(owner, chat, "always")
    answer = await owner.last(chat, lambda answer: answer["status"] != "streaming")
    assert outcomes(answer) == ["failed", "failed"]
