"""The tool that loads a skill."""

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.skills import invoking, library


class UseSkill(Arguments):
    name: str


@tool("reads")
async def use_skill(arguments: UseSkill, work: Work) -> Outcome:
    """Load the instructions of one of the skills that are listed for you, with the names of its files."""
    sql, project, name = work.chat.tx.sql, work.chat.head.project, arguments.name.strip(" /").casefold()
    skills = await library.of(sql, project, "skill")
    for skill in skills:
        if skill.name == name and skill.header.for_model:
            return Outcome(await invoking.loaded(sql, project, skill, ""))
    names = ", ".join(skill.name for skill in skills if invoking.is_for_model(skill))
    raise ToolError(f"There is no skill named {arguments.name!r} for you to load. The skills are: {names}.")
