"""Publishes boards, and reads them as a visitor does."""

import io
from uuid import uuid4

from PIL import Image

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="9" cx="20" cy="20"/></svg>'


def png(colour="teal"):
    Image.new("RGB", (40, 40), colour).save(output := io.BytesIO(), "PNG")
    return output.getvalue()


async def publish(account, *files, project=None, board=None, audience="link", name="Report", **fields):
    """The board's id, and the path for its readers."""
    board = board or str(uuid4())
    fields |= {"project_id": project or account.project, "audience": audience, "name": name}
    await account.command("board.publish", board_id=board, file_ids=files, **fields)
    return board, await link_of(account, board)


async def link_of(account, board):
    return (await account.call("GET", f"/api/boards/{board}/link"))["path"]
