"""Where skills and commands lie in a project, and what their paths make their names."""

from plait.files import paths

SKILLS = "Skills"
COMMANDS = "Commands"
MAIN = "SKILL.md"


def name_of(path: str) -> str:
    """`Skills/Tax return/SKILL.md` is tax-return, and `Commands/git/log.md` is git:log."""
    _, *names = path.casefold().removesuffix(".md").split("/")
    names = names[:1] if paths.is_within(path, SKILLS) else names
    return ":".join("-".join(name.split()) for name in names)


def is_material(path: str) -> bool:
    names = path.casefold().split("/")
    return paths.is_within(path, SKILLS) and len(names) > 2 and names[2:] != [MAIN.casefold()]
