import pytest

from plait.models.conversation import Image, Said
from tests.models.replay import ask
from tests.support.samples import picture
from tests.support.scripted_model import Fail

LOOK = Said("Look", (Image("a", "image/png", picture()),))


@pytest.mark.parametrize(
    ("status", "words", "sent_again"),
    [
        (400, "Invalid content type. image_url is only supported by certain models.", False),
        (400, "unknown variant `image_url`, expected `text`", False),
        (404, "No endpoints found that support image input", False),
        (400, "Could not process image", True),
    ],
)
async def test_a_refused_image_becomes_a_note(gateway, model, endpoint, status, words, sent_again):
    model.reply(Fail(status, words))
    await ask(gateway, endpoint, LOOK)
    await ask(gateway, endpoint, LOOK)
    assert [len(request.images) for request in model.requests] == [1, 0, int(sent_again)]
    assert "cannot see" in model.requests[1].messages[0].text
