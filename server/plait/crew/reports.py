"""What a subagent or a task has to show for its turn, read from its transcript."""

from typing import NamedTuple

from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import Change, Message, Source, ToolPart, Usage
from plait.chats.usage import total
from plait.crew import prompts
from plait.projects.shape import WorkOutcome

_MAX_SOURCES = 150
_RESEARCH = ("search_web", "read_page")
_CALLS_RETOLD = 40
_ARGUMENT_CHARACTERS = 200
_RESULT_CHARACTERS = 300


class Report(NamedTuple):
    outcome: WorkOutcome
    last: Message
    """The answer that ended the turn."""
    text: str
    """Its closing words or, if it was cut short, all that it wrote."""
    calls: list[ToolPart]
    changes: list[Change]
    usage: Usage | None

    @property
    def sources(self) -> list[Source]:
        """Those that it read come first."""
        found = sorted((it for call in self.calls for it in call.sources), key=lambda it: not it.read)
        distinct: dict[str, Source] = {}
        for source in found:
            distinct.setdefault(source.url or source.title, source)
        return list(distinct.values())[:_MAX_SOURCES]

    @property
    def incomplete(self) -> str:
        """The tools of research that left a gap, which the same call did not fill another time."""
        whole = {(it.name, it.arguments) for it in self.calls if it.status == "done" and not it.incomplete}
        gaps = {it.name for it in self.calls if (it.name, it.arguments) not in whole}
        # A task's subagents pass theirs on.
        gaps |= {name for it in self.calls if it.child for name in it.incomplete.split("; ")}
        return "; ".join(name for name in _RESEARCH if name in gaps)

    def for_model(self, stopped_because: str) -> str:
        sections = [self.text, prompts.changed(self.changes)]
        if self.outcome != "done":
            why = self.last.cause.message if self.last.cause else f"It was stopped because {stopped_because}."
            sections.insert(
                0, f"PARTIAL REPORT: the work is not finished, so do not present it as complete. {why}"
            )
            sections += [_retold(self.calls)] if self.calls else []
        return "\n\n".join(filter(None, sections)) or "It finished without a word."


def _retold(calls: list[ToolPart]) -> str:
    lines = (
        f"- {call.name} {call.arguments[:_ARGUMENT_CHARACTERS]}: {call.status}. {call.result[:_RESULT_CHARACTERS]}"
        for call in calls[-_CALLS_RETOLD:]
    )
    return "\n".join(["Its last calls, shortened:", *lines])


def _texts(answer: Post, since_step: int = 0) -> list[str]:
    return [text for text in answer.texts(since_step) if text.strip()]


async def take(child: Chat) -> Report:
    """Of a turn that has ended. Its list of changes moves to the parent, so that it is reverted in one place."""
    answers: list[Post] = []
    async for post in child.exchange():
        if post.message.role == "assistant":
            if answers and post.message.turn != answers[0].message.turn:
                break
            answers.insert(0, post)
    last = answers[-1].message
    changes, last.changes = last.changes, []
    answers[-1].save()
    outcome: WorkOutcome = "partial" if last.cause else "done" if last.status == "done" else "stopped"
    child.listing["outcome"] = outcome
    closing = _texts(answers[-1], last.steps - 1) if outcome == "done" else []
    texts = closing or [text for answer in answers for text in _texts(answer)]
    calls, usage = [c for it in answers for _, c in it.calls()], total(*(it.message.usage for it in answers))
    return Report(outcome, last, "\n\n".join(texts), calls, changes, usage)
