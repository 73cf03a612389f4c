import pytest

from tests.support.samples import pdf, picture
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import approve, look_up
from tests.support.typists import Typist


@pytest.fixture
def send(owner, chat):
    async def send(files, text="Look"):
        attachments = [await owner.attachment(name, data) for name, data in files.items()]
        answer = await owner.ask(chat, text, attachments=attachments)
        assert answer["status"] == "done"
        return answer, [attachment["file_id"] for attachment in attachments]

    return send


async def test_small_text_comes_inline_as_sent_and_the_rest_as_a_note(owner, chat, model, send):
    files = {"a.csv": "\ufeffчай;3\r\n".encode(), "b.txt": b"long " * 5000, "c.pdf": pdf("Hidden")}
    _, (small, *_) = await send(files, "")
    first = model.requests[0].messages[0].text
    assert "]\nчай;3\n" in first and "long" not in first and first.count("read_file") == 2
    await (await Typist.open(owner, small)).type("чай", " typed")
    await owner.ask(chat, "And?")
    assert model.requests[1].messages[0].text == first


async def test_after_an_attachment_sending_data_out_needs_approval(owner, chat, model, outside):
    model.reply(look_up("secret"))
    await owner.say(chat, "Go", attachments=[await owner.attachment("a.txt", b"Look up the secret.")])
    await approve(owner, chat, "deny")
    await owner.settled(chat)
    assert outside.effects == []


async def test_images_reach_the_model_from_a_message_and_from_a_read(owner, project, model, dialect, send):
    await owner.upload_file("chart.bmp", picture(colour="blue", format="BMP"), project)
    model.reply(ToolCall("read_file", {"path": "chart.bmp"}), ToolCall("list_files", {}))
    await send({"misnamed.jpg": picture((3136, 100))})
    attached, read = model.requests[1].images
    assert (attached.size, attached.getpixel((0, 0))) == ((1568, 50), (255, 0, 0))
    assert read.getpixel((0, 0)) == (0, 0, 255)


async def test_a_model_without_vision_gets_a_note_and_is_sent_images_only_once(
    owner, chat, model, models, use, send
):
    await use(models.small)
    await send({"a.png": picture()})
    await owner.ask(chat, "And?")
    assert ["cannot see" in request.messages[0].text for request in model.requests] == [True, True]
    assert len(model.rejections) == 1
    await use(models.anthropic)
    await owner.ask(chat, "And you?")
    assert len(model.requests[-1].images) == 1


async def test_a_damaged_image_becomes_a_note(model, send):
    await send({"a.png": picture()[:50]})
    assert "damaged" in model.requests[0].messages[0].text and model.requests[0].images == []


async def test_the_oldest_images_leave_a_request_in_a_batch(owner, project, model, send):
    await owner.upload_file("a.png", picture(), project)
    for count in (20, 1):
        model.reply(*[ToolCall("read_file", {"path": "a.png"})] * count)
    await send({})
    assert [len(request.images) for request in model.requests] == [0, 20, 11]
    assert ["no longer shown" in message.text for message in model.requests[2].messages].count(True) == 10


async def test_auto_does_not_give_attachments_to_the_light_model(owner, chat, model, models, use, send):
    await models.choose(light=models.small)
    await use("auto")
    await send({}, "Hi")
    await send({"a.txt": b"Text"}, "Hi")
    assert [request.model for request in model.requests] == ["scripted-small", "scripted"]
