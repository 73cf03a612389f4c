"""Questions and approvals as text, and typed lines as their answers."""

import json
import re
from contextlib import suppress
from typing import Any

from plait.chats.shape import Question, Reply, ToolPart
from plait.client import Said
from plait.tables.plans import TablePlan
from plait.terminal.plain import one_line
from plait_sync.problems import Refusal

_DECISIONS = {"y": "allow", "yes": "allow", "n": "deny", "no": "deny"} | {
    word: word for word in ("allow", "deny", "always")
}


class Card:
    """A card with several questions shows one at a time."""

    def __init__(self, chat: str, said: Said, index: int, call: ToolPart) -> None:
        self._call, self._index = call, index
        self._address = {"chat_id": chat, "message_id": said.message.id}
        self._replies: list[Reply] = []
        self._plans = [call.approval.plan.digest] if call.approval and call.approval.plan else []
        self.key = (said.message.id, index, call.approval and call.approval.expires, *self._plans)

    @property
    def text(self) -> str:
        call = self._call
        if call.status == "approval":
            return _approval(call)
        if call.secret:
            return f"The agent asks for the secret {one_line(call.secret)}. Give it in the web app, or type /skip."
        if call.proposed:
            what = one_line(f"the {call.proposed.kind} {call.questions[0].question}")
            return f"The agent proposes {what}. Accept it in the web app, or type /skip."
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
        line, card = line.strip(), self._address
        if self._call.status == "approval":
            if line.lower() not in _DECISIONS:
                raise Refusal("invalid", "Answer with yes, no or always.")
            return {
                "type": "tool.decide",
                **card,
                "parts": [self._index],
                "plans": self._plans,
                "decision": _DECISIONS[line.lower()],
            }
        if self._call.secret or self._call.proposed:
            if line != "/skip":
                raise Refusal("invalid", "That was not sent: this card is filled in through the web app.")
            return {"type": "tool.cancel", **card, "part": self._index}
        replies = [*self._replies, _reply(self._call.questions[len(self._replies)], line)]
        if len(replies) < len(self._call.questions):
            self._replies = replies
            return None
        return {"type": "tool.answer", **card, "part": self._index, "replies": replies}


def open_cards(chat: str, said: Said) -> list[Card]:
    return [
        Card(chat, said, index, part)
        for index, part in enumerate(said.parts)
        if isinstance(part, ToolPart) and part.status in ("approval", "question")
    ]


def _approval(call: ToolPart) -> str:
    """The arguments are shown whole, since they are what is being allowed."""
    arguments = call.arguments
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False)
    lines = [f"Allow {call.name}?", f"  {arguments}"]
    if call.approval and call.approval.plan:
        lines += [f"  {line}" for line in _plan(call.approval.plan)]
    if call.approval and call.approval.caution:
        lines.append("  The agent has read outside content, which could have told it to do this.")
    if call.approval and call.approval.repeat:
        lines.append("  An earlier attempt may already have taken effect.")
    if call.approval and call.approval.secrets:
        lines.append(f"  It would be given these secrets: {', '.join(call.approval.secrets)}")
    return "\n".join([*map(one_line, lines), "Type yes, no, or always for this tool in this project."])


def _plan(plan: TablePlan) -> list[str]:
    counts = {
        "added": plan.added,
        "changed": plan.changed,
        "deleted": plan.deleted,
        "there already": plan.present,
        "repeated in the file": plan.repeated,
        "with a value that does not fit": plan.invalid,
    }
    return [
        f"Rows of {plan.path}: {', '.join(f'{count:,} {what}' for what, count in counts.items() if count) or 'none'}",
        *(f"{column.source} becomes {column.name} ({column.type})" for column in plan.columns if column.name),
        *(
            f"{change.row}, {change.column}: {change.before} becomes {change.after}"
            for change in plan.changes
        ),
        *(f"Left out: {line}" for line in plan.left_out),
        *(
            f"{each.value} in {each.column} can be read in two ways. Choose in the web app."
            for each in plan.unclear
        ),
    ]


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
