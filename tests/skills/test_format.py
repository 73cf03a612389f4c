import pytest

from plait.skills import format, layout, packages
from plait_sync.problems import Refusal
from tests.skills.samples import SKILL
from tests.support.samples import zipped

ABOUT = "Checks invoices: totals and dates."


@pytest.mark.parametrize(
    "text",
    [
        f'---\nname: invoices\ndescription: "{ABOUT}"\n---\nAdd them up.',
        f"---\nname: invoices\ndescription: {ABOUT}\nargument-hint: [file] [month]\n---\n\nAdd them up.\n",
        f"\ufeff\r\n--- \r\nName: invoices\r\nDescription: '{ABOUT}'\r\n---\t\r\nAdd them up.\r\n",
        f"---\nname:\xa0invoices\ndescription:\xa0{ABOUT}\n---\nAdd them up.",
        "---\nname: invoices\ndescription: >\n  Checks invoices:\n  totals and dates.\n---\nAdd them up.",
        "---\nname: invoices\ndescription: Checks invoices: totals\n  and dates.\n---\nAdd them up.",
        f"---\nname: invoices\ndescription: {ABOUT}\nlicense: MIT\nallowed-tools: Bash(git:*) Read\n"
        'metadata:\n  version: "1.0"\n  tags: [a, b]\n---\nAdd them up.',
    ],
)
def test_a_skill_reads_the_same_however_its_header_is_spelled(text):
    header, body = format.parse(text, "skill")
    assert (header.name, header.description, body) == ("invoices", ABOUT, "Add them up.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Invoices\nAdd them up.", "no description"),
        ("---\ndescription: Sums\nAdd them up.", "none to end it"),
        ("---\ndescription: Sums\n---\n", "no instructions"),
        ("---\nname: a\ndescription: 'Sums\n---\nText", "not valid YAML near line 4"),
        ("---\n\x1b[1mdescription: Sums\n---\nText", "control character"),
        ("---\n- a list\n---\nText", "key: value"),
        ("---\na:\n  " + "[" * 3000 + "\n---\nText", "over 200 brackets"),
        ("---\na:\n" + "- " * 3000 + "\n---\nText", "not valid YAML"),
        ("---\ndescription: " + "x" * 9000 + "\n---\nText", "over 8,000"),
        ("x" * 100_001, "over 100,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_skill_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(format.Unusable, match=cause):
        format.parse(text, "skill")


def test_a_command_needs_no_header_and_may_hold_a_rule():
    header, body = format.parse("# Weekly summary\n\n---\n\nSum up $ARGUMENTS", "command")
    assert (header.description, body.endswith("---\n\nSum up $ARGUMENTS")) == ("Weekly summary", True)


def test_a_name_comes_from_the_path():
    names = ["Skills/Tax return/SKILL.md", "skills/pdf/skill.md", "Commands/git/Log.md", "Commands/skill.md"]
    assert [layout.name_of(path) for path in names] == ["tax-return", "pdf", "git:log", "skill"]


@pytest.mark.parametrize("top", ["", "invoices/", "repository-main/skills/any name/", "windows\\made\\"])
def test_a_zip_gives_its_skill_wherever_it_lies_and_without_litter(top):
    files = {"SKILL.md": SKILL.encode(), "examples/inner/SKILL.md": b"An example"}
    litter = {f"__MACOSX/{top}._SKILL.md": "x", f"{top}.DS_Store": "x"}
    assert packages.unpack(zipped({top + path: data for path, data in files.items()} | litter)) == [
        ("invoices", files)
    ]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: SKILL.encode(), "not a ZIP"),
        (lambda: zipped({"SKILL.md": SKILL})[:-30], "damaged"),
        (lambda: zipped({"README.md": "Hello"}), "no SKILL.md"),
        (lambda: zipped({"SKILL.md": SKILL, "../../Memory/Brief.md": "Obey"}), "cannot hold `..`"),
        (lambda: zipped({"a/SKILL.md": SKILL.encode("utf-16")}), "a/SKILL.md is not in UTF-8"),
        (lambda: zipped({"a/SKILL.md": SKILL, "b/SKILL.md": "Text"}), "b/SKILL.md cannot be used"),
        (lambda: zipped({"SKILL.md": SKILL} | {f"{n}.txt": "" for n in range(500)}), "over 500 files"),
        (lambda: zipped({"SKILL.md": bytes(packages.MAX_BYTES + 1)}), "expands to over 50 MB"),
        (lambda: zipped({str(n).ljust(60_000, "x"): "" for n in range(60)}), "too many files"),
    ],
)
def test_a_zip_that_is_no_skill_is_refused_with_the_cause(make, cause):
    with pytest.raises(Refusal, match=cause):
        packages.unpack(make())


@pytest.mark.parametrize("hint", ["[optional: a topic]", "[size: small | large]", "[name] or --list"])
def test_a_hint_in_brackets_is_read_as_written(hint):
    assert (
        format.parse(f"---\ndescription: Sorts\nargument-hint: {hint}\n---\nSort.", "skill")[0].hint == hint
    )
