import pytest

from tests.support.scripted_model import EndEarly, Finish, Hold
from tests.support.tool_cards import changes
from tests.support.transcript import said, statuses

TEXT = "Начало 😀. Старая 👍 фраза. Middle. Old ending."


class Canvas:
    def __init__(self, file, device, replica):
        self.file, self.device, self.replica = file, device, replica

    def select(self, passage):
        start = str(self.replica.text).index(passage)
        return {
            "file_id": self.file,
            "text": passage,
            "spans": self.replica.text.spans(start, start + len(passage)),
        }

    async def type(self, before, text):
        at = str(self.replica.text).index(before)
        self.replica.text.splice(at, at, text)
        await self.device.settled()


@pytest.fixture
async def canvas(owner, project):
    file, device = await owner.new_file("a.md", TEXT, project), await owner.connect()
    return Canvas(file, device, await device.open(f"file:{file}"))


async def test_only_the_passage_is_rewritten_while_people_type_around_it(owner, chat, model, dialect, canvas):
    model.reply("Новая ", hold := Hold(), "🎉 фраза.\n")
    await owner.say(chat, "Make it new", selection=canvas.select(" Старая 👍 фраза. "))
    await owner.last(chat, lambda answer: answer["text"])
    await canvas.device.until(lambda: canvas.replica.peers)
    assert [peer.person.id for peer in canvas.replica.peers.values()] == ["agent"]
    assert await owner.file_text(canvas.file) == TEXT
    await canvas.type("Начало", "Ещё 😀 ")
    await canvas.type("Middle", "The ")
    hold.release()
    _, answer = await owner.settled(chat)
    assert await owner.file_text(canvas.file) == "Ещё 😀 Начало 😀. Новая 🎉 фраза. The Middle. Old ending."
    assert changes(answer) == [("edited", "a.md")]
    assert model.requests[0].tools == []
    await canvas.device.until(lambda: not any(peer.state for peer in canvas.replica.peers.values()))


async def test_two_rewrites_and_a_question_in_a_row_each_get_an_answer(owner, chat, model, dialect, canvas):
    model.reply(hold := Hold(), "Новая.")
    model.reply("New ending.")
    model.reply("Both are done.")
    await owner.say(chat, "One", selection=canvas.select("Старая 👍 фраза."))
    await hold.reached()
    await owner.say(chat, "Two", selection=canvas.select("Old ending."))
    await owner.say(chat, "Done?")
    hold.release()
    messages = await owner.settled(chat)
    assert said(messages) == ["One", "Новая.", "Two", "Done?", "New ending.", "Both are done."]
    assert set(statuses(messages)) == {"done"}
    assert await owner.file_text(canvas.file) == "Начало 😀. Новая. Middle. New ending."


async def test_a_passage_that_was_edited_meanwhile_is_left_alone(owner, chat, model, canvas):
    model.reply(hold := Hold(), "New ending.")
    await owner.say(chat, "Make it new", selection=canvas.select("Old ending."))
    await canvas.type("ending", "but good ")
    hold.release()
    _, answer = await owner.settled(chat)
    assert (answer["cause"]["kind"], answer["text"], answer["changes"]) == ("stale", "New ending.", [])
    assert await owner.file_text(canvas.file) == TEXT.replace("ending", "but good ending")


async def test_a_rewrite_lands_whole_after_a_broken_stream(owner, chat, model, canvas):
    model.reply("A new and much ", EndEarly())
    model.reply("new and much better ending.")
    await owner.ask(chat, "Improve", selection=canvas.select("Old ending."))
    assert (await owner.file_text(canvas.file)).endswith("Middle. A new and much better ending.")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["New ", Finish("length")], "ending."),
        (["New ", Hold()], "ending."),
        (["No.", Finish("refusal")], "New ending."),
    ],
    ids=["cut off", "stopped", "refused"],
)
async def test_an_unfinished_rewrite_changes_nothing_until_continued(
    owner, chat, model, canvas, first, second
):
    model.reply(*first)
    model.reply(second)
    await owner.say(chat, "Improve", selection=canvas.select("Old ending."))
    if isinstance(first[-1], Hold):
        await owner.last(chat, lambda answer: answer["text"])
        await owner.command("turn.stop", chat_id=chat)
    _, answer = await owner.settled(chat)
    assert await owner.file_text(canvas.file) == TEXT
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    await owner.settled(chat)
    assert await owner.file_text(canvas.file) == TEXT.replace("Old", "New")
