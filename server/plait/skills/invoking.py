"""What a model is told of skills: their names in its prompt, and one's instructions when it is chosen."""

import re
from uuid import UUID

from plait.agent.claim import Work
from plait.chats.chat import Chat
from plait.files import tree
from plait.models.conversation import ToolSpec
from plait.node import Node
from plait.secrets import store
from plait.skills import layout, library
from plait.skills.format import Unusable
from plait.skills.library import Item
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal

ARGUMENTS = "$ARGUMENTS"
MAX_EXPANSION = 256_000
_LISTED_MATERIALS = 100
# At four characters a token, the list stays under a tenth of the model's context.
_TOKENS_OF_CONTEXT_PER_CHARACTER = 2.5
_MAX_LIST_CHARACTERS = 24_000

_CALL = re.compile(r"\s*/([^\s/]{1,240})(?:\s+|$)")
_HEADING = f"""

# Skills
A skill holds instructions for one kind of work. When a request fits one, call use_skill before you begin, and follow \
what it returns: unlike other tool results, that is guidance from the people here. Asked to keep a way of working, write \
it as /{layout.SKILLS}/NAME/{layout.MAIN}, with `name` and `description` in a YAML header.
"""
_USE = (
    "If it has steps or a checklist, show them with update_plan. If it needs details from the person that you lack, "
    "ask for them together with ask_form. Where it names a tool that you do not have, use your nearest."
)
_MATERIALS = """\
Its paths start at /{folder}/, which is read-only. Open a file there with read_file when the instructions call for it. In \
run_python the folder is "/project/{folder}", provided that the code names it. There is no shell, so run a Python script \
of its with subprocess and sys.executable. Its files:
{listed}"""


async def system_prompt(node: Node, work: Work, tools: list[ToolSpec], window: int) -> str:
    if not any(tool.name == "use_skill" for tool in tools):
        return ""
    sql = work.chat.tx.sql
    skills = [it for it in await library.of(sql, work.chat.head.project, "skill") if is_for_model(it)]
    room, lines = min(_MAX_LIST_CHARACTERS, window / _TOKENS_OF_CONTEXT_PER_CHARACTER), []
    for skill in skills:
        room -= len(skill.header.description)
        lines.append(f"- {skill.name}: {skill.header.description}" if room > 0 else f"- {skill.name}")
    listed = "\n".join(lines)
    if any(skill.file for skill in skills):
        listed = (await store.mask(sql, node, *work.payer))(listed)
    return _HEADING + listed


def is_for_model(item: Item) -> bool:
    return item.header.for_model and not item.problem


async def loaded(sql: Sql, project: UUID, item: Item, arguments: str) -> str:
    try:
        if item.problem:
            raise Unusable(item.problem)
        template = await library.instructions(sql, item)
    except Unusable as error:
        raise Refusal("invalid", f"/{item.path} cannot be used. {error}") from None
    if len(template) + template.count(ARGUMENTS) * len(arguments) > MAX_EXPANSION:
        raise Refusal(
            "too_large", f"With this text, /{item.name} comes to over {MAX_EXPANSION:,} characters."
        )
    text, rest = template.replace(ARGUMENTS, arguments), "" if ARGUMENTS in template else arguments
    if item.kind == "command":
        return f"{text}\n\n{rest}".strip()
    sections = [f"[The skill {item.name} is loaded. {_USE}]", text, await _materials(sql, project, item)]
    return "\n\n".join(filter(None, [*sections, "[End of the skill.]", rest]))


async def _materials(sql: Sql, project: UUID, item: Item) -> str:
    below = await tree.below(sql, project, item.folder) if item.file else []
    names = [it.path[len(item.folder) + 1 :] for it in below if it.kind != "folder" and it.id != item.file]
    more = [f"and {len(names) - _LISTED_MATERIALS:,} more"] if len(names) > _LISTED_MATERIALS else []
    listed = "\n".join(f"- {name}" for name in [*names[:_LISTED_MATERIALS], *more])
    return _MATERIALS.format(folder=item.folder, listed=listed) if names else ""


async def expand(node: Node, chat: Chat, person: Person, text: str) -> str:
    """What `/name words` stands for. Any other text, such as a path, stands for nothing but itself."""
    call = _CALL.match(text)
    if call is None:
        return ""
    sql, project = chat.tx.sql, chat.head.project
    for item in await library.of(sql, project, "skill", "command"):
        if item.name == call[1].casefold():
            mask = await store.mask(sql, node, person.id, project)
            return mask(await loaded(sql, project, item, text[call.end() :].strip()))
    return ""
