"""Questions and approvals as text, and typed lines as their answers."""

import json
import re
from contextlib import suppress
from typing import Any

from plait.chats.shape import Question, Reply, ToolPart
from plait.client import Said
from plait.terminal.plain import one_line
from plait_sync.problems import Refusal

_DECISIONS = {"y": "allow", "yes": "allow", "n": "deny", "no": "deny"} | {
    word: word for word in ("allow", "deny", "always")
}


class Card:
    """A card with several questions shows one at a time."""

    def __init__(self, said: Said, index: int, call: ToolPart) -> None:
        self._call, self._index, self._message = call, index, said.message.id
        self._replies: list[Reply] = []
        self.key = (said.message.id, index, call.approval and call.approval.expires)

    @property
    def text(self) -> str:
        call = self._call
        if call.status == "approval":
            return _approval(call)
        if call.secret:
            return f"The agent asks for the secret {one_line(call.secret)}. Give it in the web app, or type /skip."
        question = call.questions[len(self._replies)]
        count = f" ({len(self._replies) + 1} of {len(call.questions)})" if len(call.questions) > 1 else ""
        lines = [f"Question{count}: {question.question}"]
        for number, option in enumerate(question.options, 1):
            lines.append(
                one_line(f"  {number}. {option.label}{option.description and ': '}{option.description}")
            )
        choice = ("numbers, " if question.multiple else "a number, ") if question.options else ""
        return "\n".join([*lines, f"Type {choice}your own answer, /skip or /decide."])

    def answer(self, line: str) -> dict[str, Any] | None:
        """The command that settles the card, or None if it has a further question."""
        line, card = line.strip(), {"message_id": self._message}
        if self._call.status == "approval":
            if line.lower() not in _DECISIONS:
                raise Refusal("invalid", "Answer with yes, no or always.")
            return {
                "type": "tool.decide",
                **card,
                "parts": [self._index],
                "decision": _DECISIONS[line.lower()],
            }
        if self._call.secret:
            if line != "/skip":
                raise Refusal("invalid", "That was not sent: a secret goes through the web app's form.")
            return {"type": "tool.cancel", **card, "part": self._index}
        replies = [*self._replies, _reply(self._call.questions[len(self._replies)], line)]
        if len(replies) < len(self._call.questions):
            self._replies = replies
            return None
        return {"type": "tool.answer", **card, "part": self._index, "replies": replies}


def open_cards(said: Said) -> list[Card]:
    return [
        Card(said, index, part)
        for index, part in enumerate(said.parts)
        if isinstance(part, ToolPart) and part.status in ("approval", "question")
    ]


def _approval(call: ToolPart) -> str:
    """The arguments are shown whole, since they are what is being allowed."""
    arguments = call.arguments
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False)
    lines = [f"Allow {call.name}?", f"  {arguments}"]
    if call.approval and call.approval.repeat:
        lines.append("  An earlier attempt may already have taken effect.")
    if call.approval and call.approval.secrets:
        lines.append(f"  It would be given these secrets: {', '.join(call.approval.secrets)}")
    return "\n".join([*map(one_line, lines), "Type yes, no, or always for this tool in this project."])


def _reply(question: Question, line: str) -> Reply:
    if line in ("/skip", "/decide"):
        return Reply("skip" if line == "/skip" else "decide")
    labels = [option.label for option in question.options]
    # An option may itself be a number.
    if named := [label for label in labels if label.casefold() == line.casefold()]:
        return Reply("answer", named[:1])
    if not labels or not re.fullmatch(r"[0-9]{1,2}([,\s]+[0-9]{1,2})*", line):
        return Reply("answer", text=line)
    numbers = sorted({int(number) for number in re.findall("[0-9]+", line)})
    if numbers[0] < 1 or numbers[-1] > len(labels) or (len(numbers) > 1 and not question.multiple):
        raise Refusal(
            "invalid", f"Choose {'from' if question.multiple else 'one of'} 1 to {len(labels)}, or use words."
        )
    return Reply("answer", [labels[number - 1] for number in numbers])
