"""`plait chat` in a terminal."""

from tests.browser.network import Network
from tests.support.scripted_model import Hold, ToolCall
from tests.support.transcript import cards, said, statuses
from tests.terminal.screen import Terminal

QUESTIONS = [
    {
        "question": "Which colours?",
        "options": [{"label": c} for c in ("Red", "Green", "Blue")],
        "multiple": True,
    },
    {"question": "What name?"},
]


async def test_it_streams_steers_stops_and_resumes_without_doubling(plait, workspace, owner, chat, model):
    await owner.ask(chat, "Earlier")
    async with Network(workspace.port) as network:
        terminal = await Terminal.start(plait, workspace, "chat", "--chat", chat, "--url", network.url)
        await terminal.shows("You said: Earlier")

        model.reply("The first words ", Hold(), "never come.")
        terminal.enter("Begin")
        await terminal.shows("The first words")
        model.reply("Steered: alpha ", cut := Hold(), "beta ", back := Hold(), "gamma ", Hold())
        terminal.enter("Другое, please")
        await terminal.shows("Steered: alpha")

        network.cut()
        await terminal.shows("Offline")
        cut.release()
        await owner.last(chat, lambda answer: "beta" in answer["text"])
        network.restore()
        await terminal.shows("alpha beta")
        back.release()
        await terminal.shows("alpha beta gamma")

        terminal.press("\x03")
        await terminal.shows("Stopped.")
        await terminal.is_idle()
        terminal.press("\x1b[200~two\rlines\x1b[201~\r")
        await terminal.shows("You said: two\nlines")
        await terminal.is_idle()
        terminal.press("\x04")
        assert (await terminal.running.result()).code == 0
    await terminal.shows(f"plait chat --chat {chat}")
    messages = await owner.messages(chat)
    assert said(messages)[2::2] == ["Begin", "Другое, please", "two\nlines"]
    assert statuses(messages)[3::2] == ["interrupted", "stopped", "done"]
    for words in ("Begin", "The first words", "Другое", "alpha", "beta", "gamma"):
        assert terminal.text.count(words) == 1, terminal.text


async def test_it_answers_questions_and_approvals(plait, workspace, owner, chat, model):
    model.reply(ToolCall("ask_user", {"questions": QUESTIONS}))
    model.reply(ToolCall("place_order", {"item": "paint"}), ToolCall("place_order", {"item": "a yacht"}))
    model.reply("All settled.")
    terminal = await Terminal.start(plait, workspace, "chat", "--chat", chat, "Go")
    await terminal.shows("3. Blue")
    terminal.enter("7")
    await terminal.shows("Choose from 1 to 3")
    await terminal.shows("? 7")
    terminal.enter("\x7f1, 3")
    await terminal.shows("What name?")
    terminal.enter("Harbour")
    await terminal.shows('{"item": "paint"}')
    terminal.enter("yes")
    await terminal.shows('{"item": "a yacht"}')
    terminal.enter("n")
    await terminal.shows("All settled.")
    assert terminal.text.index("? Harbour") < terminal.text.index("answered.")
    await terminal.is_idle()
    terminal.press("\x03")
    assert (await terminal.running.result()).code == 130
    asked, paint, yacht = cards((await owner.settled(chat))[-1])
    assert [(reply["chosen"], reply["text"]) for reply in asked["replies"]] == [
        (["Red", "Blue"], ""),
        ([], "Harbour"),
    ]
    assert (paint["status"], yacht["status"]) == ("done", "denied")


async def test_no_text_can_drive_the_terminal_and_a_long_paragraph_stays_whole(plait, workspace, model):
    sequences = "\x1b]0;TITLE\x07 \x1b[2J \x9b31m \x1b]52;c;eA==\x1b\\ \r\x08 \u202e"
    words = [f"w{number}" for number in range(400)]
    model.reply(
        "Split: \x1b",
        f"]0;TITLE\x07 {sequences}\n",
        " ".join(words[:300]) + " ",
        hold := Hold(),
        " ".join(words[300:]),
        ToolCall("ask_user", {"questions": [{"question": sequences, "options": [{"label": sequences}]}]}),
    )
    terminal = await Terminal.start(plait, workspace, "chat", "Go", rows=12, columns=60)
    await terminal.shows("w299")
    hold.release()
    await terminal.shows("/skip")
    assert "Split: ␛]0;TITLE␇" in terminal.text
    assert terminal.screen.title == ""
    for sequence in ("\x1b]", "\x07", "\x1b[2J", "\x9b", "\u202e"):
        assert sequence not in terminal.raw.decode()
    assert "".join(words) in "".join(terminal.text.split())
