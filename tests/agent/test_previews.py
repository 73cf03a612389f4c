import json

import pytest

from tests.support.scripted_model import Hold, ToolCall
from tests.support.typists import Typist
from tests.support.waiting import until

TEXT = "Start 😀. Old passage 👍 End."
NEW = '😀 "Новое"\n' + "".join(f"word{number} " for number in range(80))


class Watcher(Typist):
    """Stitches the pieces together, as the editor does."""

    written = b""

    @property
    def states(self):
        peers = self.replica.peers.values()
        return [json.loads(peer.state) for peer in peers if peer.state and peer.person.id == "agent"]

    async def previews(self, expected):
        """The text may go on, since a pause falls only between tokens."""

        def stitched():
            for state in self.states:
                text, offset = state["preview"]["text"], state["preview"]["offset"]
                assert len(text) <= 300 and 2 * offset <= len(self.written)
                self.written = self.written[: 2 * offset] + text.encode("utf-16-le")
            return self.written.decode("utf-16-le").startswith(expected)

        await self.device.until(stitched)

    @property
    def marked(self):
        anchor, head = (self.states[0]["cursor"][end]["item"] for end in ("anchor", "head"))
        start, end = self.replica.text.locate([(item["client"], item["clock"], 1) for item in (anchor, head)])
        return str(self.replica.text)[start:end]


@pytest.fixture
async def file(owner, project):
    return await owner.new_file("a.md", TEXT, project)


@pytest.fixture
async def watcher(editor, file):
    return await Watcher.open(editor, file)


async def test_an_edit_shows_as_it_is_written_and_lands_whole(owner, chat, model, dialect, file, watcher):
    arguments = {"path": "a.md", "old": "Old passage 👍", "new": NEW}
    model.reply(ToolCall("edit_file", arguments, hold := Hold(), after="word70 "))
    model.reply(Hold())
    await owner.say(chat, "Go")
    await watcher.previews(NEW[: NEW.index("word70")])
    assert watcher.marked == "Old passage 👍" and await owner.file_text(file) == TEXT
    hold.release()
    await watcher.sees(f"Start 😀. {NEW} End.")
    await until(lambda: not watcher.states)


async def test_a_stopped_rewrite_of_the_whole_leaves_nothing(owner, chat, model, file, watcher):
    model.reply(ToolCall("write_file", {"path": "a.md", "content": NEW}, Hold(), after="word3 "))
    await owner.say(chat, "Go")
    await watcher.previews(NEW[:20])
    assert watcher.marked == TEXT
    await owner.command("turn.stop", chat_id=chat)
    await until(lambda: not watcher.states)
    assert await owner.file_text(file) == TEXT


async def test_a_selections_new_text_shows_over_words_by_several_people(owner, chat, model, watcher):
    await watcher.type("Old ", "long ")
    model.reply("\nNew words ", Hold())
    await owner.say(chat, "Renew", selection=watcher.select("Old long passage"))
    await watcher.previews("New words")
    assert watcher.marked == "Old long passage"
