"""Keeps the tools' descriptions from filling a small context: the rarer ones are only named until they are asked for."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, tool
from plait.chats.pages import Post
from plait.models.conversation import ToolSpec
from plait.spending.amounts import BYTES_PER_TOKEN

_SHARE_OF_CONTEXT = 0.25
_AT_HAND = frozenset(
    {"ask_user", "update_plan", "finish_goal", "remember", "use_skill", "read_result"}
    | {"list_files", "search_project", "read_file", "create_file", "edit_file", "write_file"}
)


class LoadTools(Arguments):
    names: Annotated[list[str], Meta(min_length=1, max_length=10)]


@tool("reads")
async def load_tools(arguments: LoadTools, work: Work) -> Outcome:
    """Get the descriptions of more tools, so that you can call them. You also have:"""
    return Outcome("Those of them that you have are now among your tools.")


def fitted(specs: list[ToolSpec], answer: Post, window: int) -> list[ToolSpec]:
    """All that do the work where they fit, and otherwise the usual ones and those that this answer has asked for."""
    working = [spec for spec in specs if spec.name != load_tools.__name__]
    if len(msgspec.json.encode(working)) <= _SHARE_OF_CONTEXT * window * BYTES_PER_TOKEN:
        return working
    shown = set(_AT_HAND)
    for _, call in answer.calls():
        shown.add(call.name)
        if call.name == load_tools.__name__:
            with suppress(msgspec.DecodeError, RecursionError):
                shown.update(msgspec.json.decode(call.arguments, type=LoadTools).names)
    shelved = ", ".join(spec.name for spec in working if spec.name not in shown)
    loader = [
        replace(spec, description=f"{spec.description} {shelved}.")
        for spec in specs
        if shelved and spec.name == load_tools.__name__
    ]
    return [spec for spec in working if spec.name in shown] + loader
