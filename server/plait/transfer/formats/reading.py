"""Tells whose export a conversation comes from by its fields, so files need no particular name."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plait.transfer.formats import chatgpt, claude, open_webui
from plait.transfer.formats.conversation import Conversation
from plait.transfer.splitting import Broken

_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


class Foreign(Broken):
    """It is in none of the formats."""


class _Outline(Struct):
    title: Any = None
    name: Any = None
    mapping: Raw = Raw()
    chat_messages: Raw = Raw()
    chat: Raw = Raw()
    history: Raw = Raw()
    messages: Raw = Raw()


def read(data: bytes) -> Conversation | tuple[str, Broken]:
    """A conversation, or its title and what is wrong with it."""
    # Browsers write half of a surrogate pair where a text was cut inside an emoji.
    data = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    title = ""
    try:
        outline = msgspec.json.decode(data, type=_Outline)
        title = str(outline.title or outline.name or "")
        if outline.mapping:
            return msgspec.json.decode(data, type=chatgpt.Export, strict=False).read()
        if outline.chat_messages:
            return msgspec.json.decode(data, type=claude.Export, strict=False).read()
        if outline.chat or outline.history or outline.messages:
            return msgspec.json.decode(data, type=open_webui.Export, strict=False).read()
        return title, Foreign("It is not a conversation from ChatGPT, Claude or Open WebUI.")
    except msgspec.DecodeError as error:
        return title, Broken(f"It is damaged: {error}.")
    except UnicodeDecodeError:
        return title, Broken("It is not UTF-8. Import the file as it was downloaded.")
    except Broken as error:
        return title, error
