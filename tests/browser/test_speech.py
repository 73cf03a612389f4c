import pytest
from playwright.async_api import expect

from tests.browser.conftest import CONTEXT
from tests.browser.handing import pick
from tests.browser.network import Network
from tests.browser.screen import answers, button, chat_path, choose, composer, questions, saved, say, sidebar
from tests.support.scripted_speech import ScriptedSpeech, encoded, tones
from tests.support.waiting import until

# Headless Chromium has no voices.
VOICES = """
const voice = (lang, localService) => ({ lang, localService, name: lang, voiceURI: lang, default: false })
window.said = []
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } }
Object.defineProperty(window, 'speechSynthesis', { value: {
  getVoices: () => [voice('en-US', false), voice('en-GB', true), voice('ru-RU', true)],
  speak(utterance) { if (utterance.text) { said.push([utterance.voice.lang, utterance.text]); window.saying = utterance } },
  cancel() { window.saying?.onerror({ error: 'interrupted' }); window.saying = null },
} })
"""
STORED_CHUNKS = """async (person) => {
  const result = (request) => new Promise((done) => { request.onsuccess = () => done(request.result) })
  const db = await result(indexedDB.open(`plait-recordings-${person}`))
  const count = await result(db.transaction('chunks').objectStore('chunks').count())
  db.close()
  return count
}"""


@pytest.fixture
async def with_microphone(chromium, executable, tmp_path):
    """Opens a browser whose microphone says one word over and over."""
    (sound := tmp_path / "sound.wav").write_bytes(encoded(tones("bravo")))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={sound}"]
    browser, errors = await chromium.launch(executable_path=executable, args=flags), []

    async def open_context(url, account):
        context = await browser.new_context(**CONTEXT, base_url=url)
        context.on("weberror", lambda error: errors.append(error.error.message))
        await context.add_cookies([{"name": "plait_session", "value": account.token, "url": url}])
        return context

    yield open_context
    await browser.close()
    assert errors == []


async def test_a_dictation_survives_everything_and_enters_the_draft_once(with_microphone):
    async with ScriptedSpeech.with_workspace() as workspace, Network(workspace.port) as network:
        owner, speech, network.spares_assets = await workspace.account(), workspace.speech, True
        context = await with_microphone(network.url, owner)
        path = chat_path(owner, await owner.new_chat())
        page, other = await context.new_page(), await context.new_page()

        async def record(page):
            await button(page, "Dictate").click()
            await expect(page.get_by_text("Listening")).to_be_visible()

            async def has_sound():
                return await page.evaluate(STORED_CHUNKS, owner.id) >= 2

            await until(has_sound)

        await other.goto(path)
        await page.goto(path)
        await button(page, "Dictate").click()
        await expect(page.get_by_text("Plait may not use the microphone")).to_be_visible()
        await context.grant_permissions(["microphone"])
        await button(page, "Dictate").click()
        await button(page, "Cancel").click()
        await expect(other.get_by_text("A recording is under way")).to_be_hidden()

        # The tab dies while it records with no connection, and two others find what it left.
        await composer(page).fill("Say")
        await saved(page)
        network.cut()
        await record(page)
        await page.close()
        await expect(other.get_by_text("Kept on this device")).to_be_visible()
        speech.gate.clear()
        network.restore()
        page = await context.new_page()
        await page.goto(path)
        await until(lambda: speech.arrived)
        await other.reload()
        await expect(other.get_by_text("Transcribing…")).to_be_visible()
        speech.gate.set()
        for tab in (page, other):
            await expect(tab.get_by_text("Transcribing…")).to_be_hidden()
            await expect(composer(tab)).to_have_value(f"Say {speech.heard[0]}")
        assert len(speech.heard) == 1
        assert "bravo" in speech.heard[0]

        speech.failures = {"bravo": 401}
        await composer(page).fill("")
        await record(page)
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("alert")).to_contain_text("did not accept its key")
        speech.failures = {}
        await button(page, "Try again").click()
        await until(lambda: len(speech.heard) == 2)
        await expect(composer(page)).to_have_value(speech.heard[1])
        await expect(composer(page)).to_be_focused()
        await page.keyboard.type("!")
        await expect(composer(other)).to_have_value(f"{speech.heard[1]}!")
        await expect(page.get_by_text("Transcribing…")).to_be_hidden()
        assert await page.evaluate(STORED_CHUNKS, owner.id) == 0
        assert not await workspace.sql("SELECT FROM blobs")

        await pick(button(page, "Attach files"), {"memo.wav": encoded(tones("alpha", "чарли"))})
        await button(page, "Send").click()
        await page.get_by_role("button", name="Transcript of memo.wav").click()
        await expect(questions(page)).to_contain_text("alpha чарли")

        speech.failures = {"bravo": 401}
        await record(page)
        await button(page, "Finish dictating").click()
        await expect(other.get_by_role("alert")).to_contain_text("did not accept its key")
        await choose(page, sidebar(page).get_by_role("button", name=owner.name), "Sign out")
        await button(page, "Erase and sign out").click()
        await expect(button(page, "Sign in")).to_be_visible()

        async def is_erased():
            return await page.evaluate("indexedDB.databases()") == []

        await until(is_erased)
        assert "Traceback" not in workspace.log


async def test_with_no_engine_answers_are_still_read_aloud(workspace, owner, open_page):
    workspace.model.reply("# The **plan**\n\n```sh\nmake\n```\n\nЭто второй шаг.\n\nThis is the last.")
    page = await open_page(workspace, owner, None)
    await page.add_init_script(VOICES)
    await page.goto("/")
    await button(page, "Dictate").click()
    await expect(page.get_by_text("Dictation is not set up on this server")).to_be_visible()
    await pick(button(page, "Attach files"), {"memo.wav": encoded(tones("alpha"))})
    await say(page, "Plan it")
    await expect(questions(page)).to_contain_text("memo.wav was not transcribed. Transcription is not set up")

    await button(answers(page), "Read aloud").click()
    await page.wait_for_function("() => said.length === 1")
    await page.evaluate("saying.onend()")
    await page.wait_for_function("() => said.length === 2")
    await button(answers(page), "Stop reading").click()
    await expect(button(answers(page), "Read aloud")).to_be_focused()
    assert await page.evaluate("[said, saying]") == [
        [["en-GB", "The plan"], ["ru-RU", "Это второй шаг."]],
        None,
    ]

    await button(answers(page), "Read aloud").click()
    await page.wait_for_function("() => said.length === 3")
    await sidebar(page).get_by_text("New chat").first.click()
    await page.wait_for_function("() => saying === null")
