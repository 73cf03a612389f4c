"""Repairs a history into the shape that the strictest provider accepts.

Each repair depends only on earlier entries, so a growing history keeps its prefix and stays cached.
"""

import hashlib
import re

import msgspec
from msgspec.structs import replace

from plait.models.conversation import Answered, Call, Entry, Request, Result, Said, Text, Thinking

_FAILED = "The call failed: "
_UNSEEN = "\n[There is an image here that you cannot see. Say so if it matters.]"
_decode_object = msgspec.json.Decoder(dict).decode


def is_object(arguments: str) -> bool:
    try:
        _decode_object(arguments)
    except (ValueError, RecursionError):
        return False
    return True


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def result_text(result: Result) -> str:
    """A result for a place that has no flag for failure."""
    return _FAILED + result.text if result.failed else result.text


def without_images(request: Request) -> Request:
    history = [
        entry
        if isinstance(entry, Answered) or not entry.images
        else replace(entry, text=entry.text + _UNSEEN, images=())
        for entry in request.history
    ]
    return replace(request, history=history)


def repaired(request: Request, valid_id: re.Pattern[str]) -> list[Entry]:
    """The history with nothing blank, no two answers in a row, unique valid ids and object arguments."""
    entries: list[Entry] = []
    taken: set[str] = set()
    awaited: dict[str, list[str]] = {}
    for entry in request.history if request.tools else _without_calls(request.history):
        if isinstance(entry, Said):
            entries.append(replace(entry, text="(empty message)") if is_blank(entry.text) else entry)
        elif isinstance(entry, Result):
            text = "(no output)" if is_blank(entry.text) else entry.text
            entries.append(replace(entry, call_id=awaited[entry.call_id].pop(0), text=text))
        else:
            blocks: list[Text | Thinking | Call] = []
            for block in entry.blocks:
                if isinstance(block, Call):
                    call = _repaired_call(block, valid_id, taken)
                    awaited.setdefault(block.id, []).append(call.id)
                    blocks.append(call)
                elif isinstance(block, Thinking) or not is_blank(block.text):
                    blocks.append(block)
            if all(isinstance(block, Thinking) for block in blocks):
                continue
            if entries and isinstance(entries[-1], Answered):
                entries[-1].blocks.extend(blocks)
            else:
                entries.append(Answered(blocks))
    return entries


def _repaired_call(call: Call, valid_id: re.Pattern[str], taken: set[str]) -> Call:
    call_id = call.id
    while call_id in taken or not valid_id.fullmatch(call_id):
        # Nine letters and digits is the one form that every provider takes.
        call_id = hashlib.sha256(f"{len(taken)}:{call_id}".encode()).hexdigest()[:9]
    taken.add(call_id)
    arguments = call.arguments
    if is_blank(arguments):
        arguments = "{}"
    elif not is_object(arguments):
        arguments = msgspec.json.encode({"invalid_json": arguments}).decode()
    return Call(call_id, _valid_name(call.name), arguments)


def _valid_name(name: str) -> str:
    """A model can invent a tool name that its own provider refuses to read back."""
    if not (name.isascii() and name.isidentifier()):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return name[:64] or "_"


def _without_calls(history: list[Entry]) -> list[Entry]:
    """Retells calls as text: with no tools in a request, servers refuse them or leave them out."""
    entries: list[Entry] = []
    for entry in history:
        if isinstance(entry, Result):
            entry = Said(f"[Tool result]\n{result_text(entry)}", entry.images)
        elif isinstance(entry, Answered) and any(isinstance(block, Call) for block in entry.blocks):
            entry = Answered(
                [
                    Text(f"[Called {block.name} with {block.arguments}]")
                    if isinstance(block, Call)
                    else block
                    for block in entry.blocks
                    if not isinstance(block, Thinking)
                ]
            )
        entries.append(entry)
    return entries
