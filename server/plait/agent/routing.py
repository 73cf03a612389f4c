"""Decides, for a chat set to Auto, whether the light model will do."""

import re

from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import FilePart

_EASY_CHARACTERS = 300
# Code, file references, formulas, and English and Russian words that ask for reasoning or for making something.
_DEMANDING = re.compile(
    r"`|\$\$|\d\s*[*/^=]\s*\d|\b(?:prove|derive|analy[sz]|compar|debug|refactor|implement|design|plan|why|writ|edit|creat"
    r"|fix|file|step|докаж|выведи|анализ|проанализ|сравн|отлад|реализ|спроектир|план|почему|напиш|созда|исправ|файл|шаг)",
    re.IGNORECASE,
)


async def is_easy(chat: Chat, answer: Post) -> bool:
    """A short, plain request is easy, unless it has attachments or follows up work with tools."""
    if any(post.part(0, FilePart) for post in await chat.prompts_of(answer)):
        return False
    asked = ""
    async for post in chat.back_from(answer.message.parent):
        if post.message.role == "assistant":
            if post.calls():
                return False
            break
        asked += "".join(part.text for part in post.parts())
    return len(asked) <= _EASY_CHARACTERS and not _DEMANDING.search(asked)
