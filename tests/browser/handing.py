"""The ways in which a person hands the app a file."""

import io

from PIL import Image

TRANSFER = """files => {
    const transfer = new DataTransfer()
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name))
    return transfer
}"""


def picture(colour, size=(1600, 1000)):
    Image.new("RGB", size, colour).save(output := io.BytesIO(), "PNG")
    return output.getvalue()


async def pick(opener, files):
    """`files` is a path, or bytes by name."""
    if isinstance(files, dict):
        files = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    async with opener.page.expect_file_chooser() as chooser:
        await opener.click()
    await (await chooser.value).set_files(files)


async def drop(target, texts):
    transfer = await target.page.evaluate_handle(TRANSFER, texts)
    for event in ("dragover", "drop"):
        await target.dispatch_event(event, {"dataTransfer": transfer})


async def paste(target, texts):
    await target.evaluate(
        """(field, clipboardData) =>
            field.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true, cancelable: true}))""",
        await target.page.evaluate_handle(TRANSFER, texts),
    )
