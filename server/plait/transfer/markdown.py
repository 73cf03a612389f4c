"""A chat's active branch as a Markdown document. Reasoning and tool results are left to the project's archive."""

import asyncio
import re
from datetime import UTC, datetime

from plait.chats.chat import Chat
from plait.chats.shape import IMPORTED, FilePart, Message, Part, SelectionPart, TextPart, ToolPart
from plait.tables import charts
from plait.transfer import references
from plait.transfer.references import Whole

_ENDINGS = {"interrupted": "Interrupted.", "stopped": "Stopped.", "failed": "Failed."}


async def read(chat: Chat) -> list[Whole]:
    return [references.whole(post) async for post in chat.back_from(chat.head.leaf)][::-1]


async def write(title: str, messages: list[Whole]) -> str:
    def written() -> str:
        blocks = [f"# {_plain(title)}", *(block for whole in messages for block in _message(*whole))]
        return "\n\n".join(filter(None, blocks)) + "\n"

    return await asyncio.to_thread(written)


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&$~]", r"\\\g<0>", " ".join(text.split()))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _message(message: Message, parts: list[Part]) -> list[str]:
    notes = [f"{datetime.fromtimestamp(message.at, UTC):%Y-%m-%d %H:%M} UTC"]
    notes += [_plain(message.model.partition("/")[2] or message.model)] if message.model else []
    notes += ["imported"] if message.author.id == IMPORTED else []
    notes += ["for people only"] if message.aside and message.role == "user" else []
    ending = message.cause.message if message.cause else _ENDINGS.get(message.status)
    blocks = [f"## {_plain(message.author.name)}", f"*{' · '.join(notes)}*", *map(_part, parts)]
    return [*blocks, f"*{_plain(ending)}*"] if ending else blocks


def _part(part: Part) -> str:
    match part:
        case TextPart():
            return _closed(part.text.strip("\n"))
        case SelectionPart():
            return f"From {_plain(part.path)}:\n\n{_quoted(part.text)}"
        case FilePart():
            return f"*Attached: {_plain(part.path.rpartition('/')[2])}*"
        case ToolPart() if part.replies:
            return _quoted(part.result.replace("\nA: ", "\n\nA: "))
        case ToolPart(name="chart_table", status="done") if chart := charts.BLOCK.search(part.result):
            return chart[0]
        case ToolPart():
            changed = "".join(f"; {it.action} {_plain(it.name)}" for it in part.changes if it.file)
            return f"*Tool: {_plain(part.name)} ({part.status.replace('_', ' ')}{changed})*"
    return ""


def _closed(text: str) -> str:
    """An answer that was cut off inside a code block would take the rest of the chat into it."""
    if "```" not in text and "~~~" not in text:
        return text
    from markdown_it import MarkdownIt

    last = MarkdownIt().disable("inline").parse(f"{text}\n\nend")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text
