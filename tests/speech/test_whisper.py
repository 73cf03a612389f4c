"""A real Whisper model, on speech that espeak-ng makes."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest

from plait.config import Config
from plait.speech import decoding, local
from plait.speech.sounds import EngineError
from tests.support.scripted_speech import encoded
from tests.support.waiting import until
from tests.support.workspace import Workspace

ENGLISH = "Please send the report to the team before the meeting on Friday."
RUSSIAN = "Добрый день. Сегодня хорошая погода. Спасибо большое за вашу работу."


def spoken(text, voice, pause=0):
    if not (espeak := shutil.which("espeak-ng")):
        pytest.skip("espeak-ng is not installed")
    wav = subprocess.run(
        [espeak, "-v", voice, "-s", "140", "--stdout", text], capture_output=True, check=True
    ).stdout
    samples = np.frombuffer(wav[44:], "<i2")
    return encoded(np.append(np.zeros(pause * 22_050, "<i2"), samples), "mp3", "mp3", rate=22_050)


def share_heard(said, heard):
    said, heard = (set(re.findall(r"\w+", text.lower())) for text in (said, heard))
    return len(said & heard) / len(said)


async def test_a_local_model_transcribes_for_the_agent_with_times():
    async with Workspace.running(PLAIT_SPEECH="true", PLAIT_SPEECH_MODEL="openai/whisper-tiny") as workspace:
        owner = await workspace.account()
        chat = await owner.new_chat()
        await owner.say(
            chat, "", attachments=[await owner.attachment("call.mp3", spoken(ENGLISH, "en-us", 190))]
        )
        await until(lambda: workspace.model.requests, 200)
        note = (await owner.messages(chat))[0]["parts"][0]["heard"]
        assert share_heard(ENGLISH, note["text"]) >= 0.8, note
        assert re.search(r"\[0:03:(09|10)\] Please", await owner.file_text(note["file"]))
        assert "Traceback" not in workspace.log


async def test_a_model_that_cannot_be_had_names_the_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for model, cause in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "has no model.bin, nor config.json"),
    ]:
        with pytest.raises(EngineError, match=cause):
            await local.listen(Config(speech_model=str(model)), bytes(32_000))


@pytest.mark.smoke
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("said", "voice", "language"), [(ENGLISH, "en-us", None), (RUSSIAN, "ru", "ru")], ids=["en", "ru"]
)
async def test_the_default_model_hears_english_and_russian(said, voice, language):
    """Russian is named, since Whisper takes espeak-ng's accent for another language."""
    decoding.cut(spoken(said, voice), samples := io.BytesIO())
    passages = await local.listen(Config(speech_language=language), samples.getvalue())
    heard = " ".join(passage.text for passage in passages)
    print(heard)
    assert share_heard(said, heard) >= 0.7
