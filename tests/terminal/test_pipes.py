"""`plait chat` in a script."""

import re
import signal

from tests.browser.network import Network
from tests.crew.cast import ASSISTANT, Cast, delegate
from tests.support.scripted_model import Fail, Finish, Hold, ToolCall
from tests.support.transcript import said


async def test_input_joins_the_message_and_only_the_answer_is_printed(plait, owner, project, model):
    model.reply("Looking.", ToolCall("list_files", {}))
    model.reply("Done \x1b[31mred.")
    result = await plait.run("chat", "--project", "shared", "Explain", input="\ufeffлог\n".encode())
    assert result[:2] == (0, "Looking.\n\nDone ␛[31mred.\n")
    assert "list_files" in result.err
    result = await plait.run("chat", "--project", project, "--continue", input=b"More")
    assert result == (0, "You said: More\n", "")
    asked = [message.text for message in model.requests[-1].messages if message.role == "user"]
    assert "Explain\n\nлог" in asked[0] and "\ufeff" not in asked[0]


async def test_an_answer_that_is_not_whole_exits_with_1(plait, model):
    model.reply(Fail(400, "No such thing"))
    result = await plait.run("chat", "One")
    assert result[:2] == (1, "") and "No such thing" in result.err
    model.reply("I cannot", Finish("refusal"))
    assert (await plait.run("chat", "Two")).code == 1


async def test_bad_input_is_refused_with_its_cause(plait, owner, viewer):
    chat = await owner.new_chat(await owner.new_project(viewer=viewer))
    for arguments, input, code, cause in [
        ([], b" \n", 2, "Give a message"),
        ([], b"x" * 300_000, 1, "256 KB"),
        ([], b"caf\xe9", 1, "not UTF-8"),
        (["--token", "wrong"], b"Hi", 1, "sign"),
        (["--project", "Nowhere"], b"Hi", 1, "plait projects"),
        (["--chat", chat, "--token", viewer.token], b"Hi", 1, "editor role"),
    ]:
        result = await plait.run("chat", *arguments, input=input)
        assert result[:2] == (code, "") and cause.lower() in result.err.lower(), result


async def test_a_card_exits_with_3_and_the_next_command_answers_it(plait, workspace, model):
    model.reply("I will order it.", ToolCall("place_order", {"item": "paint"}))
    model.reply("Ordered.")
    result = await plait.run("chat", "Buy paint")
    assert result.code == 3 and '{"item": "paint"}' in result.err
    chat = re.search(r"--chat (\S+) --answer", result.err)[1]
    result = await plait.run("chat", "--chat", chat, "--answer", "yes")
    assert result[:2] == (0, "I will order it.\n\nOrdered.\n")


async def test_it_resumes_without_doubling_and_ctrl_c_stops_the_turn(plait, workspace, owner, chat, model):
    model.reply("one two ", cut := Hold(), "three four ", Hold())
    async with Network(workspace.port) as network:
        running = await plait.start("chat", "--chat", chat, "--url", network.url, "Count")
        await running.says("one two ")
        network.cut()
        await running.says("connection was lost")
        cut.release()
        await owner.last(chat, lambda answer: "four" in answer["text"])
        network.restore()
        await running.says("four ")
        running.process.send_signal(signal.SIGINT)
        assert (await running.result())[:2] == (130, "one two three four \n")
        network.cut()
        result = await plait.run("chat", "--url", network.url, "Anyone?")
        assert result.code == 1 and "cannot be reached" in result.err
    messages = await owner.messages(chat)
    assert (said(messages), messages[-1]["status"]) == (["Count", "one two three four "], "stopped")


async def test_a_subagents_card_is_answered_from_its_parents_chat(plait, model):
    cast = Cast(model)
    cast.reply(ASSISTANT, delegate("Pick"))
    cast.reply("Pick", ToolCall("ask_user", {"questions": [{"question": "Which colour?"}]}))
    cast.reply(ASSISTANT, "It is picked.")
    result = await plait.run("chat", "Go")
    assert result.code == 3 and "Which colour?" in result.err
    assert (await plait.run("chat", "--continue", "--answer", "Teal"))[:2] == (0, "It is picked.\n")
    assert "Teal" in str(cast.requests["Pick"][-1].messages[-1])
