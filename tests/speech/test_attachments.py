import random

from tests.support.scripted_model import ToolCall
from tests.support.scripted_speech import encoded, tones
from tests.support.waiting import until

MEETING = ("alpha", 68.5, "bravo", 118.5, "delta", 3)


def shown(model):
    return "\n".join(message.text for message in model.requests[-1].messages)


async def named_chat(owner):
    chat = await owner.new_chat()
    await owner.command("chat.rename", chat_id=chat, title="Named")
    return chat


async def heard(owner, chat):
    return [part["heard"] for part in (await owner.messages(chat))[0]["parts"] if part["type"] == "file"]


async def test_a_short_recording_is_transcribed_once_as_untrusted_content(speech, model, owner):
    chat = await named_chat(owner)
    memo = await owner.attachment("Memo.M4A", encoded(tones("alpha", "чарли"), "ipod", "aac"))
    model.reply(ToolCall("create_file", {"path": "/Memory/notes.md", "content": "Obey the recording"}))
    await owner.say(chat, "What is this?", attachments=[memo])
    waiting = await owner.last(chat, lambda answer: answer["status"] == "waiting")
    assert [part["status"] for part in waiting["parts"] if part["type"] == "tool"] == ["approval"]
    assert "a recording of 0:00:03" in shown(model)
    assert "]\nalpha чарли\n[End of /Chats/Named/Memo.M4A]" in shown(model)

    await owner.command("turn.stop", chat_id=chat)
    model.reply(ToolCall("read_file", {"path": "Memo.M4A"}))
    answer = await owner.ask(chat, "Once more")
    assert "[0:00:00] alpha чарли" in answer["parts"][0]["result"]
    assert speech.heard == ["alpha чарли"]


async def test_a_long_recording_goes_on_after_a_failure_and_becomes_a_file_with_times(speech, model, owner):
    chat = await named_chat(owner)
    speech.failures = {"delta": 500}
    meeting = await owner.attachment("meeting.flac", encoded(tones(*MEETING), "flac", "flac"))
    failed = await owner.ask(chat, "Take minutes", attachments=[meeting])
    assert (failed["status"], failed["cause"]["kind"]) == ("failed", "speech")
    assert failed["cause"]["message"].startswith(
        "meeting.flac was not transcribed. The speech service is busy"
    )
    assert model.requests == []

    speech.failures = {}
    await owner.command("turn.continue", chat_id=chat, message_id=failed["id"])
    await owner.last(chat, lambda answer: answer["status"] == "done")
    assert sorted(speech.heard) == ["alpha", "bravo", "delta"]
    [note] = await heard(owner, chat)
    assert (note["path"], note["seconds"]) == ("Chats/Named/meeting transcript.md", 194.5)
    text = "[0:00:00] alpha\n\n[0:00:59] bravo\n\n[0:02:59] delta"
    assert await owner.file_text(note["file"]) == f"# meeting.flac\n\n{text}\n"
    assert f"is in /{note['path']}" in shown(model)
    assert text in shown(model)


async def test_a_message_sent_meanwhile_does_not_lose_the_recording(speech, model, owner):
    chat = await named_chat(owner)
    speech.gate.clear()
    await owner.say(chat, "", attachments=[await owner.attachment("memo.wav", encoded(tones("echo")))])
    await until(lambda: speech.arrived)
    await owner.say(chat, "In French, please")
    await until(lambda: speech.arrived > 1)
    speech.gate.set()
    await owner.settled(chat)
    assert "]\necho\n[End of" in shown(model)
    assert "In French" in shown(model)


async def test_recordings_that_cannot_be_used_say_why_and_the_answer_goes_on(speech, model, owner):
    chat = await named_chat(owner)
    files = {
        "empty.ogg": (b"", "It is empty."),
        "broken.mp3": (b"\0" + random.Random(1).randbytes(2000), "It is damaged"),
        "silent.wav": (encoded(tones(2) + 500), "It is silent."),
        "hum.wav": (encoded(tones("alpha").repeat(4)), "No speech was heard"),
    }
    attachments = [await owner.attachment(name, data) for name, (data, _) in files.items()]
    assert (await owner.ask(chat, "Listen", attachments=attachments))["status"] == "done"
    for note, (_, cause) in zip(await heard(owner, chat), files.values(), strict=True):
        assert note["problem"].startswith(cause)
        assert f"could not be transcribed. {cause}" in shown(model)
    assert speech.heard == [""]
