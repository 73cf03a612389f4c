"""The tool that runs a script over a copy of the chat's folders, and brings its changes back."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Annotated

from msgspec import Meta
from platformdirs import user_cache_path

from plait.agent.claim import DATABASE_AWAY, Work
from plait.agent.tools import places
from plait.agent.tools.editing import Confirmation
from plait.agent.tools.tool import Arguments, Commit, Later, Outcome, Outside, ToolError, tool
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.files import chat_folders
from plait.sandbox import checks, saving, slots
from plait.sandbox.cache import Cache, imports_libraries
from plait.sandbox.checkout import MAX_FILES, Checkout, Root
from plait.sandbox.job import MB, Limits
from plait.sandbox.runner import Sandbox
from plait.sandbox.supervision import spare_bytes
from plait.sandbox.survey import Survey
from plait.skills import library

_FAILED_OUTPUT_CHARACTERS = 8000
_LISTED = 20
_MONTY = (
    "This server cannot run full Python, so the script ran in Monty, a subset of it. There are no libraries: no "
    "pandas, matplotlib, Office or PDF. You have open(), pathlib, json, csv, re, math, statistics, decimal, random, "
    "datetime, collections, itertools, functools, dataclasses, base64 and hashlib, but not io, zipfile or sys.exit. "
    "Write tables as CSV, charts as SVG or Mermaid and documents as Markdown, and tell the person of this limit "
    "if it affects what they asked for."
)


class RunPython(Arguments):
    code: Annotated[str, Meta(description="A whole Python script. Print what you want to see.")]
    confirm_removal: Confirmation = False


# The script has a limit of its own. This one also covers waiting for a place, and the first installation.
@tool("changes", untrusted=True, seconds=3600)
async def run_python(arguments: RunPython, work: Work) -> Later:
    """Run a Python script in a sandbox, to calculate, analyse data, or make and change files that are not plain
    text. There is no network, shell or pip. Each run starts fresh: only files carry over.

    Files: the current directory is a copy of this chat's working folder, with its attachments, so use relative
    paths such as "report.docx". A folder attached to the chat is at /project/ plus its path, and may be read-only.
    The project's other files are not there: ask for their folder to be attached. Put intermediate files in
    .scratch/, which is folded away, and give results descriptive names. If the script succeeds, the files that it
    made or changed are saved, merged with what people typed meanwhile; if it fails, none are. Deletions are not
    applied, and a renamed file becomes a copy: use delete_file and move_file. To keep a text file's line ends,
    open it with newline="".

    Libraries: pandas and numpy; matplotlib for charts (savefig to PNG or SVG, with a title and labelled axes);
    python-docx for DOCX; openpyxl and xlsxwriter for XLSX; python-pptx for PPTX; pypdf to split, merge and read
    PDFs; reportlab to make them (its own fonts lack Cyrillic: register matplotlib.get_data_path() +
    "/fonts/ttf/DejaVuSans.ttf"); Pillow. Given a template or a file to edit, open that file and first print its
    styles, layouts and placeholders; then change text run by run, so that its formatting stays, and save a filled
    template under a new name. In a workbook, write formulas for what should recalculate, and compute in Python any
    figure that you report: nothing here evaluates formulas.

    The result links each saved file. Documents and images are reopened, and the result says what was found and
    what was not checked. Fix what is wrong, and tell the person what was not checked."""
    attached = [Root(folder, writable) for folder, writable in await chat_folders.attached(work.chat)]
    skills = await library.named_in(work.chat.tx.sql, work.chat.head.project, arguments.code)
    attached += [Root(folder, False) for folder in skills]
    working, parent = Root(await chat_folders.existing(work.chat), True), work.chat.head.parent
    return partial(_run, arguments, working, attached, 1 if parent and parent.task else 0)


@cache
def _sandbox(config: Config) -> Sandbox:
    limits = Limits(config.sandbox_seconds, config.sandbox_memory_mb * MB, config.sandbox_disk_mb * MB)
    return Sandbox(Cache(user_cache_path("plait") / "sandbox"), limits, namespaces=config.sandbox == "auto")


async def _run(
    arguments: RunPython, working: Root, attached: list[Root], spared: int, outside: Outside
) -> Commit:
    """`spared` is how many places a background task leaves to people's own chats."""
    node, code, output = outside.node, arguments.code, outside.output
    sandbox = _sandbox(node.config)
    try:
        # Before taking a place, so that scripts which need no library do not queue behind the installation.
        await sandbox.prepare(output, libraries=imports_libraries(code))
        async with slots.take(
            node.data / "sandbox", max(1, node.config.sandbox_runs - spared), output
        ) as folder:
            checkout = Checkout(folder, working, attached)
            await checkout.fill(node, min(sandbox.limits.disk, spare_bytes(folder)))
            if any(map(imports_libraries, checkout.modules_named_in(code))):
                await sandbox.prepare(output, libraries=True)
            result = await sandbox.run(code, folder, checkout.mounts, working.target, output)
            notes = _notes(sandbox, checkout)
            if result.failure:
                failure = f"The script failed, so none of its changes to files were kept. {result.failure}"
                shown = _printed(outside.mask(result.output), _FAILED_OUTPUT_CHARACTERS)
                raise ToolError("\n\n".join([failure, *notes, shown]))
            survey = await Survey.take(node, checkout)
            _check_removals(survey, confirmed=arguments.confirm_removal)
            made = [changed.target for changed in survey.changed if changed.content is not None]
            found = await checks.check(sandbox, checkout, made, output)
    except SetupError as error:
        raise ToolError(f"{error} Scripts that use only the standard library still run.") from None
    except DATABASE_AWAY:
        raise
    except OSError as error:
        raise ToolError(
            f"The server could not run the script: {error.strerror}. Its disk may be full."
        ) from None

    async def commit(work: Work) -> Outcome:
        saved = await saving.save(work, survey)
        reports = [f"{each.report} {found.get(each.target, '')}".strip() for each in saved]
        refused = [f"{target.removeprefix(working.target + '/')!r}: {why}" for target, why in survey.refused]
        sections = [
            *_section("NOT SAVED:", refused),
            *_section(
                "The script deleted or renamed these, and they are still in the project. Deleting needs a "
                "person's approval: call delete_file.",
                [places.link(file) for file in survey.deleted],
            ),
            *notes,
            "\n".join(reports) or "No files were saved.",
            _printed(result.output),
        ]
        return Outcome("\n\n".join(sections), [each.change for each in saved])

    return commit


def _check_removals(survey: Survey, *, confirmed: bool) -> None:
    for _, _, after, file, base in survey.changed:
        before = base and base.content
        if file and not places.is_scratch(file.path) and isinstance(before, str) and isinstance(after, str):
            places.check_removal(file.path, before, after, confirmed=confirmed)


def _notes(sandbox: Sandbox, checkout: Checkout) -> list[str]:
    most = f"{MAX_FILES:,} files in {sandbox.limits.disk // MB:,} MB"
    heading = f"The script did not get these: a run gets up to {most}, if the disk has room."
    left_out = _section(heading, [file.path for file in checkout.left_out])
    return left_out if sandbox.is_full else [_MONTY, *left_out]


def _section(heading: str, items: Sequence[str]) -> list[str]:
    more = [f"and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return ["\n- ".join([heading, *items[:_LISTED], *more])] if items else []


def _printed(output: str, most: int | None = None) -> str:
    if most and len(output) > most:
        return f"The end of its output:\n{output[-most:]}"
    return f"Output:\n{output}" if output else "It printed nothing."
