import asyncio
import re
import sys

from plait.client import Conversation
from tests.support.scripted_model import Hold
from tests.support.waiting import until
from tests.support.workspace import ROOT


async def test_the_documented_bot_reads_a_chat_and_edits_a_canvas(workspace, owner, chat, model):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/terminal.md").read_text(), re.DOTALL)
    assert len([line for line in example.splitlines() if line]) == 10
    file = await owner.new_file(text="# List\n- [ ] bread\n")
    for text in ("todo: bread", "Hello", "todo: молоко"):
        await owner.ask(chat, text)
    bot = await asyncio.create_subprocess_exec(
        sys.executable, "-c", example, workspace.url, owner.token, chat, file
    )

    async def canvas_is(text):
        async def matches():
            assert bot.returncode is None
            return await owner.file_text(file) == text

        await until(matches)

    try:
        await canvas_is("# List\n- [ ] bread\n- [ ] молоко\n")
        model.reply("todo: from the agent, word by word")
        await owner.ask(chat, "Anything else?")
        await canvas_is("# List\n- [ ] bread\n- [ ] молоко\n- [ ] from the agent, word by word\n")
    finally:
        bot.kill()
        await bot.wait()


async def test_without_history_a_reader_starts_with_the_answer_being_written(owner, chat, model):
    conversation = Conversation(await owner.connect(), chat)
    model.reply("Half ", hold := Hold(), "and half.")
    await conversation.send("Old")
    await owner.last(chat, lambda answer: answer["text"])

    async def has_half():
        return [said.text for said in (await conversation.read())[1]] == ["Old", "Half "]

    await until(has_half)
    finished = conversation.finished()
    first = asyncio.create_task(anext(finished))
    await asyncio.sleep(0)  # The replicas are open, so one step takes the reader past its starting point.
    hold.release()
    assert (await first).text == "Half and half."
    await conversation.send("New")
    assert [(await anext(finished)).text for _ in range(2)] == ["New", "You said: New"]
