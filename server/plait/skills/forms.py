"""A form is a card of questions whose answers have types. Any client that can answer questions can fill one in."""

import re
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats.shape import FieldKind, Form, FormField, Option, Question, Reply
from plait_sync.problems import Refusal

Label = Annotated[str, Meta(max_length=200, pattern=r"\S")]

_NUMBER = re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_MAX_NUMBER = 40


class Wanted(Struct, forbid_unknown_fields=True):
    label: Label
    kind: FieldKind = "text"
    options: Annotated[list[Label], Meta(max_length=30, description="For one_of and any_of.")] = []
    required: bool = False
    value: Annotated[str, Meta(max_length=2000, description="What it is filled in with at first.")] = ""


class AskForm(Arguments):
    title: Label
    fields: Annotated[list[Wanted], Meta(min_length=1, max_length=20)]


@tool("reads")
async def ask_form(arguments: AskForm, work: Work) -> Outcome:
    """Show a form and wait until it is filled in. Use it to gather several facts at once, as a skill may ask; for a
    decision, use ask_user. Fill in what you know already, and require only what you cannot do without."""
    questions, fields = [], []
    for wanted in arguments.fields:
        options = list(dict.fromkeys(wanted.options))
        if bool(options) != (wanted.kind in ("one_of", "any_of")):
            raise ToolError(f"{wanted.label!r}: one_of and any_of need options, and other kinds take none.")
        if wanted.value and (wanted.value not in options if options else _need(wanted.kind, wanted.value)):
            raise ToolError(
                f"{wanted.label!r}: its value must be {_need(wanted.kind, wanted.value) or 'an option'}."
            )
        questions.append(Question(wanted.label, [Option(it) for it in options], wanted.kind == "any_of"))
        fields.append(FormField(wanted.kind, wanted.required, wanted.value))
    return Outcome(questions=questions, form=Form(arguments.title, fields))


def _need(kind: FieldKind, text: str) -> str:
    """What a text should have been, if it is not that."""
    if kind == "number" and not (len(text) <= _MAX_NUMBER and _NUMBER.fullmatch(text)):
        return "a number, such as 1250.5"
    if kind == "date":
        try:
            date.fromisoformat(text)
        except ValueError:
            return "a date, such as 2030-01-31"
    return ""


def check(form: Form, questions: list[Question], replies: list[Reply]) -> None:
    """Leaving a field to the agent is always allowed, so that no form can hold a turn up."""
    for field, question, reply in zip(form.fields, questions, replies, strict=True):
        if reply.kind == "skip" and field.required:
            raise Refusal(
                "invalid", f"{question.question!r} is required. Fill it in, or leave it to the agent."
            )
        if reply.kind == "answer" and (need := _need(field.kind, reply.text.strip())):
            raise Refusal("invalid", f"{question.question!r} must be {need}.")
