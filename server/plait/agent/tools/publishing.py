"""The tool that publishes files to a board."""

import time
from typing import Annotated, NamedTuple
from uuid import UUID, uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.tool import Arguments, Outcome, tool
from plait.boards import copies, publishing
from plait.boards.copies import Copy
from plait.commands import Name
from plait.projects import indexes
from plait.projects.shape import Audience, BoardEntry


class PublishFiles(Arguments):
    paths: Annotated[
        list[str], Meta(min_length=1, max_length=copies.MAX_FILES, description="Files or folders.")
    ]
    name: Annotated[Name, Meta(description="The board's title.")]
    audience: Annotated[
        Audience,
        Meta(description="project: its members only. link: anyone with the link; only when asked for."),
    ] = "project"


class _Plan(NamedTuple):
    sources: list[UUID]
    taken: list[Copy]
    replaces: tuple[UUID, BoardEntry] | None


async def _plan(arguments: PublishFiles, work: Work) -> _Plan:
    """Only a board for the same readers is replaced, so a call cannot widen or end a link that is out."""
    tx, project = work.chat.tx, work.chat.head.project
    sources = [(await places.existing(work.chat, path)).id for path in arguments.paths]
    taken = await copies.take(tx, project, sources)
    alike = (
        (UUID(id), entry)
        for id, entry in sorted((await indexes.boards(tx, project)).all().items())
        if entry.name.casefold().split() == arguments.name.casefold().split()
        and entry.audience == arguments.audience
        and (entry.expires is None or entry.expires > time.time())
    )
    return _Plan(sources, taken, next(alike, None))


async def _target(arguments: PublishFiles, work: Work) -> str:
    plan = await _plan(arguments, work)
    return f"{copies.digest(plan.taken)} {plan.replaces[0] if plan.replaces else 'new'}"


@tool("changes", target=_target, sends_data=True)
async def publish_files(arguments: PublishFiles, work: Work) -> Outcome:
    """Publish a read-only copy of files, with the images that they show, as a web page called a board. A board
    with the same name and audience is updated and keeps its link. A person is asked to approve this first."""
    plan = await _plan(arguments, work)
    await publishing.publish(
        work.chat.tx,
        work.chat.head.project,
        plan.replaces[0] if plan.replaces else uuid4(),
        name=arguments.name,
        audience=arguments.audience,
        expires=plan.replaces[1].expires if plan.replaces else None,
        sources=plan.sources,
        taken=plan.taken,
        publisher=work.turn.person,
    )
    # Viewers read this chat too, and only editors may hand out the link.
    return Outcome(
        f"{'Updated' if plan.replaces else 'Published'} the board {arguments.name!r}. You are not given its link: "
        "people copy it from Boards in the sidebar, where they can also set an expiry or revoke it."
    )
