"""The main job, with the built-in model. The first run downloads it."""

import pytest

from tests.support.account import records
from tests.support.transcript import Transcript
from tests.support.waiting import until
from tests.support.workspace import Workspace


@pytest.mark.smoke
async def test_the_built_in_model_answers_and_rewrites_a_selection():
    async with Workspace.running(PLAIT_MODEL_URL=None, PLAIT_LOCAL_MODEL=None) as workspace:
        owner = await workspace.account()
        chat = await owner.new_chat()
        device = await Transcript.open(owner, chat)
        await owner.say(chat, "What is the capital of France? Answer in one sentence.")
        await until(lambda: device.state["turn"] is None and device.state["numbered"] == 2, 3000)
        answer = (await owner.messages(chat))[-1]
        print(answer["model"], answer["text"], answer["usage"])
        assert answer["status"] == "done"
        assert "Paris" in answer["text"]
        index = await device.client.open(f"project:{owner.project}")
        await until(lambda: records(index, "chats")[chat]["titled"] == "model", 300)
        print(records(index, "chats")[chat]["title"])

        before, sentence, after = "# Note\n\n", "Send me the report now.", "\n\nThe end."
        file = await owner.new_file(text=before + sentence + after)
        text = (await device.client.open(f"file:{file}")).text
        selection = {
            "file_id": file,
            "text": sentence,
            "spans": text.spans(len(before), len(before + sentence)),
        }
        await owner.say(chat, "Make it more polite", selection=selection)
        text.append(" Typed meanwhile.")
        await until(lambda: device.state["turn"] is None and device.state["numbered"] == 4, 300)
        rewritten = (await owner.messages(chat))[-1]["text"].strip()
        print(rewritten)
        assert rewritten != sentence
        assert await owner.file_text(file) == f"{before}{rewritten}{after} Typed meanwhile."
