"""How a tool is declared."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar, get_type_hints
from uuid import UUID

import msgspec

from plait.agent.claim import Work
from plait.chats.shape import Caution, Change, Form, Proposed, Question, Source
from plait.node import Node
from plait.tables.plans import TablePlan

Effect = Literal["reads", "changes", "repeatable", "outside"]
"""
reads, changes: works inside Plait, on `Work`. Its effect and its result commit together.
    With slow work to do, it returns `Later`.
repeatable: acts outside, on `Outside`, and is run again with the same key after a crash.
outside: acts outside at most once. Its intent is recorded first.
"""


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Outside(NamedTuple):
    key: str
    """The same for every attempt at one call."""
    output: Callable[[str], None]
    """Shows text on the card while the tool runs."""
    node: Node
    secrets: Mapping[str, str]
    """The values of the secrets that the call names."""
    mask: Callable[[str], str]
    """For a text that the tool is about to cut, since a piece of a secret is not recognised."""
    chat: UUID


class Outcome(NamedTuple):
    result: str = ""
    changes: Sequence[Change] = ()
    questions: list[Question] | None = None
    """Makes the call wait for a person's replies, which become its result."""
    image: UUID | None = None
    """The blob of an image that the model is shown with the result."""
    secret: str = ""
    """Makes its one question a protected form for the secret of this name."""
    proposed: Proposed | None = None
    """Makes its one question a card that people can edit and accept."""
    child: UUID | None = None
    """The chat of the subagent or task that it began."""
    form: Form | None = None
    """Makes its questions the fields of a form."""
    schedule: UUID | None = None
    """The schedule that it made or stopped."""
    sources: Sequence[Source] = ()
    incomplete: str = ""
    """What a search could not cover."""


Commit = Callable[[Work], Awaitable[Outcome]]
"""Makes a call's changes, in the transaction that records its result."""


class Proposal(NamedTuple):
    """Changes that wait for approval of their plan. The call then runs again, and asks again if the plan differs."""

    plan: TablePlan
    commit: Commit


Later = Callable[[Outside], Awaitable[Outcome | Commit | Proposal]]
"""Runs with no lock or transaction held. It changes nothing itself, so after a crash the call starts over."""


class ToolError(Exception):
    """A failure that the model is told about. Whatever the tool changed inside Plait is rolled back."""


class Unknown(Exception):
    """A failure after which an action outside Plait may or may not have happened."""


class Tool(msgspec.Struct, kw_only=True):
    name: str
    description: str
    arguments: Any
    """The type that its JSON is decoded to."""
    run: Callable[[Any, Any], Awaitable[Outcome | Later]]
    effect: Effect
    target: Callable[[Any, Work], Awaitable[str]] | None
    secrets: Callable[[Any], Sequence[str]] | None
    sends_data: bool
    untrusted: bool
    ends_answer: bool
    seconds: float
    schema: dict[str, Any] | None = None
    """What the model is shown, where it does not come from `arguments`."""
    caution: Callable[[Any, Work], Awaitable[Caution | None]] | None = None
    """Gives a reason why a call must wait for approval, whatever is always allowed."""
    version: str = ""
    """Of a definition that can change. An approval is void once it has."""
    key_of: str = ""
    """The service whose stored key it sends."""
    lasting: bool = False
    unvetted: bool = False
    """Whether its description is untrusted content."""
    prepare: Callable[[], None] | None = None

    @property
    def is_inside(self) -> bool:
        return self.effect in ("reads", "changes")


def define(
    name: str,
    description: str,
    arguments: type[Any],
    run: Callable[[Any, Outside], Awaitable[Any]],
    effect: Literal["repeatable", "outside"],
    **options: Any,
) -> Tool:
    """A tool that acts outside, and that only some chats have. `run` gives an `Outcome` or a `Commit`."""
    usual: dict[str, Any] = {
        "target": None,
        "secrets": None,
        "sends_data": False,
        "ends_answer": False,
        "seconds": 120,
    }
    return Tool(
        name=name,
        description=description,
        arguments=arguments,
        run=run,
        effect=effect,
        untrusted=True,
        **usual | options,
    )


TOOLS: dict[str, Tool] = {}
"""The tools that every chat has."""

F = TypeVar("F", bound=Callable[[Any, Any], Awaitable[Outcome | Later]])


def tool(
    effect: Effect,
    *,
    target: Callable[[Any, Work], Awaitable[str]] | None = None,
    secrets: Callable[[Any], Sequence[str]] | None = None,
    sends_data: bool = False,
    untrusted: bool = False,
    lasting: bool = False,
    ends_answer: bool = False,
    seconds: float = 120,
    prepare: Callable[[], None] | None = None,
) -> Callable[[F], F]:
    """Registers a function as a tool. The model sees its name, its docstring and its `arguments` type.

    target: gives the version of what the call would change. The call then waits for approval, as every
        `outside` call does, and is void if that version changes first.
    secrets: gives the names of the secrets that a call needs, from its arguments. Every call waits for approval.
    sends_data: its arguments leave Plait, so it waits for approval once the chat has read untrusted content.
    untrusted: its result is such content, as that of every tool that acts outside is.
    lasting: what it changes inside Plait steers later turns, so it waits for approval in a tainted chat. A tool
        that changes a file in one of `taint.GUARDED_FOLDERS` does so without saying it.
    ends_answer: when it follows the answer's text, the model is not asked again.
    prepare: called when the model begins a call, to start what is slow to load.
    """

    def register(run: F) -> F:
        TOOLS[run.__name__] = Tool(
            name=run.__name__,
            description=" ".join(inspect.cleandoc(run.__doc__ or "").split()),
            arguments=get_type_hints(run)["arguments"],
            run=run,
            effect=effect,
            target=target,
            secrets=secrets,
            sends_data=sends_data,
            untrusted=untrusted or effect in ("repeatable", "outside"),
            lasting=lasting,
            ends_answer=ends_answer,
            seconds=seconds,
            prepare=prepare,
        )
        return run

    return register
