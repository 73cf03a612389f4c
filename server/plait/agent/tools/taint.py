"""What steers later chats must not be written on the word of untrusted content.

A call is judged by what it changed, before that commits, so no tool or script has a way round the check.

`Head.tainted` is set wherever untrusted content enters a chat, and never cleared: the content stays in the model's
history, or in a summary of it. `Turn.tainted` is its value when the present step was asked for, so a call that was
written beside a read, before its result, is not held up.
"""

from collections.abc import Sequence

from plait.agent.tools.tool import Tool
from plait.chats.shape import Change, ToolPart, Turn
from plait.files import paths
from plait.memory import notes
from plait.skills import layout

GUARDED_FOLDERS = (notes.FOLDER, layout.SKILLS, layout.COMMANDS)


class NeedsApproval(Exception):
    """Rolls a call back. It runs again once a person allows it."""


def is_guarded(path: str) -> bool:
    return any(paths.is_within(path, folder) for folder in GUARDED_FOLDERS)


def check(turn: Turn, call: ToolPart, tool: Tool, changes: Sequence[Change]) -> None:
    """A script reads and writes in one call, so a tool whose own result is untrusted always counts."""
    if (call.approval and call.approval.allowed) or not (turn.tainted or tool.untrusted):
        return
    touched = (path for change in changes if change.file for path in (change.name, change.was) if path)
    if (tool.lasting and turn.tainted) or any(map(is_guarded, touched)):
        raise NeedsApproval
